//! A text that is being edited, and may have errors.

use serde::Serialize;

use super::symbols::Symbols;
use crate::analysis::checks::{self, Settings, Subject};
use crate::api::Options;
use crate::base::source::{Source, Span};
use crate::report::FileReport;
use crate::sleec::format::format;
use crate::sleec::spec::{Loaded, load_text};

pub(crate) struct Document {
    pub(in crate::api) loaded: Loaded,
    pub(super) symbols: Symbols,
}

/// Replaces a span with a text.
#[derive(Serialize)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: String,
}

impl Document {
    pub fn new(text: &str) -> Self {
        // The decoder removes this mark and no other, so its text is exactly the editor's.
        let loaded = load_text(format!("\u{FEFF}{text}")).linted();
        Document { symbols: Symbols::of(&loaded), loaded }
    }

    pub fn source(&self) -> &Source {
        &self.loaded.source
    }

    #[cfg(feature = "workbench")]
    pub fn spec(&self) -> Result<&crate::sleec::spec::Spec, crate::api::Error> {
        let refusal = || crate::api::Error::request("The rules have errors. Mend those first.");
        self.loaded.spec.as_ref().ok_or_else(refusal)
    }

    /// The report on it, before any check.
    pub(in crate::api) fn unchecked(&self) -> FileReport {
        FileReport::of(String::new(), Ok(self.loaded.clone()))
    }

    /// The report with all five checks, unless it has errors. This needs a pool.
    pub(in crate::api) fn checked(&self, options: &Options) -> FileReport {
        let (mut report, settings) =
            (self.unchecked(), Settings { warnings: true, ..options.settings });
        if let Some(spec) = &self.loaded.spec {
            report.findings = checks::run(spec, &Subject::all(spec), &settings, options.control());
            report.warn_of_tk_reading(&settings, options.control());
        }
        report
    }

    pub(super) fn whole(&self) -> Span {
        Span::new(0, self.source().text().len())
    }

    /// The edits that lay the text out, or `None` if it has errors. Those are shown already, and
    /// a failure would interrupt every format-on-save.
    pub fn format(&self) -> Result<Option<Vec<Edit>>, String> {
        if self.loaded.spec.is_none() {
            return Ok(None);
        }
        let text = format(&self.loaded, None)
            .map_err(|errors| errors.into_iter().map(|it| it.message).collect::<String>())?
            .text;
        let edit = (text != self.source().text()).then(|| Edit { span: self.whole(), text });
        Ok(Some(edit.into_iter().collect()))
    }
}
