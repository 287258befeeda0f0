//! From indices and spans to names and lines.

use super::types::*;
use crate::analysis::checks::{self, Certificate, Finding, Findings, Subject};
use crate::analysis::explain::{self, Explainer, Relevance};
use crate::analysis::translate;
use crate::base::diagnostic;
use crate::base::source::{Position, Source};
use crate::base::workers;
use crate::sleec::spec::{FixedPoint, Item, MeasureId, MeasureKind, Spec};
use crate::sleec::syntax::words::normalise;
use crate::sleec::trace::{self, Trace};

impl Report {
    pub(crate) fn new(spec: &Spec, findings: &Findings) -> Self {
        let converter = Converter { spec, explainer: Explainer::new(spec) };
        Report {
            results: workers::map(&findings.results, |it| converter.result(it)),
            conflicts: workers::map(&findings.conflicts, |it| converter.conflict(it)),
            realizability: super::Realizability::new(spec, &converter.explainer, findings),
            attributions: Attribution::all(spec),
            warnings: Diagnostic::all(&findings.warnings, &spec.source),
        }
    }
}

struct Converter<'s> {
    spec: &'s Spec,
    explainer: Explainer<'s>,
}

impl Converter<'_> {
    fn result(&self, finding: &Finding) -> CheckResult {
        let (Converter { spec, explainer }, Finding { subject, cause, trace, certificate, .. }) =
            (self, finding);
        let (verdict, reason) = Verdict::of(finding.verdict);
        let item = subject.item(spec);
        let raising = trace.iter().filter(|_| verdict == Verdict::Issue);
        let near_misses = raising.flat_map(|trace| explainer.near_misses(subject.index, trace));
        let named = |it: &Trace| states(spec, it, &explainer.relevance_to_subject(*subject, it));
        CheckResult {
            check: subject.check,
            name: item.name.clone(),
            line: item.line,
            sources: item.attribution.sources.clone(),
            owners: item.attribution.owners.clone(),
            verdict,
            basis: finding.basis,
            reason,
            internal_fault: matches!(finding.verdict, checks::Verdict::Unknown(it) if it.is_internal()),
            allowed: finding.allowed.is_some(),
            allow_reason: finding.allowed.clone(),
            message: explainer.story(finding),
            because: cause.as_ref().map(|cause| because(spec, cause)),
            may_be_smaller: cause.as_ref().is_some_and(|cause| cause.may_be_smaller),
            involved: (cause.iter())
                .flat_map(|cause| self.involved(Some(*subject), cause, certificate.as_deref()))
                .collect(),
            trace: trace.as_ref().map(named),
            examples: examples(trace.as_ref(), &finding.more_traces).map(named).collect(),
            near_misses: near_misses.map(|miss| self.near_miss(miss)).collect(),
        }
    }

    fn conflict(&self, found: &checks::Conflict) -> Conflict {
        let Converter { spec, explainer } = self;
        let named = |it: &Trace| states(spec, it, &explainer.relevance_to_conflict(found, it));
        Conflict {
            rules: rules(spec, &found.cause).collect(),
            relations: relations(spec, &found.cause).collect(),
            forced: found.is_forced,
            advice: explainer.advice(found),
            may_be_smaller: found.cause.may_be_smaller,
            allowed: found.allowed.is_some(),
            allow_reason: found.allowed.clone(),
            message: explainer.clash(found),
            involved: self.involved(None, &found.cause, found.certificate.as_deref()),
            situation: named(&found.situation),
            examples: examples(Some(&found.situation), &found.more_situations).map(named).collect(),
        }
    }

    fn involved(
        &self,
        subject: Option<Subject>,
        cause: &checks::Cause,
        certificate: Option<&Certificate>,
    ) -> Vec<Clause> {
        let source = &self.spec.source;
        let clause = |explain::Involved { clause, label, item }| {
            let translate::Clause { span, role } = clause;
            let (start, end) = (source.position(span.start), source.position(span.end));
            Clause {
                name: item.map(|item: &Item| item.name.clone()),
                role: role.into(),
                label,
                text: source.slice(span).to_owned(),
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
            }
        };
        let involved =
            certificate.map(|certificate| self.explainer.involved(subject, cause, certificate));
        involved.into_iter().flatten().map(clause).collect()
    }

    fn near_miss(&self, miss: explain::NearMiss) -> NearMiss {
        NearMiss {
            rule: miss.place.map(|(rule, _)| ItemRef::new(&self.spec[rule].item)),
            gap: miss.gap,
            event: self.spec[miss.event].item.name.clone(),
            message: miss.message,
        }
    }
}

