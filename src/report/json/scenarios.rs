//! The JSON of `ask` and `test`.

use std::ops::Not;

use serde::Serialize;

use super::convert::{because, states};
use super::{
    CausePart, Coverage, Diagnostic, ItemRef, Point, Reason, RelationRef, State, VERSION, Verdict,
};
use crate::analysis::checks;
use crate::analysis::checks::scenarios::{Answer, Judgement};
use crate::analysis::explain::{Diagnosis, Explainer};
use crate::base::source::Source;
use crate::report::ScriptReport;
use crate::sleec::scenario::{self, Entry, Interval, Stage};
use crate::sleec::spec::{EventId, Spec};

#[derive(Serialize)]
struct Document<'r> {
    version: u32,
    files: Vec<File<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage<'r, Point>>,
}

#[derive(Serialize)]
struct File<'r> {
    path: &'r str,
    diagnostics: Vec<Diagnostic>,
    scenarios: Vec<Scenario>,
}

#[derive(Serialize)]
struct Scenario {
    name: Option<String>,
    line: usize,
    time: i64,
    verdict: Verdict,
    possible: Outcome,
    #[serde(flatten)]
    outlook: Option<Outlook>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expectations: Option<Vec<Expectation>>,
}

#[derive(Serialize)]
struct Outcome {
    verdict: Verdict,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Not::not")]
    internal_fault: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Vec<CausePart>>,
    #[serde(skip_serializing_if = "Not::not")]
    may_be_smaller: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<State>>,
}

#[derive(Serialize)]
struct Expectation {
    text: String,
    line: usize,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
struct Outlook {
    required: Vec<Duty>,
    forbidden: Vec<Duty>,
    taken_as_done: Vec<Duty>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gave_way: Vec<Duty>,
    counts_on: Vec<String>,
    incomplete: bool,
}

#[derive(Serialize)]
struct Duty {
    event: String,
    source: CausePart,
    set_off_by: Option<Firing>,
    from: Instant,
    to: Option<Instant>,
    until: Option<String>,
    conditional: bool,
    depends_on: Vec<String>,
    #[serde(skip_serializing_if = "Not::not")]
    repeats: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    in_the_way: Vec<ItemRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gave_way_at: Option<Instant>,
    message: String,
}

#[derive(Serialize)]
struct Firing {
    /// `None` for `becomes true`.
    event: Option<String>,
    time: Instant,
}

#[derive(Serialize)]
struct Instant {
    earliest: i128,
    latest: i128,
}

impl From<Interval> for Instant {
    fn from(Interval { earliest, latest }: Interval) -> Self {
        Instant { earliest, latest }
    }
}

pub(crate) fn render(spec: &Spec, files: &[ScriptReport], points: Option<&[Point]>) -> String {
    let converter = Converter { spec, explainer: Explainer::new(spec) };
    let files = files.iter().map(|file| match file.script {
        Ok(script) => File {
            path: file.path,
            diagnostics: Diagnostic::all(&script.errors, &script.source),
            scenarios: file
                .answers
                .iter()
                .map(|it| converter.scenario(it, &script.source))
                .collect(),
        },
        Err(error) => File {
            path: file.path,
            diagnostics: vec![Diagnostic::about_whole_file(error)],
            scenarios: Vec::new(),
        },
    });
    super::to_string(&Document {
        version: VERSION,
        files: files.collect(),
        coverage: points.map(Into::into),
    })
}

struct Converter<'s> {
    spec: &'s Spec,
    explainer: Explainer<'s>,
}

impl Converter<'_> {
    fn name(&self, event: EventId) -> String {
        self.spec[event].item.name.clone()
    }

    fn scenario(&self, answer: &Answer, source: &Source) -> Scenario {
        let Converter { spec, explainer } = self;
        let scenario = answer.scenario;
        let expectations = answer.expectations.iter().map(|(expectation, judgement)| {
            let expected = expectation.duty.event.id;
            let trace = judgement.trace.as_ref().map(|trace| {
                states(spec, trace, &explainer.relevance_to_scenario(scenario, expected, trace))
            });
            let told = explainer.expectation(scenario, expectation, judgement, source);
            Expectation {
                text: source.slice(expectation.span).to_owned(),
                line: source.line_of(expectation.span.start),
                outcome: Outcome { trace, ..self.outcome(judgement, told) },
            }
        });
        let outlook = answer.outlook.as_ref().map(|outlook| {
            let at = |stage| {
                let entries = outlook.entries.iter().filter(|entry| entry.stage == stage);
                entries.map(|entry| self.duty(entry, scenario.end())).collect()
            };
            Outlook {
                required: at(Stage::Required),
                forbidden: at(Stage::Forbidden),
                taken_as_done: at(Stage::TakenAsDone),
                gave_way: at(Stage::GaveWay),
                counts_on: answer.counts_on.iter().map(|&event| self.name(event)).collect(),
                incomplete: outlook.is_partial,
            }
        });
        let verdict = if answer.verdicts().any(|it| it == checks::Verdict::Issue) {
            Verdict::Issue
        } else if answer.verdicts().all(|it| it == checks::Verdict::Ok) {
            Verdict::Ok
        } else {
            Verdict::Unknown
        };
        Scenario {
            name: scenario.name.clone(),
            line: source.line_of(scenario.span.start),
            time: scenario.end(),
            verdict,
            possible: self.outcome(&answer.possible, explainer.possibility(answer)),
            expectations: outlook.is_none().then(|| expectations.collect()),
            outlook,
        }
    }

    fn outcome(&self, judgement: &Judgement, told: Diagnosis) -> Outcome {
        let (verdict, reason) = Verdict::of(judgement.verdict);
        Outcome {
            verdict,
            message: if told.story.is_empty() { told.title } else { told.story },
            reason,
            internal_fault: matches!(judgement.verdict, checks::Verdict::Unknown(it) if it.is_internal()),
            because: judgement.cause.as_ref().map(|cause| because(self.spec, cause)),
            may_be_smaller: judgement.cause.as_ref().is_some_and(|cause| cause.may_be_smaller),
            trace: None,
        }
    }

    fn duty(&self, entry: &Entry, now: i64) -> Duty {
        let spec = self.spec;
        let rule =
            |rule: crate::sleec::spec::RuleId| CausePart::Rule(ItemRef::new(&spec[rule].item));
        let (source, set_off_by) = match entry.reason {
            scenario::Reason::Firing(id, time) => (
                rule(id),
                Some(Firing {
                    event: spec[id].trigger.event.map(|it| self.name(it.id)),
                    time: time.into(),
                }),
            ),
            scenario::Reason::Guard(id) => (rule(id), None),
            scenario::Reason::Relation(id) => {
                (CausePart::Relation(RelationRef { line: spec[id].line }), None)
            }
        };
        Duty {
            event: self.name(entry.event),
            source,
            set_off_by,
            from: entry.opens.into(),
            to: entry.closes.map(Instant::from),
            until: entry.duty.and_then(|duty| duty.until()).map(|it| self.name(it.id)),
            conditional: !entry.provisos.is_empty() || !entry.alternatives.is_empty(),
            depends_on: entry.unknowns.iter().map(|&it| spec[it].item.name.clone()).collect(),
            repeats: entry.duty.is_some_and(|it| it.is_recurring()),
            in_the_way: entry.in_the_way.iter().map(|&it| ItemRef::new(&spec[it].item)).collect(),
            gave_way_at: entry.gave_way.map(Instant::from),
            message: self.explainer.entry(entry, now.into()),
        }
    }
}
