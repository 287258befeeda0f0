//! Whether requirements with data, written in MFOTL, ensure a property.

use std::fmt;
use std::path::Path;

use super::{Error, Format, Input, Options, Outcome, Proof, Render, Style, Verification, render};
use crate::base::budget::{Budget, Effort, Limits};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::base::workers;
use crate::mfotl::{self, Polarity, Policy, Question, Signature, Strings};
use crate::report::compliance;

/// The most events in a counterexample, unless the options give a bound.
const DEFAULT_BOUND: usize = 100;

/// A signature, requirements and a property in MFOTL, free of errors.
pub struct MfotlProblem(Question);

/// How to read formulas in MFOTL. By default each says what has to hold, and time stamps rise strictly.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MfotlReading {
    negate: bool,
    negate_requirements: bool,
    same_second: bool,
}

impl MfotlReading {
    /// Whether the property describes a violation.
    pub fn negate(self, negate: bool) -> Self {
        MfotlReading { negate, ..self }
    }

    /// Whether each requirement describes a violation.
    pub fn negate_requirements(self, negate_requirements: bool) -> Self {
        MfotlReading { negate_requirements, ..self }
    }

    /// Whether several time points may have one time stamp.
    pub fn same_second(self, same_second: bool) -> Self {
        MfotlReading { same_second, ..self }
    }
}

/// The answer of [`MfotlProblem::comply`]. It is clean if the property holds in every trace that
/// meets the requirements, and an issue if there is a counterexample.
pub struct Compliance<'p> {
    question: &'p Question,
    answer: mfotl::Compliance,
}

impl MfotlProblem {
    /// Reads the files. A formula is named after its input, less the folders and the extension.
    pub fn read(
        signature: &Input,
        requirements: &[Input],
        property: &Input,
    ) -> Result<Self, Error> {
        Self::read_as(signature, requirements, property, MfotlReading::default())
    }

    /// Like [`Self::read`], with another reading.
    pub fn read_as(
        signature: &Input,
        requirements: &[Input],
        property: &Input,
        reading: MfotlReading,
    ) -> Result<Self, Error> {
        workers::run_alone(|| read(signature, requirements, property, reading)).map(MfotlProblem)
    }

    /// Looks for a smallest counterexample, or a proof that there is none. The bound of the
    /// options is the most events in a counterexample, and is 100 by default.
    pub fn comply(&self, options: &Options) -> Result<Compliance<'_>, Error> {
        let bound = if options.is_bound_given { options.settings.bound } else { DEFAULT_BOUND };
        let (limits, effort) = (Limits { bound, ..options.settings.limits() }, Effort::default());
        let decide = || self.0.decide(&Budget::start(limits, &options.cancel.0, &effort));
        let answer = options.unless_cancelled(|| Ok(workers::run_alone(decide)))?;
        Ok(Compliance { question: &self.0, answer })
    }

    /// Checks proofs of the property, like [`Specification::verify`](crate::Specification::verify).
    pub fn verify(&self, proofs: &[Input], options: &Options) -> Result<Verification, Error> {
        Verification::of(proofs, options, |document, timeout| self.0.verify(document, timeout))
    }
}

fn read(
    signature: &Input,
    inputs: &[Input],
    property: &Input,
    reading: MfotlReading,
) -> Result<Question, Error> {
    let signature = signature.parse(Signature::read)?;
    let (mut strings, mut failures) = (Strings::default(), Vec::new());
    let mut policy = |input: &Input, is_negated, option| {
        let polarity = Polarity { is_negated, option };
        let name = Path::new(&input.name).file_stem().unwrap_or_default().to_string_lossy();
        input.parse(|text| {
            mfotl::read_policy(name.into_owned(), text, polarity, &signature, &mut strings)
        })
    };
    let property = policy(property, reading.negate, "--negate");
    let mut requirements: Vec<Policy> = Vec::new();
    for input in inputs {
        match policy(input, reading.negate_requirements, "--negate-requirements") {
            Ok(new) if requirements.iter().any(|it| it.word() == new.word()) => {
                let message = format!("`{}` has the name of another requirement", input.name);
                let error = Diagnostic::new(Code::DuplicateDefinition, Span::default(), message);
                failures.push(*input.refuse(error));
            }
            Ok(new) => requirements.push(new),
            Err(failure) => failures.push(*failure),
        }
    }
    match property {
        Ok(property) if failures.is_empty() => Ok(Question {
            signature,
            strings,
            requirements,
            property,
            same_second: reading.same_second,
        }),
        property => {
            failures.extend(property.err().map(|failure| *failure));
            Err(Error::in_files(failures))
        }
    }
}

impl Compliance<'_> {
    /// The counterexample as a MonPoly log, if there is one.
    pub fn log(&self) -> Option<String> {
        let mfotl::Compliance::Violated { run, .. } = &self.answer else { return None };
        Some(compliance::log(run))
    }

    /// The proof, if the property holds and the proof was finished in time.
    pub fn proof(&self) -> Option<Proof> {
        let mfotl::Compliance::Holds { proof, .. } = &self.answer else { return None };
        let name = format!("{}.holds.proof", self.question.property.word());
        Some(Proof { name, text: proof.clone()? })
    }
}

impl Render for Compliance<'_> {
    fn outcome(&self) -> Outcome {
        match self.answer {
            mfotl::Compliance::Holds { .. } => Outcome::Clean,
            mfotl::Compliance::Violated { .. } => Outcome::Issue,
            mfotl::Compliance::Unknown { .. } => Outcome::Unknown,
        }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        render::text_or_json(
            format,
            style,
            |layout| compliance::text(self.question, &self.answer, layout),
            || compliance::to_json(self.question, &self.answer),
        )
    }
}

render::debug_as_outcome!(Compliance<'_>);

impl fmt::Debug for MfotlProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("MfotlProblem").field(&self.0.property.name).finish()
    }
}
