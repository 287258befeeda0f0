//! Relations that stakeholders take for granted, after arXiv 2404.12335. A model or a published
//! file proposes them, and the engine decides which are worth a person's time.

mod filter;
mod published;
mod suggest;

pub(crate) use filter::{Effect, Kept, Review, review};
pub(crate) use published::read_published;
pub(crate) use suggest::{candidates, prompts};

/// A relation that has been proposed. Its strings are not to be trusted.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    /// In SLEEC, on one line.
    pub text: String,
    pub reason: String,
    /// Set if it could not even be put into SLEEC.
    pub defect: Option<String>,
}

impl Candidate {
    fn new(text: &str, reason: &str) -> Self {
        const LONGEST: usize = 400;
        let line = |text: &str| -> String {
            let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
            crate::base::escape::visible(&words).chars().take(LONGEST).collect()
        };
        let defect = (text.len() > LONGEST).then(|| "it is too long".to_owned());
        Candidate { text: line(text), reason: line(reason), defect }
    }
}

/// The lines of a block of relations, each under a comment that says where it came from.
pub(crate) fn block<'c>(
    relations: impl IntoIterator<Item = (&'c Candidate, Vec<String>)>,
) -> Vec<String> {
    let mut lines = vec!["relation_start".to_owned()];
    for (Candidate { text, reason, .. }, notes) in relations {
        let reason = if reason.is_empty() { "no reason was given" } else { reason };
        lines.push(format!("    // model-suggested: {reason}"));
        lines.extend(notes.iter().map(|note| format!("    // {note}")));
        lines.push(format!("    {text}"));
    }
    lines.push("relation_end".to_owned());
    lines
}
