//! Labelled sets, and how well answers agree with them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::requirements::Example;
use super::votes::Vote;
use super::{Argument, Opinion, Polarity, Requirement};
use crate::analysis::assist::{Reply, bad_file};
use crate::base::diagnostic::{Diagnostic, quote};

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Label {
    T,
    F,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Labelled {
    pub id: String,
    base_spec: String,
    #[serde(default)]
    prop_actions: String,
    pub prop_code: String,
    prop_state: Label,
    #[serde(default)]
    rationale: String,
}

impl Labelled {
    pub fn design(&self) -> String {
        format!("{}\n\n{}", self.base_spec, self.prop_actions).trim().to_owned()
    }

    pub fn answered(&self, argument: Argument) -> Answers {
        Answers { code: self.prop_code.clone(), holds: self.prop_state == Label::T, argument }
    }

    /// As a worked example, if it is about this requirement and has a rationale.
    pub fn example_for(&self, requirement: &Requirement) -> Option<Example> {
        let fits = self.prop_code == requirement.key() && !self.rationale.trim().is_empty();
        fits.then(|| Example {
            design: self.design(),
            rationale: self.rationale.clone(),
            satisfied: (self.prop_state == Label::T) != requirement.labels_inverted,
        })
    }
}

pub(crate) fn read_labelled(text: &str) -> Result<Vec<Labelled>, Vec<Diagnostic>> {
    let all: Vec<Labelled> = serde_json::from_str(text)
        .map_err(|error| bad_file(format!("this is not a labelled set: {error}")))?;
    match all.iter().find(|it| it.design().is_empty()) {
        Some(blank) => Err(bad_file(format!("scenario {} has no text", quote(&blank.id)))),
        None if all.is_empty() => Err(bad_file("the set has no scenario")),
        None => Ok(all),
    }
}

/// All the answers on one scenario and one requirement.
pub(crate) struct Answers {
    code: String,
    holds: bool,
    argument: Argument,
}

pub(crate) fn read_recorded(text: &str) -> Result<Vec<Answers>, Vec<Diagnostic>> {
    #[derive(PartialEq, Deserialize)]
    enum Expected {
        True,
        False,
    }
    let rows: Vec<(String, u64, String, Label, Expected, Option<String>)> =
        serde_json::from_str(text)
            .map_err(|error| bad_file(format!("these are not recorded answers: {error}")))?;
    if rows.is_empty() {
        return Err(bad_file("the file has no answer"));
    }
    let mut all = BTreeMap::new();
    for (id, _trial, code, label, expected, reply) in rows {
        let holds = label == Label::T;
        let answers = all.entry((id.clone(), code.clone())).or_insert_with(|| Answers {
            code,
            holds,
            argument: Argument::default(),
        });
        if answers.holds != holds {
            return Err(bad_file(format!("scenario {} is labelled both T and F", quote(&id))));
        }
        let is_inverted = (expected == Expected::True) != holds;
        let vote = Vote::read(&Reply { text: reply.unwrap_or_default(), ..Reply::default() });
        answers.argument.0[usize::from(is_inverted)].0.push(vote);
    }
    Ok(all.into_values().collect())
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Score {
    pub right: usize,
    pub wrong: usize,
    pub undecided: usize,
}

impl Score {
    fn add(&mut self, answer: Option<bool>, expected: bool) {
        match answer {
            Some(answer) if answer == expected => self.right += 1,
            Some(_) => self.wrong += 1,
            None => self.undecided += 1,
        }
    }

    pub fn total(self) -> usize {
        self.right + self.wrong + self.undecided
    }

    /// The share of right answers. An undecided answer counts as not right.
    pub fn accuracy(self) -> Option<f64> {
        (self.total() > 0).then(|| self.right as f64 / self.total() as f64)
    }
}

#[derive(Default)]
pub(crate) struct Scores {
    pub overall: Score,
    pub by_requirement: BTreeMap<String, Score>,
    pub by_polarity: [Score; 2],
    /// One for each scenario and polarity.
    pub majority: Score,
    /// One for each scenario, as `wfcheck argue` would decide it.
    pub verdicts: Score,
}

impl Scores {
    pub fn of(all: &[Answers]) -> Scores {
        let mut scores = Scores::default();
        for Answers { code, holds, argument } in all {
            let of_code = scores.by_requirement.entry(code.clone()).or_default();
            for (polarity, poll) in Polarity::BOTH.into_iter().zip(&argument.0) {
                let expected = polarity.answer(*holds);
                for vote in &poll.0 {
                    let of_polarity = &mut scores.by_polarity[polarity as usize];
                    for score in [&mut scores.overall, &mut *of_code, of_polarity] {
                        score.add(vote.answer.ok(), expected);
                    }
                }
                if !poll.0.is_empty() {
                    scores.majority.add(poll.majority(), expected);
                }
            }
            let verdict = match argument.verdict() {
                Opinion::Satisfied => Some(true),
                Opinion::NotSatisfied => Some(false),
                Opinion::Inconsistent | Opinion::NoAnswer => None,
            };
            scores.verdicts.add(verdict, *holds);
        }
        scores
    }
}
