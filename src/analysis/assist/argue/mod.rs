//! Satisfaction arguments (arXiv 2404.12576): a model's opinion of whether a design, described in
//! prose, satisfies a requirement.

mod prompts;
mod requirements;
mod score;
mod votes;

pub(crate) use prompts::{Method, Strategy};
pub(crate) use requirements::{Requirement, from_rules, read_requirements};
pub(crate) use score::{Labelled, Score, Scores, read_labelled, read_recorded};
pub(crate) use votes::{Argument, Opinion, Poll};

/// Which of a requirement's two statements is put to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Polarity {
    Stated,
    Inverted,
}

impl Polarity {
    pub const BOTH: [Polarity; 2] = [Polarity::Stated, Polarity::Inverted];

    pub fn as_str(self) -> &'static str {
        match self {
            Polarity::Stated => "stated",
            Polarity::Inverted => "inverted",
        }
    }

    /// The right answer, given whether the statement holds.
    fn answer(self, holds: bool) -> bool {
        holds == (self == Polarity::Stated)
    }
}
