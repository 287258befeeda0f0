//! Lays a file out anew, and converts it to the dialect of another tool. It does no I/O.
//!
//! [`printer`] walks the tree and the text side by side, and copies whatever the tree does not
//! mention, so a word or a comment is lost only if it is dropped on purpose.

mod blocks;
mod dialect;
mod expressions;
mod items;
mod layout;
mod limits;
mod meaning;
mod names;
mod printer;
mod rewrite;
mod unused;

pub(crate) use meaning::Meaning;

pub use dialect::Dialect;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::encoding::Encoding;
use crate::base::source::Span;
use crate::sleec::spec::{Loaded, Reading, Spec, load_as, read_attributions};

#[derive(Debug)]
pub(crate) struct Formatted {
    /// The text without a byte-order mark, as in a `Source`.
    pub text: String,
    /// The same text in the file's encoding.
    pub bytes: Vec<u8>,
}

/// Lays the file out, in `dialect` or else in its own. Errors point into the original text.
pub(crate) fn format(
    loaded: &Loaded,
    dialect: Option<Dialect>,
) -> Result<Formatted, Vec<Diagnostic>> {
    let Some(spec) = &loaded.spec else {
        return Err(loaded.diagnostics.iter().filter(|it| it.is_error()).cloned().collect());
    };
    let text = blocks::print(loaded, spec, dialect)?;
    confirm(loaded, spec, text, dialect).map_err(|faults| {
        let unsplittable = unsplittable_comment(loaded).filter(|_| dialect == Some(Dialect::Legos));
        let stray = || stray_attribution(loaded).filter(|_| dialect.is_some());
        unsplittable.or_else(stray).map_or(faults, |it| vec![it])
    })
}

/// Encodes a printed text, and makes sure that it has the meaning and the comments of the file.
fn confirm(
    loaded: &Loaded,
    spec: &Spec,
    mut text: String,
    dialect: Option<Dialect>,
) -> Result<Formatted, Vec<Diagnostic>> {
    let mut encoding = loaded.encoding;
    if dialect.is_some() {
        // Neither tool reads UTF-16 or a byte-order mark.
        encoding = Encoding::default();
        // Comments have moved with their blocks, and are indented for where they now stand.
        let converted = read_back(text.as_bytes(), None)?;
        let spec = converted.spec.as_ref().expect("it was read without an error");
        text = blocks::print(&converted, spec, None)?;
    }
    let bytes = encoding.encode(&text).ok_or_else(|| fault("would not fit the file's encoding"))?;
    // A converted file must mean the same with no help from the caller.
    let result = read_back(&bytes, spec.chosen_reading.filter(|_| dialect.is_none()))?;
    let reading = dialect.map_or(spec.reading(), Dialect::reading);
    let is_same = |after: &Spec| {
        after.reading() == reading && meaning::is_same(spec, after, dialect.is_some())
    };
    if !result.spec.as_ref().is_some_and(is_same) {
        return Err(fault("would not mean the same"));
    }
    if !meaning::has_same_comments(loaded, &result, dialect.is_some()) {
        return Err(fault("would not have the same comments"));
    }
    Ok(Formatted { text, bytes })
}

/// The error for a `/* */` comment that speaks to wfcheck, and would change its meaning as `//` lines.
fn unsplittable_comment(loaded: &Loaded) -> Option<Diagnostic> {
    let is_risky =
        |text: &str| text.contains(['\n', '\r']) && text.to_lowercase().contains("wfcheck:");
    let comment = loaded.tree.comments.iter().find(|it| is_risky(loaded.source.slice(it.span)))?;
    let message = "as `//` lines, this comment would not tell wfcheck the same";
    let help = "put its `wfcheck: …` into a `//` comment of one line";
    Some(Diagnostic::new(Code::NotFormatted, comment.span, message).with_help(help))
}

/// The error for a source or an owner that is not read, and that merged blocks would give to an item.
fn stray_attribution(loaded: &Loaded) -> Option<Diagnostic> {
    let warning = read_attributions(&loaded.tree, &loaded.source).1.into_iter().next()?;
    let error = Diagnostic::new(Code::NotFormatted, warning.span, warning.message);
    Some(Diagnostic { help: warning.help, ..error })
}

fn read_back(bytes: &[u8], reading: Option<Reading>) -> Result<Loaded, Vec<Diagnostic>> {
    let loaded = load_as(bytes, reading);
    match loaded.diagnostics.iter().find(|it| it.is_error()) {
        None => Ok(loaded),
        Some(error) if error.code == Code::LimitExceeded => {
            let message = format!("the formatted text would pass a limit: {}", error.message);
            Err(vec![Diagnostic::new(Code::LimitExceeded, Span::default(), message)])
        }
        Some(error) => Err(fault(&format!("could not be read again ({})", error.message))),
    }
}

fn fault(what: &str) -> Vec<Diagnostic> {
    let message = format!("the formatted text {what}");
    let error = Diagnostic::new(Code::NotFormatted, Span::default(), message);
    vec![error.with_help("the fault is wfcheck's, and not the file's: please report it")]
}
