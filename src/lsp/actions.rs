//! Requests for code actions. One that has repairs takes a search, and is answered in the background.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use lsp_types::{CodeActionKind, Range, Url};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::requests::{RequestError, parameter};
use super::snapshot::{OpenFile, Snapshot, Uri};
use crate::api::editor::{self, Analysis};
use crate::api::{Input, Options};
use crate::base::encoding::MAX_FILE_BYTES;
use crate::base::source::Span;

/// It holds all that its answer needs, so that any thread can give it.
pub(super) struct ActionRequest {
    pub snapshot: Arc<Snapshot>,
    analysis: Option<Arc<Analysis>>,
    /// `None` if only other kinds of action are wanted.
    span: Option<Span>,
}

impl ActionRequest {
    pub fn read(files: &FxHashMap<Uri, OpenFile>, params: &Value) -> Result<Self, RequestError> {
        let range: Range = parameter(params, "/range")?;
        let only: Option<Vec<CodeActionKind>> = parameter(params, "/context/only")?;
        let uri: Uri = parameter(params, "/textDocument/uri")?;
        let file = files.get(&uri).ok_or_else(|| RequestError::not_open(&uri))?;
        let is_wanted = |kind: &_| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
        let [start, end] = [range.start, range.end].map(|at| file.snapshot().offset(at));
        Ok(ActionRequest {
            snapshot: file.snapshot().clone(),
            analysis: file.published.clone(),
            span: only
                .is_none_or(|kinds| kinds.iter().any(is_wanted))
                .then_some(Span { start, end }),
        })
    }

    pub fn takes_a_search(&self) -> bool {
        self.span.zip(self.analysis.as_ref()).is_some_and(|(span, it)| it.has_repairs_at(span))
    }

    pub fn answer(&self, options: &Options) -> Value {
        let (snapshot, analysis) = (&self.snapshot, self.analysis.as_deref());
        let scenarios = || self.takes_a_search().then(|| scenarios_beside(&snapshot.uri)).flatten();
        let actions = (self.span.into_iter()).flat_map(|span| {
            editor::actions(&snapshot.document, analysis, span, scenarios(), options)
        });
        let published = analysis.map_or(&[][..], |it| &it.diagnostics);
        actions.map(|action| snapshot.code_action(action, published)).collect()
    }
}

/// `X.scenarios`, as it is saved beside `X.sleec`.
fn scenarios_beside(uri: &str) -> Option<Input> {
    let path = Url::parse(uri).ok()?.to_file_path().ok()?.with_extension("scenarios");
    let (file, mut bytes) = (path.is_file().then(|| File::open(&path))?.ok()?, Vec::new());
    file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(Input::new(path.to_string_lossy(), bytes))
}
