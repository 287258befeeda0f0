//! From the bytes of a file to its specification and diagnostics.

use super::lint::lint;
use super::resolve::resolve;
use super::{Spec, accept_warnings};
use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::base::encoding::{self, Encoding};
use crate::base::source::Source;
use crate::sleec::syntax;
use crate::sleec::syntax::tree::Tree;

/// All that reading a file gives.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    /// The text as it was written, less a byte-order mark. Empty if the file is not text.
    pub source: Source,
    pub encoding: Encoding,
    /// Every item that parsed, even if others did not.
    pub tree: Tree,
    /// In file order.
    pub diagnostics: Vec<Diagnostic>,
    /// None if, and only if, a diagnostic is an error.
    pub spec: Option<Spec>,
}

pub(crate) fn load(bytes: &[u8]) -> Loaded {
    let mut diagnostics = Diagnostics::default();
    let (text, encoding) = encoding::decode(bytes).unwrap_or_else(|error| {
        diagnostics.push(*error);
        Default::default()
    });
    let source = Source::new(text);
    let is_text = !diagnostics.has_errors();
    let tree = if is_text { syntax::parse(&source, &mut diagnostics) } else { Tree::default() };
    let spec = resolve(&source, &tree, &mut diagnostics);
    if spec.is_none() {
        encoding::mixed_encodings(bytes, source.text(), encoding)
            .into_iter()
            .for_each(|it| diagnostics.push(it));
    }
    Loaded { source, encoding, tree, diagnostics: diagnostics.in_file_order(), spec }
}

impl Loaded {
    /// A text in another language with its errors, so that they are reported like ours.
    pub fn failed(text: String, diagnostics: Vec<Diagnostic>) -> Self {
        let (encoding, tree) = Default::default();
        Loaded { source: Source::new(text), encoding, tree, diagnostics, spec: None }
    }

    /// Adds the warnings that take the whole specification to find, and applies the allow comments.
    pub fn linted(mut self) -> Self {
        if let Some(spec) = &self.spec {
            self.diagnostics.extend(lint(&self.tree, spec));
            accept_warnings(&spec.allows, &mut self.diagnostics, |_, code| !code.needs_solver());
            self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        }
        self
    }
}

/// Reads text as [`load`] would read a UTF-8 file that holds it.
pub(crate) fn load_text(text: String) -> Loaded {
    load(text.as_bytes())
}
