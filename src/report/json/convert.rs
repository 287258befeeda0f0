//! From indices and spans to names and lines.

use super::types::*;
use crate::checks::{self, Doubt, Finding, Findings};
use crate::diagnostic;
use crate::report::relevance::Relevance;
use crate::source::Position;
use crate::spec::{Item, Loaded, MeasureId, MeasureKind, Spec};
use crate::trace::{self, Trace};

impl Report {
    pub(crate) fn new(spec: &Spec, findings: &Findings) -> Self {
        Report {
            results: findings.results.iter().map(|finding| result(spec, finding)).collect(),
            conflicts: findings.conflicts.iter().map(|found| conflict(spec, found)).collect(),
        }
    }
}

fn result(spec: &Spec, finding: &Finding) -> CheckResult {
    let Finding { subject, cause, trace, .. } = finding;
    let (verdict, reason) = match finding.verdict {
        checks::Verdict::Ok => (Verdict::Ok, None),
        checks::Verdict::Issue => (Verdict::Issue, None),
        checks::Verdict::Unknown(doubt) => (Verdict::Unknown, Some(reason(doubt))),
    };
    let item = subject.item(spec);
    CheckResult {
        check: subject.check,
        name: item.name.clone(),
        line: item.line,
        verdict,
        reason,
        because: cause.as_ref().map(|cause| {
            rules(spec, cause).map(CausePart::Rule).chain(relations(spec, cause)).collect()
        }),
        may_be_smaller: cause.as_ref().is_some_and(|cause| cause.may_be_smaller),
        trace: (trace.as_ref())
            .map(|trace| states(spec, trace, &Relevance::to_subject(spec, *subject))),
    }
}

fn reason(doubt: Doubt) -> Reason {
    match doubt {
        Doubt::Bound => Reason::Bound,
        Doubt::Timeout | Doubt::Cancelled => Reason::Timeout,
        Doubt::Solver | Doubt::Internal => Reason::Solver,
    }
}

fn conflict(spec: &Spec, found: &checks::Conflict) -> Conflict {
    Conflict {
        rules: rules(spec, &found.cause).collect(),
        relations: relations(spec, &found.cause).collect(),
        may_be_smaller: found.cause.may_be_smaller,
        situation: states(spec, &found.situation, &Relevance::to_rules(spec, &found.cause.rules)),
    }
}

fn rules(spec: &Spec, cause: &checks::Cause) -> impl Iterator<Item = ItemRef> {
    cause.rules.iter().map(|&rule| ItemRef::new(&spec[rule].item))
}

fn relations(spec: &Spec, cause: &checks::Cause) -> impl Iterator<Item = CausePart> {
    cause.relations.iter().map(|&id| CausePart::Relation(RelationRef { line: spec[id].line }))
}

fn states(spec: &Spec, trace: &Trace, relevance: &Relevance) -> Vec<State> {
    let named = |state: &trace::State| State {
        time: state.time,
        events: state.events.iter().map(|&event| spec[event].item.name.clone()).collect(),
        measures: (relevance.measures(state).into_iter())
            .map(|measure| (spec[measure].item.name.clone(), Value::of(spec, measure, state)))
            .collect(),
    };
    trace.states.iter().map(named).collect()
}

impl Value {
    pub(crate) fn of(spec: &Spec, measure: MeasureId, state: &trace::State) -> Self {
        let number = state.value(measure);
        match &spec[measure].kind {
            MeasureKind::Boolean => Value::Boolean(number != 0),
            MeasureKind::Numeric => Value::Number(number),
            MeasureKind::Scale(levels) => (usize::try_from(number).ok())
                .and_then(|place| levels.get(place))
                .map_or(Value::Number(number), |level| Value::Level(level.clone())),
        }
    }
}

impl ItemRef {
    pub(crate) fn new(item: &Item) -> Self {
        ItemRef { name: item.name.clone(), line: item.line }
    }
}

impl Diagnostic {
    pub(crate) fn all(loaded: &Loaded) -> Vec<Self> {
        let placed = |found: &diagnostic::Diagnostic| {
            let Position { line, column } = loaded.source.position(found.span.start);
            Diagnostic { line, column, ..Diagnostic::about_whole_file(found) }
        };
        loaded.diagnostics.iter().map(placed).collect()
    }

    pub(crate) fn about_whole_file(found: &diagnostic::Diagnostic) -> Self {
        Diagnostic {
            severity: if found.is_error() { Severity::Error } else { Severity::Warning },
            code: found.code.as_str(),
            message: found.message.clone(),
            line: 1,
            column: 1,
            help: found.help.clone(),
        }
    }
}