impl Verdict {
    /// With the reason for an unknown one.
    pub(super) fn of(verdict: checks::Verdict) -> (Self, Option<Reason>) {
        match verdict {
            checks::Verdict::Ok => (Verdict::Ok, None),
            checks::Verdict::Issue => (Verdict::Issue, None),
            checks::Verdict::Unknown(why) => (Verdict::Unknown, Some(Reason::of(why))),
        }
    }
}

impl From<translate::Role> for Role {
    fn from(role: translate::Role) -> Self {
        match role {
            translate::Role::Trigger => Role::Trigger,
            translate::Role::Condition => Role::Condition,
            translate::Role::Defeater => Role::Defeater,
            translate::Role::Demand => Role::Demand,
            translate::Role::Prohibition => Role::Prohibition,
            translate::Role::Deadline => Role::Deadline,
            translate::Role::Related => Role::Related,
            translate::Role::Until => Role::Until,
        }
    }
}

fn examples<'t>(first: Option<&'t Trace>, more: &'t [Trace]) -> impl Iterator<Item = &'t Trace> {
    first.filter(|_| !more.is_empty()).into_iter().chain(more)
}

pub(crate) fn because(spec: &Spec, cause: &checks::Cause) -> Vec<CausePart> {
    rules(spec, cause).map(CausePart::Rule).chain(relations(spec, cause)).collect()
}

fn rules(spec: &Spec, cause: &checks::Cause) -> impl Iterator<Item = ItemRef> {
    cause.rules.iter().map(|&rule| ItemRef::new(&spec[rule].item))
}

fn relations(spec: &Spec, cause: &checks::Cause) -> impl Iterator<Item = CausePart> {
    cause.relations.iter().map(|&id| CausePart::Relation(RelationRef { line: spec[id].line }))
}

pub(crate) fn states(spec: &Spec, trace: &Trace, relevance: &Relevance) -> Vec<State> {
    let named = |state: &trace::State| State {
        time: state.time,
        events: state.events.iter().map(|&event| spec[event].item.name.clone()).collect(),
        measures: (relevance.whole(state).into_iter())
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
            MeasureKind::Decimal => (FixedPoint::from_millionths(number).as_whole())
                .map_or(super::Decimal::from_millionths(number).into(), Value::Number),
            MeasureKind::Scale(levels) => (usize::try_from(number).ok())
                .and_then(|place| levels.get(place))
                .map_or(Value::Number(number), |level| Value::Level(level.clone())),
        }
    }
}

impl ItemRef {
    pub(crate) fn new(item: &Item) -> Self {
        ItemRef {
            name: item.name.clone(),
            line: item.line,
            sources: item.attribution.sources.clone(),
            owners: item.attribution.owners.clone(),
        }
    }
}

impl Attribution {
    pub(crate) fn all(spec: &Spec) -> Vec<Self> {
        let source = &spec.source;
        let all = spec.attributions.iter().map(|it| Attribution {
            name: it.name.map(|name| normalise(source.slice(name)).into_owned()),
            line: source.line_of(it.name.unwrap_or(it.item).start),
            text: source.slice(it.item).to_owned(),
            sources: it.sources.clone(),
            owners: it.owners.clone(),
        });
        all.collect()
    }
}

impl Diagnostic {
    pub(crate) fn all<'d>(
        found: impl IntoIterator<Item = &'d diagnostic::Diagnostic>,
        source: &Source,
    ) -> Vec<Self> {
        let placed = |found: &diagnostic::Diagnostic| {
            let Position { line, column } = source.position(found.span.start);
            Diagnostic { line, column, ..Diagnostic::about_whole_file(found) }
        };
        found.into_iter().map(placed).collect()
    }

    pub(crate) fn about_whole_file(found: &diagnostic::Diagnostic) -> Self {
        Diagnostic {
            severity: if found.is_error() { Severity::Error } else { Severity::Warning },
            code: found.code.as_str(),
            message: found.message.clone(),
            line: 1,
            column: 1,
            help: found.help.clone(),
            allowed: found.allowed.is_some(),
            allow_reason: found.allowed.clone(),
        }
    }
}
