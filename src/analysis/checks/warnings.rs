//! Warnings that take a solver to find.

use itertools::Itertools;
use rayon::prelude::*;

use super::engine::{Engine, Reply, with_engine};
use super::findings::{Cause, Finding, Findings, Verdict};
use super::question::{Goal, Scope, overruled_by_none};
use super::settings::{Control, Settings};
use super::subject::Check;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::unknown::Undecided;
use crate::logic::solve::in_batch;
use crate::sleec::obligation::Node;
use crate::sleec::spec::{
    Condition, ConditionKind, DECLARE_DECIMAL, EventId, Moment, ONLY_WHOLE, RelationId, RuleId,
    Spec, Trigger,
};

const RELATIONS_ALONE: Scope = Scope::Rules(&[]);

impl Engine<'_> {
    /// Impossible relations and events first, then conditions in file order, and last priorities.
    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        let spec = self.spec;
        if let Some(cause) = self.ruled_out(&Moment::default()) {
            let place = cause.last().map(|&last| spec[last].span).unwrap_or_default();
            let message = "the relations contradict one another, so nothing can ever happen";
            let warning = Diagnostic::new(Code::ImpossibleRelations, place, message)
                .with_help("mend this first: every other finding follows from it");
            return vec![citing(warning, spec, cause.split_last().map_or(&[], |(_, rest)| rest))];
        }
        let events = if spec.relations.is_empty() { 0 } else { spec.events.len() };
        let mut warnings: Vec<_> = (0..events)
            .into_par_iter()
            .filter_map(|it| self.stopwatches.time(None, || self.impossible(EventId::new(it))))
            .collect();
        let facts = spec.concerns.iter().chain(&spec.purposes).flat_map(|it| &it.facts);
        let facts = facts.map(|fact| (&fact.trigger, &fact.parts[..]));
        let rules = spec
            .rules
            .iter()
            .map(|it| (&it.trigger, it.norm.response().map_or(&[][..], std::slice::from_ref)));
        let items = rules.chain(facts).sorted_by_key(|(it, _)| it.head()).collect_vec();
        let batches = items.par_chunks(self.settings.batch_size(spec.rules.len()));
        warnings.par_extend(batches.flat_map_iter(|batch| {
            let each = batch.iter().flat_map(|it| self.condition_warnings(it.0, it.1));
            self.stopwatches.time(None, || in_batch(|| each.collect_vec()))
        }));
        for after in spec.rules.iter().filter_map(|it| it.norm.if_overridden()) {
            self.dead_defeaters(after, &Moment::default(), &mut warnings);
        }
        warnings.extend(self.idle_priorities());
        warnings
    }

    /// The constant conditions and the dead defeaters of a rule or a fact.
    pub(super) fn condition_warnings(
        &self,
        trigger: &Trigger,
        responses: &[Node],
    ) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        // `true becomes true` is the way to say "at the start".
        match trigger.rising().or(trigger.condition.as_ref()) {
            Some(Condition { kind: ConditionKind::Constant(true), .. })
                if trigger.event.is_none() => {}
            condition => condition.iter().for_each(|it| self.constant_parts(it, &mut found)),
        }
        let firing = Moment::firing(trigger);
        responses.iter().for_each(|it| self.dead_defeaters(it, &firing, &mut found));
        found
    }

    /// The relations, perhaps none, that rule out such a state. `None` if it is not known to be so.
    fn ruled_out(&self, moment: &Moment) -> Option<Vec<RelationId>> {
        self.try_to_rule_out(moment).ok().flatten()
    }

    fn try_to_rule_out(&self, moment: &Moment) -> Result<Option<Vec<RelationId>>, Undecided> {
        let goal = Goal::Reach(moment);
        let Reply::NoTrace(refutation) = self.ask(goal, RELATIONS_ALONE)? else { return Ok(None) };
        let minimised = self.minimise(goal, refutation, &[]);
        self.make_sure(&minimised.refutation, |premise| self.formula(premise, goal))?;
        Ok(Some(minimised.cause.relations))
    }

    fn impossible(&self, event: EventId) -> Option<Diagnostic> {
        let happening = Moment { event: Some(event), conditions: Vec::new() };
        let cause = self.ruled_out(&happening)?;
        let item = &self.spec[event].item;
        let message = format!("the relations make the event {} impossible", quote(&item.name));
        let warning = Diagnostic::new(Code::ImpossibleEvent, item.name_span, message)
            .with_help("mend this first: findings about this event follow from it");
        Some(self.with_cause(warning, &happening, &cause))
    }

    /// Adds to a warning why such a state is ruled out.
    fn with_cause(
        &self,
        mut warning: Diagnostic,
        moment: &Moment,
        cause: &[RelationId],
    ) -> Diagnostic {
        if self.fractions_allow(moment, cause) {
            warning.message += &format!(", but {ONLY_WHOLE}");
            warning = warning.with_help(DECLARE_DECIMAL);
        }
        citing(warning, self.spec, cause)
    }

    /// Warns of the condition if it is constant, and otherwise of its largest parts that are.
    fn constant_parts(&self, condition: &Condition, found: &mut Vec<Diagnostic>) {
        if matches!(condition.kind, ConditionKind::Measure(_)) && self.spec.relations.is_empty() {
            return;
        }
        for truth in [false, true] {
            let otherwise = Moment { event: None, conditions: vec![(condition, !truth)] };
            if let Some(cause) = self.ruled_out(&otherwise) {
                let message = format!("this condition is always {truth}");
                let warning = Diagnostic::new(Code::ConstantCondition, condition.span, message)
                    .with_help("it decides nothing; check that it says what was meant");
                return found.push(self.with_cause(warning, &otherwise, &cause));
            }
        }
        let mut positive = condition;
        while let ConditionKind::Not(inner) = &positive.kind {
            positive = inner;
        }
        if let ConditionKind::All(parts) | ConditionKind::Any(parts) = &positive.kind {
            parts.iter().for_each(|part| self.constant_parts(part, found));
        }
    }

    /// `start` is what is known of the state from which the response starts.
    fn dead_defeaters(&self, response: &Node, start: &Moment, found: &mut Vec<Diagnostic>) {
        let (default, defeaters) = match response {
            Node::One(duty) => {
                let later = Moment::default();
                return duty.fallback.iter().for_each(|it| self.dead_defeaters(it, &later, found));
            }
            Node::AnyOf(ways) => {
                return ways.iter().for_each(|way| self.dead_defeaters(way, start, found));
            }
            Node::Defeasible { default, defeaters } => (default, defeaters),
        };
        // A response that can never start has already had a warning or a finding of its own.
        if self.ruled_out(start).is_some() {
            return;
        }
        self.dead_defeaters(default, &overruled_by_none(start, defeaters), found);
        for (place, defeater) in defeaters.iter().enumerate() {
            let mut deciding = overruled_by_none(start, &defeaters[place + 1..]);
            deciding.conditions.push((&defeater.condition, true));
            let Some(cause) = self.ruled_out(&deciding) else {
                self.constant_parts(&defeater.condition, found);
                defeater.response.iter().for_each(|it| self.dead_defeaters(it, &deciding, found));
                continue;
            };
            let mut holding = start.clone();
            holding.conditions.push((&defeater.condition, true));
            let help = match self.ruled_out(&holding) {
                Some(_) => "its condition never holds when it is read",
                None => "whenever its condition holds, so does a later one, and the last decides",
            };
            let message = "this defeater can never apply";
            let warning = Diagnostic::new(Code::DeadDefeater, defeater.span, message);
            found.push(self.with_cause(warning.with_help(help), &deciding, &cause));
        }
    }
}

