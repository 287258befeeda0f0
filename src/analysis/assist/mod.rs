//! What is asked of a language model, and what is made of its replies. No verdict of the checks
//! depends on any of it, and nothing here does I/O.

pub(crate) mod argue;
pub(crate) mod relations;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Message {
    /// `system`, `user` or `assistant`.
    pub role: &'static str,
    pub content: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    pub messages: Vec<Message>,
    /// Numbers the repeats of one question, such as the votes on it.
    pub trial: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub text: String,
    /// The model was stopped by a limit on length.
    pub is_cut_off: bool,
    /// The model or its server declined to answer. The text is what it said instead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_refusal: bool,
}

impl Reply {
    /// The reply without its `<think>` block, in which some models try out answers.
    pub fn conclusion(&self) -> &str {
        if self.is_refusal {
            return "";
        }
        let after = self.text.rsplit("</think>").next().unwrap_or_default();
        after.split("<think>").next().unwrap_or_default()
    }

    /// Why the reply cannot be used, if it is a refusal, is empty or was cut off.
    pub fn fault(&self) -> Option<&'static str> {
        if self.is_refusal {
            Some("was a refusal")
        } else if self.is_cut_off {
            Some("was cut off; a larger --max-tokens may help")
        } else {
            self.text.trim().is_empty().then_some("was empty")
        }
    }
}

/// Fills each `{{name}}` of a prompt in one pass, so that nothing in a value counts as a blank.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once("}}").expect("a prompt's blanks are closed");
        text += values.iter().find(|(known, _)| *known == name).expect("each blank has a value").1;
        text += rest;
    }
    text
}

/// An error about a file as a whole.
pub(crate) fn bad_file(why: impl Into<String>) -> Vec<Diagnostic> {
    vec![Diagnostic::new(Code::Syntax, Span::default(), why)]
}
