//! What every result offers: an outcome, and output in several formats.

use serde::{Deserialize, Serialize};

use crate::base::workers;
use crate::report::text::{Layout, PROSE_WIDTH};

/// The result of a job, or its [`Error`](crate::Error).
pub trait Render {
    /// The result in one word.
    fn outcome(&self) -> Outcome;

    /// The result as the command line prints it, or `None` if it has no such format. Every result
    /// has [`Format::Text`] and [`Format::Json`].
    fn render(&self, format: Format, style: &Style) -> Option<String>;
}

/// How a job ended. Where several outcomes apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// Everything was decided, and nothing is wrong.
    Clean,
    /// Nothing wrong was found, but something is undecided.
    Unknown,
    /// Something is wrong: a finding, a difference, a broken rule or an invalid proof.
    Issue,
    /// An input or the request has an error.
    BadInput,
}

impl Outcome {
    /// The exit status of the command line: 0 if clean, 1 for an issue, 2 for bad input and 3 if
    /// unknown.
    pub fn exit_status(self) -> u8 {
        match self {
            Outcome::Clean => 0,
            Outcome::Issue => 1,
            Outcome::BadInput => 2,
            Outcome::Unknown => 3,
        }
    }
}

/// An output format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// For people, at a terminal.
    Text,
    /// One self-contained page.
    Html,
    /// One versioned document.
    Json,
    /// SARIF 2.1.0, for code-scanning services.
    Sarif,
    /// Annotations for GitHub Actions.
    Github,
}

/// How output looks. The default is that of the command line when it writes to a pipe.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Style {
    color: bool,
    pub(super) verbose: bool,
    coverage: bool,
    width: usize,
}

impl Default for Style {
    fn default() -> Self {
        Style { color: false, verbose: false, coverage: false, width: PROSE_WIDTH }
    }
}

impl Style {
    /// Whether text has ANSI colours. Default: no.
    pub fn color(self, color: bool) -> Self {
        Style { color, ..self }
    }

    /// Whether to show whole timelines and what passed, as `--verbose` does. Default: no.
    pub fn verbose(self, verbose: bool) -> Self {
        Style { verbose, ..self }
    }

    /// Whether the text of `replay` and `test` lists the [points](crate::Point) that were never
    /// exercised, as `--coverage` does. Default: no.
    pub fn coverage(self, coverage: bool) -> Self {
        Style { coverage, ..self }
    }

    /// The column at which the sentences of text output are wrapped. Default: 88.
    pub fn width(self, width: usize) -> Self {
        Style { width, ..self }
    }

    pub(super) fn layout(&self) -> Layout {
        Layout::new(self.color, self.verbose, self.coverage, self.width)
    }
}

/// Renders a result that has only these two formats.
pub(super) fn text_or_json(
    format: Format,
    style: &Style,
    text: impl FnOnce(&Layout) -> String + Send,
    json: impl FnOnce() -> String + Send,
) -> Option<String> {
    workers::run_alone(|| match format {
        Format::Text => Some(text(&style.layout())),
        Format::Json => Some(json()),
        _ => None,
    })
}

/// Implements `Debug` for results whose insides are private, by showing the outcome.
macro_rules! debug_as_outcome {
    ($name:ident $(<$lifetime:lifetime>)?) => {
        impl std::fmt::Debug for $name $(<$lifetime>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($name)).field(&self.outcome()).finish()
            }
        }
    };
}
pub(super) use debug_as_outcome;