/// The events that the relations never let happen. `None` if they allow no state at all.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) fn impossible_events(
    spec: &Spec,
    settings: &Settings,
    control: Control,
) -> Result<Option<Vec<EventId>>, Undecided> {
    with_engine(spec, settings, control, |engine| {
        let is_ruled_out = |event| {
            engine.try_to_rule_out(&Moment { event, conditions: Vec::new() }).map(|it| it.is_some())
        };
        if is_ruled_out(None)? {
            return Ok(None);
        }
        let keep = |event| is_ruled_out(Some(event)).map(|is| is.then_some(event)).transpose();
        spec.event_ids().filter_map(keep).try_collect().map(Some)
    })
}

fn citing(warning: Diagnostic, spec: &Spec, relations: &[RelationId]) -> Diagnostic {
    let cite =
        |warning: Diagnostic, &id: &RelationId| warning.with_related(spec[id].span, "given this");
    relations.iter().fold(warning, cite)
}

impl Engine<'_> {
    /// The warning for a concern that is prevented by nothing that the system does.
    pub(super) fn assumed_away(&self, finding: &Finding) -> Option<Diagnostic> {
        let cause =
            finding.cause.as_ref().filter(|_| finding.subject.check == Check::Insufficiency)?;
        match cause.rules.is_empty() {
            true => Some(needs_no_rule(self.spec, finding, cause)),
            false => self.left_to_the_environment(finding, cause),
        }
    }

    /// Warns if the proof uses a duty that only the environment can meet, and the rules that have
    /// no such duty allow the concern.
    fn left_to_the_environment(&self, finding: &Finding, cause: &Cause) -> Option<Diagnostic> {
        let spec = self.spec;
        let duty =
            cause.rules.iter().flat_map(|&rule| spec[rule].out_of_reach(spec)).find(|duty| {
                let proof = finding.certificate.as_ref();
                proof.is_none_or(|it| {
                    it.involved.iter().any(|clause| duty.head.contains(clause.span))
                })
            })?;
        let in_reach: Vec<RuleId> =
            spec.rule_ids().filter(|&rule| spec[rule].out_of_reach(spec).is_empty()).collect();
        let reply = self.ask(Goal::ShowConcern(finding.subject.index), Scope::Rules(&in_reach));
        let Ok(Reply::Trace(_)) = reply else { return None };
        let item = finding.subject.item(spec);
        let message = format!(
            "concern {} is prevented only by {} {}, which is up to the environment",
            item.name,
            if duty.is_demand() { "demanding" } else { "forbidding" },
            quote(&spec[duty.event.id].item.name)
        );
        let warning = Diagnostic::new(Code::AssumedAway, item.name_span, message)
            .with_related(duty.head, "the system cannot ensure this");
        Some(
            warning
                .with_help("it can still happen; write a rule for what the system is to do then"),
        )
    }
}

