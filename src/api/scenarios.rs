//! Asking about scenarios, and testing their expectations.

use std::sync::Arc;

use self_cell::self_cell;

use super::{Error, Format, Input, Options, Outcome, Render, Specification, Style, render};
use crate::analysis::checks::{Verdict, scenarios};
use crate::base::diagnostic::Diagnostic;
use crate::base::workers;
use crate::report::json::Point;
use crate::report::{ScriptReport, coverage, json, text};
use crate::sleec::monitor::live::Follower;
use crate::sleec::scenario::{self, Needs, Script};
use crate::sleec::spec::Spec;

/// What [`ask`](Specification::ask) or [`test`](Specification::test) found. A file of scenarios
/// with errors is reported in it, and the others are still run.
pub struct Answers(Answered);

struct Scripts {
    spec: Arc<Spec>,
    needs: Needs,
    files: Vec<(String, Result<Script, Box<Diagnostic>>)>,
}

type Reports<'s> = Vec<ScriptReport<'s>>;

self_cell!(
    struct Answered {
        owner: Scripts,
        #[covariant]
        dependent: Reports,
    }
);

impl Specification {
    /// Says what the rules require and forbid after each scenario of these files. It is an issue
    /// if the rules can no longer be obeyed.
    pub fn ask(&self, scenarios: &[Input], options: &Options) -> Result<Answers, Error> {
        options.unless_cancelled(|| Ok(self.answer(scenarios, Needs::Steps, options)))
    }

    /// Checks what the scenarios of these files say must, must not and may happen.
    pub fn test(&self, scenarios: &[Input], options: &Options) -> Result<Answers, Error> {
        options.unless_cancelled(|| Ok(self.answer(scenarios, Needs::Expectations, options)))
    }

    fn answer(&self, inputs: &[Input], needs: Needs, options: &Options) -> Answers {
        let decide = if needs == Needs::Expectations { scenarios::test } else { scenarios::ask };
        let read = |input: &Input| {
            let script = input.bytes.as_ref().map(|it| scenario::read(it, &self.spec, needs));
            (input.name.clone(), script.map_err(Clone::clone))
        };
        options.in_pool(|| {
            let files = inputs.iter().map(read).collect();
            Answers(Answered::new(Scripts { spec: self.spec.clone(), needs, files }, |scripts| {
                Vec::from_iter(scripts.files.iter().map(|(path, script)| {
                    let answers = script.iter().flat_map(|it| {
                        decide(&scripts.spec, &it.scenarios, &options.settings, options.control())
                    });
                    ScriptReport { path, script, answers: answers.collect() }
                }))
            }))
        })
    }
}

impl Answers {
    /// From [`test`](Specification::test), all points of the rules, each with whether a possible
    /// scenario exercises it. `None` from [`ask`](Specification::ask).
    pub fn coverage(&self) -> Option<Vec<Point>> {
        let Scripts { spec, needs, .. } = self.0.borrow_owner();
        let answers = self.0.borrow_dependent().iter().flat_map(|it| &it.answers);
        let tested = answers.filter(|it| it.possible.verdict == Verdict::Ok).map(|it| it.scenario);
        let points = || coverage::points(spec, &scenario::exercised(&Follower::new(spec), tested));
        (*needs == Needs::Expectations).then(|| workers::run_alone(points))
    }
}

impl Render for Answers {
    fn outcome(&self) -> Outcome {
        let reports = self.0.borrow_dependent();
        if reports.iter().any(|report| !report.errors().is_empty()) {
            return Outcome::BadInput;
        }
        let verdicts = reports.iter().flat_map(|it| &it.answers).flat_map(|it| it.verdicts());
        let outcomes = verdicts.map(|verdict| match verdict {
            Verdict::Ok => Outcome::Clean,
            Verdict::Issue => Outcome::Issue,
            Verdict::Unknown(_) => Outcome::Unknown,
        });
        outcomes.fold(Outcome::Clean, Outcome::max)
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let (spec, reports) = (&*self.0.borrow_owner().spec, self.0.borrow_dependent());
        let points = self.coverage();
        render::text_or_json(
            format,
            style,
            |layout| {
                text::scenarios::render(
                    spec,
                    reports,
                    points.as_deref().unwrap_or_default(),
                    layout,
                )
            },
            || json::scenarios::render(spec, reports, points.as_deref()),
        )
    }
}

render::debug_as_outcome!(Answers);
