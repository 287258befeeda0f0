//! Builds the prompts of the three strategies.

use itertools::Itertools;

use super::{Polarity, Requirement};
use crate::analysis::assist::{Message, Prompt, fill};
use crate::base::diagnostic::quote;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Strategy {
    /// Does the specification satisfy the requirement?
    Requirements,
    /// Is the statement true of the scenario?
    Generic,
    /// Worked examples, then reasons before the answer
    ChainOfThought,
}

pub(crate) struct Method {
    pub strategy: Strategy,
    pub votes: usize,
    /// The most worked examples of each label.
    pub pairs: usize,
}

impl Method {
    /// A prompt for each vote on the statement, and then one for each vote on its inverse.
    pub fn prompts(&self, requirement: &Requirement, design: &str) -> Result<Vec<Prompt>, String> {
        let mut prompts = Vec::new();
        for polarity in Polarity::BOTH {
            let mut messages = self.worked(requirement, polarity)?;
            messages.push(self.question(requirement, polarity, design));
            prompts
                .extend((0..self.votes).map(|trial| Prompt { messages: messages.clone(), trial }));
        }
        Ok(prompts)
    }

    fn question(&self, requirement: &Requirement, polarity: Polarity, design: &str) -> Message {
        let template = match self.strategy {
            Strategy::Requirements => include_str!("../../../../prompts/argue-requirements.md"),
            Strategy::Generic => include_str!("../../../../prompts/argue-generic.md"),
            Strategy::ChainOfThought => include_str!("../../../../prompts/argue-chain.md"),
        };
        let values = [
            ("name", requirement.name.trim()),
            ("definition", requirement.definition.trim()),
            ("design", design.trim()),
            ("claim", requirement.claim(polarity).trim()),
        ];
        Message { role: "user", content: fill(template, &values) }
    }

    /// The worked examples. True and false ones alternate, so that neither answer is favoured.
    fn worked(
        &self,
        requirement: &Requirement,
        polarity: Polarity,
    ) -> Result<Vec<Message>, String> {
        if self.strategy != Strategy::ChainOfThought {
            return Ok(Vec::new());
        }
        let answered = |answer| {
            requirement.examples.iter().filter(move |it| polarity.answer(it.satisfied) == answer)
        };
        let pairs = answered(true).zip(answered(false)).take(self.pairs);
        let turns = pairs.flat_map(|(yes, no)| [(yes, "True"), (no, "False")]);
        let messages = turns.flat_map(|(example, answer)| {
            let content = format!("{}\nAnswer: {answer}", example.rationale.trim());
            let question = self.question(requirement, polarity, &example.design);
            [question, Message { role: "assistant", content }]
        });
        Some(messages.collect_vec()).filter(|it| !it.is_empty()).ok_or_else(|| {
            format!(
                "chain of thought needs a worked example that satisfies {} and one that does not; \
                 add them with --examples or in a TOML file, or choose another --strategy",
                quote(&requirement.name)
            )
        })
    }
}
