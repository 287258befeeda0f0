//! Checking proofs, with nothing of the search.

use std::time::Duration;

use serde_json::json;

use super::{Error, Format, Input, Options, Outcome, Render, Specification, Style, render};
use crate::analysis::certificate::Certifier;
use crate::base::escape::visible;
use crate::base::workers;
use crate::logic::proof::{Checked, Document, Invalid};
use crate::report;

/// The most bytes in a proof.
pub(crate) const LARGEST_PROOF: usize = 256 << 20;

/// What checking some proofs found. It is an issue if one is invalid, and bad input if a file
/// cannot be read as a proof.
#[derive(Debug)]
pub struct Verification(Vec<(String, Validity)>);

#[derive(Debug)]
enum Validity {
    Valid(Checked),
    Invalid(Invalid),
    Unreadable(String),
}

impl Specification {
    /// Checks that each proof starts from these rules, and that every step follows. The time limit
    /// of the options is for each lemma that needs Z3.
    pub fn verify(&self, proofs: &[Input], options: &Options) -> Result<Verification, Error> {
        let certifier = workers::run_alone(|| Certifier::new(&self.spec));
        Verification::of(proofs, options, |document, timeout| certifier.verify(document, timeout))
    }
}

impl Verification {
    pub(super) fn of(
        proofs: &[Input],
        options: &Options,
        verify: impl Fn(&Document, Duration) -> Result<Checked, Invalid> + Sync,
    ) -> Result<Self, Error> {
        let judge = |input: &Input| {
            let checked = parse(input).map(|document| verify(&document, options.settings.timeout));
            let validity = checked.map(|it| it.map_or_else(Validity::Invalid, Validity::Valid));
            Ok((input.name.clone(), validity.unwrap_or_else(Validity::Unreadable)))
        };
        let each = options.map(proofs, |input| options.unless_cancelled(|| judge(input)));
        each.into_iter().collect::<Result<_, _>>().map(Verification)
    }

    /// The outcome for each proof, in the order of the inputs.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.0.iter().map(|(_, validity)| match validity {
            Validity::Valid(_) => Outcome::Clean,
            Validity::Invalid(_) => Outcome::Issue,
            Validity::Unreadable(_) => Outcome::BadInput,
        })
    }

    fn text(&self) -> String {
        let lines = self.0.iter().map(|(name, validity)| match validity {
            Validity::Valid(Checked { steps, solver_lemmas: 0 }) => {
                format!("{name}: valid ({steps} steps, no solver)")
            }
            Validity::Valid(Checked { steps, solver_lemmas }) => {
                format!(
                    "{name}: valid ({steps} steps; Z3 checked the arithmetic of {solver_lemmas})"
                )
            }
            Validity::Invalid(Invalid { step, line, reason }) => {
                let place = step.map_or_else(|| "its claim".to_owned(), |it| format!("step {it}"));
                format!("{name}:{line}: invalid at {place}: {reason}")
            }
            Validity::Unreadable(why) => format!("{name}: cannot be read as a proof: {why}"),
        });
        let [valid, invalid, unreadable] = [Outcome::Clean, Outcome::Issue, Outcome::BadInput]
            .map(|wanted| self.outcomes().filter(|&it| it == wanted).count());
        let summary = format!("{valid} valid, {invalid} invalid, {unreadable} unreadable");
        lines.chain([summary]).map(|line| visible(&line) + "\n").collect()
    }

    fn json(&self) -> String {
        let proofs = Vec::from_iter(self.0.iter().map(|(name, validity)| match validity {
            Validity::Valid(Checked { steps, solver_lemmas }) => json!({
                "name": name, "verdict": "valid", "steps": steps, "solver_lemmas": solver_lemmas,
            }),
            Validity::Invalid(Invalid { step, line, reason }) => json!({
                "name": name, "verdict": "invalid", "step": step, "line": line, "reason": reason,
            }),
            Validity::Unreadable(why) => {
                json!({"name": name, "verdict": "unreadable", "reason": why})
            }
        }));
        report::json::to_string(&json!({"version": 1, "proofs": proofs}))
    }
}

fn parse(input: &Input) -> Result<Document<'_>, String> {
    let bytes = input.bytes.as_ref().map_err(|error| error.message.clone())?;
    if bytes.len() > LARGEST_PROOF {
        return Err(format!("it is larger than {} MiB", LARGEST_PROOF >> 20));
    }
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
    Document::parse(text).map_err(|why| why.to_string())
}

impl Render for Verification {
    fn outcome(&self) -> Outcome {
        self.outcomes().fold(Outcome::Clean, Outcome::max)
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        render::text_or_json(format, style, |_| self.text(), || self.json())
    }
}
