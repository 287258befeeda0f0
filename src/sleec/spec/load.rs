//! From the bytes of a file to its specification and diagnostics.

use super::lint::lint;
use super::resolve::resolve;
use super::{Limit, Reading, Spec, accept_warnings};
use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::base::encoding::{self, Encoding};
use crate::base::source::{Source, Span};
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
    load_as(bytes, None)
}

/// Like [`load`], in a reading that the file need not name itself.
pub(crate) fn load_as(bytes: &[u8], reading: Option<Reading>) -> Loaded {
    let mut diagnostics = Diagnostics::default();
    let (text, encoding) = encoding::decode(bytes).unwrap_or_else(|error| {
        diagnostics.push(*error);
        Default::default()
    });
    let source = Source::new(text);
    let is_text = !diagnostics.has_errors();
    let tree = if is_text { syntax::parse(&source, &mut diagnostics) } else { Tree::default() };
    let spec = resolve(&source, &tree, reading, &mut diagnostics);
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

    /// Reads the text that this one becomes by some [replacements](syntax::reparse), in the same
    /// reading. This one must have no errors.
    pub fn edited(&self, text: String, replacements: &[(Span, usize)]) -> Self {
        let (source, mut diagnostics) = (Source::new(text), Diagnostics::default());
        let tree = syntax::reparse(&self.tree, replacements, &source, &mut diagnostics);
        let reading = self.spec.as_ref().and_then(|it| it.chosen_reading);
        let spec = resolve(&source, &tree, reading, &mut diagnostics);
        let diagnostics = diagnostics.in_file_order();
        Loaded { source, encoding: self.encoding, tree, diagnostics, spec }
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

    /// The specification in SLEEC-TK's reading, if no reading was chosen, the file may have been
    /// written for that tool, and the two readings differ on it.
    pub fn as_tk_might_mean_it(&self) -> Option<Spec> {
        let spec = self.spec.as_ref().filter(|spec| spec.chosen_reading.is_none())?;
        let mut duties = spec.rules.iter().flat_map(|rule| rule.norm.obligations());
        let is_in_doubt = syntax::has_only_tk_syntax(&self.tree, &self.source)
            && duties.any(|duty| !duty.is_demand() || matches!(duty.limit, Limit::Now));
        let reading = is_in_doubt.then_some(Reading::Tk)?;
        resolve(&self.source, &self.tree, Some(reading), &mut Diagnostics::default())
    }
}

impl Spec {
    pub fn reading(&self) -> Reading {
        self.chosen_reading.unwrap_or_default()
    }

    /// Reads a changed text of this file, in the same reading.
    pub fn load_changed(&self, text: &str) -> Loaded {
        load_as(text.as_bytes(), self.chosen_reading)
    }
}

/// Reads text as [`load`] would read a UTF-8 file that holds it.
pub(crate) fn load_text(text: String) -> Loaded {
    load(text.as_bytes())
}