fn needs_no_rule(spec: &Spec, finding: &Finding, cause: &Cause) -> Diagnostic {
    let item = finding.subject.item(spec);
    let (message, help) = match cause.relations.is_empty() {
        _ if finding.rests_on_whole_numbers => {
            (format!("concern {} can never happen, but {ONLY_WHOLE}", item.name), DECLARE_DECIMAL)
        }
        true => (
            format!("concern {} contradicts itself, so no rule is needed to prevent it", item.name),
            "check that it says what was meant",
        ),
        false => (
            format!("relations alone prevent concern {}, so it is only assumed away", item.name),
            "nobody is obliged to keep a relation; if this is a duty, write it as a rule",
        ),
    };
    let warning = Diagnostic::new(Code::AssumedAway, item.name_span, message).with_help(help);
    citing(warning, spec, &cause.relations)
}

/// Warns of each core within which there is no situational or vacuous conflict.
pub(super) fn add_unexplained_cores(spec: &Spec, findings: &mut Findings) {
    let Findings { results, conflicts, warnings, realizability, core_statuses, .. } = findings;
    let is_vacuous =
        |it: &&Finding| (it.subject.check, it.verdict) == (Check::Vacuous, Verdict::Issue);
    let vacuous = results.iter().filter(is_vacuous).map(Finding::with_cause).collect_vec();
    for (core, status) in realizability.iter().flat_map(|it| &it.cores).zip(core_statuses) {
        let mut found = conflicts.iter().map(|it| &it.cause.rules).chain(&vacuous);
        status.is_reported = !found.any(|rules| core.holds(rules));
        if let Some(&first) = core.rules.first().filter(|_| status.is_reported) {
            let message = core.headline(|rule| spec[rule].item.name.clone());
            let warning = Diagnostic::new(Code::Unrealizable, spec[first].item.name_span, message)
                .with_help("`wfcheck realizability` shows how, and what may end that");
            warnings.push(Diagnostic { allowed: status.allowed.clone(), ..warning });
        }
    }
}
