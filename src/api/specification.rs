//! Reading a specification, and checking it.

use std::str::FromStr;
use std::sync::Arc;
use std::{error, fmt};

use super::{Error, Input, Options, Replay, TraceError, replay};
use crate::analysis::checks::{self, Check, Settings};
use crate::analysis::translate::{Premise, Translation};
use crate::base::escape::visible;
use crate::base::workers;
use crate::report::STANDARD_INPUT;
use crate::report::json::{self, Attribution, Diagnostic, ItemRef, Report, Severity, State};
use crate::sleec::spec::{self, Loaded, Spec};
use crate::sleec::trace::{Ending, Trace};

/// SLEEC rules with their definitions, concerns, purposes and relations, free of errors.
#[derive(Clone, Debug)]
pub struct Specification {
    pub(super) spec: Arc<Spec>,
    /// The name by which output refers to it.
    pub(super) name: String,
    warnings: Vec<Diagnostic>,
}

impl Specification {
    /// Reads text in either dialect.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        Self::from_loaded(workers::run_alone(|| spec::load_text(text.to_owned()).linted()))
    }

    /// Reads the contents of a file in UTF-8, UTF-16 or Windows-1252.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        Self::from_loaded(workers::run_alone(|| spec::load(bytes).linted()))
    }

    /// Reads a named file. Unlike a [`ReadError`], the error can be rendered in every format.
    pub fn read(input: &Input) -> Result<Self, Error> {
        let mut file = input.load();
        let loaded = file.loaded.take_if(|loaded| loaded.spec.is_some());
        match loaded.and_then(|loaded| Self::from_loaded(loaded).ok()) {
            Some(read) => Ok(Specification { name: file.path, ..read }),
            None => Err(Error::in_files([file])),
        }
    }

    fn from_loaded(loaded: Loaded) -> Result<Self, ReadError> {
        let diagnostics = Diagnostic::all(&loaded.diagnostics, &loaded.source);
        match loaded.spec {
            Some(spec) => Ok(Specification {
                spec: spec.into(),
                name: STANDARD_INPUT.to_owned(),
                warnings: diagnostics,
            }),
            None => Err(ReadError { diagnostics }),
        }
    }

    /// What is allowed but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Each item that has a source or an owner, in file order.
    pub fn attributions(&self) -> Vec<Attribution> {
        Attribution::all(&self.spec)
    }

    /// Runs the checks on threads of its own, and waits for them.
    pub fn check(&self, options: &Options) -> Report {
        let spec = &*self.spec;
        let subjects: Vec<_> =
            options.checks.iter().flat_map(|check| check.subjects(spec)).collect();
        let settings = Settings { warnings: options.checks == Check::ALL, ..options.settings };
        options.with_control(subjects.len(), |control| {
            Report::new(spec, &checks::run(spec, &subjects, &settings, control))
        })
    }

    /// The text that `wfcheck translate` prints, which [`FolProblem`](crate::FolProblem) reads.
    pub fn to_fol(&self) -> String {
        workers::run_alone(|| crate::analysis::translate::to_text(&self.spec))
    }

    /// Plays the environment's strategy for a core against `system`, which completes each second or
    /// ends the run. It serves the tests, and is no part of the interface.
    #[doc(hidden)]
    pub fn play_against(
        &self,
        core: &[ItemRef],
        system: &mut dyn FnMut(State) -> Option<State>,
    ) -> Option<Vec<State>> {
        let spec = &*self.spec;
        let is_in_core = |&it: &spec::RuleId| core.contains(&ItemRef::new(&spec[it].item));
        let rules: Vec<_> =
            (0..spec.rules.len()).map(spec::RuleId::new).filter(is_in_core).collect();
        let named = |trace: &Trace| json::states(spec, trace, &Default::default());
        let run = checks::play_against(spec, &rules, &mut |pick| {
            let whole = system(named(&Trace { states: vec![pick] }).pop()?)?;
            replay::resolve(spec, &[whole]).ok()?.states.pop()
        });
        run.ok().as_ref().map(named)
    }

    /// Translates every rule to FOL*, for the benchmarks. It is no part of the interface.
    #[doc(hidden)]
    pub fn translate_rules(&self) {
        let translation = Translation::new(&self.spec);
        for rule in (0..self.spec.rules.len()).map(spec::RuleId::new) {
            std::hint::black_box(
                translation.formula(Premise::Rule(rule), &Trace::default()).normal(),
            );
        }
    }

    /// Evaluates every rule, relation, concern and purpose on a finished trace, with no solver.
    pub fn replay(&self, trace: &[State]) -> Result<Replay, TraceError> {
        workers::run_alone(|| replay::run(&self.spec, trace, Ending::Closed))
    }

    /// Like [`replay`](Self::replay), for a trace that may still go on, such as the situation of a
    /// [`Conflict`](crate::Conflict): a demand due at its last state or later counts as met.
    pub fn replay_situation(&self, situation: &[State]) -> Result<Replay, TraceError> {
        workers::run_alone(|| replay::run(&self.spec, situation, Ending::Open))
    }
}

impl FromStr for Specification {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::parse(text)
    }
}

/// Why a text is not a specification, or not FOL*. It displays as one line for each error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl ReadError {
    /// The errors, of which there is at least one, and any warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let errors = self.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        for (index, Diagnostic { line, column, message, .. }) in errors.enumerate() {
            let separator = if index == 0 { "" } else { "\n" };
            write!(formatter, "{separator}line {line}, column {column}: {}", visible(message))?;
        }
        Ok(())
    }
}

impl error::Error for ReadError {}
