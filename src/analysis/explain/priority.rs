//! The priorities that a finding rests on, the rules that give way in a trace, and a priority as a cure.

use itertools::Itertools;

use super::clauses::clauses_in;
use super::{Explainer, Mark};
use crate::analysis::checks::Certificate;
use crate::base::wording::list;
use crate::sleec::obligation::{Course, Instance, Obligation, Standing};
use crate::sleec::spec::{EventId, Ranking, RuleId};
use crate::sleec::trace::Replay;

/// A firing gives way, or what follows its `if overridden` does.
pub(super) struct GivingWay {
    pub time: i128,
    pub rule: RuleId,
    pub to: Vec<RuleId>,
    /// The events of the duties that are excused.
    pub events: Vec<EventId>,
}

impl GivingWay {
    pub fn of(rule: RuleId, course: &Course, replay: &Replay) -> Vec<Self> {
        let Some(time) = course.gave_way else { return Vec::new() };
        let norm = &replay.spec[rule].norm;
        let excused = course.obligations.iter().filter(|it| it.excused_by.is_some());
        let (after, own): (Vec<&Instance>, Vec<_>) =
            excused.partition(|it| norm.follows_giving_way(it.duty));
        let new = |time, duties: &[&Instance]| GivingWay {
            time,
            rule,
            to: duties.iter().filter_map(|it| it.excused_by).sorted().dedup().collect(),
            events: duties.iter().map(|it| it.duty.event.id).collect(),
        };
        let again = after.into_iter().find_map(|it| match it.standing {
            Standing::Failed(time) if !it.has_siblings => Some(new(time, &[it])),
            _ => None,
        });
        [new(time, &own)].into_iter().chain(again).collect()
    }

    /// All in a trace, by rule and then by firing.
    pub fn all(replay: &Replay) -> Vec<Self> {
        let rules = replay.rules_in_play().filter(|&it| replay.spec[it].norm.may_give_way());
        let each = rules.sorted().flat_map(|rule| {
            replay.courses(rule).flat_map(move |course| Self::of(rule, &course, replay))
        });
        each.collect()
    }
}

impl Explainer<'_> {
    /// "R1 gives way to R2"
    pub(super) fn gives_way(&self, it: &GivingWay) -> String {
        let english = &self.english;
        format!("{} gives way to {}", english.rule_name(it.rule), english.rule_names(&it.to))
    }

    /// The rules that can stand in the way of this one. With a proof, only those that it reads.
    fn overriders(&self, rule: RuleId, certificate: Option<&Certificate>) -> Vec<RuleId> {
        let is_read = |rule: RuleId| {
            certificate.is_none() || !clauses_in(certificate, self.spec[rule].item.span).is_empty()
        };
        // A guard with no condition is in the way at all times, so a proof has no need to quote it.
        let is_constant =
            |it: RuleId| self.spec[it].is_guard() && self.spec[it].trigger.condition.is_none();
        let higher = self.spec[rule].norm.obstacles().map(|it| it.rule).sorted().dedup();
        higher.filter(|&it| is_read(it) || is_constant(it)).collect()
    }

    /// " R2 overrides R1.", and what R2 says unless it is among these rules. Often nothing.
    pub(super) fn priorities_of(
        &self,
        rules: &[RuleId],
        certificate: Option<&Certificate>,
    ) -> String {
        let each = rules.iter().map(|&it| (it, self.overriders(it, certificate)));
        let each = each.filter(|(_, higher)| !higher.is_empty()).collect_vec();
        if each.is_empty() {
            return String::new();
        }
        let told = each.iter().map(|(rule, higher)| {
            let verb = if higher.len() == 1 { "overrides" } else { "override" };
            format!("{} {verb} {}", self.english.rule_names(higher), self.english.rule_name(*rule))
        });
        let others = each.iter().flat_map(|it| &it.1).filter(|it| !rules.contains(it));
        let others = others.copied().sorted().dedup().collect_vec();
        format!(" {}.{}", list(told, "and"), self.spell_out(&others))
    }

    /// A mark for each line by which those rules override these.
    pub(super) fn priority_marks(
        &self,
        rules: &[RuleId],
        certificate: Option<&Certificate>,
    ) -> Vec<Mark> {
        let pairs = rules.iter().flat_map(|&lower| {
            self.overriders(lower, certificate).into_iter().map(move |higher| [higher, lower])
        });
        let pairs = pairs.collect_vec();
        if pairs.is_empty() {
            return Vec::new();
        }
        let ranking = Ranking::new(&self.spec.priorities);
        let lines = self.spec.priorities.iter().enumerate().filter(|&(place, _)| {
            let [above, below] = ranking.sides(place);
            pairs.iter().any(|[higher, lower]| above.contains(higher) && below.contains(lower))
        });
        let label = || Some("this priority matters".to_owned());
        let mark = |span| Mark { span, context: span, label: label(), is_primary: false };
        lines.map(|(_, it)| mark(it.span)).collect()
    }

    /// "`R2 overrides R1`", for two of these rules that oppose each other and have no order yet.
    /// A file with no priority may be meant for other tools too, so it is not advised one.
    pub(super) fn priority_to_try(&self, rules: &[RuleId]) -> Option<String> {
        self.spec.priorities.first()?;
        let ranking = Ranking::new(&self.spec.priorities);
        let opposes = |demand: &Obligation, other: &Obligation| match other.is_demand() {
            true => self.ties.rivals(demand.event.id).contains(&other.event.id),
            false => self.ties.brings(demand.event.id).contains(&other.event.id),
        };
        let pairs = rules.iter().copied().cartesian_product(rules.iter().copied());
        let (lower, higher) = pairs.filter(|(a, b)| a != b).find(|&(lower, higher)| {
            let others = self.spec[higher].norm.obligations();
            self.spec[lower].norm.demands().any(|it| others.iter().any(|other| opposes(it, other)))
                && !ranking.above(lower).contains(&higher)
                && !ranking.below(lower).contains(&higher)
        })?;
        // A rule with alternatives gives way only if its last resorts are all blocked.
        let has_alternatives = self.spec[lower].norm.has_alternatives();
        let pair = if has_alternatives { [lower, higher] } else { [higher, lower] };
        let [higher, lower] = pair.map(|it| &self.spec[it].item.name);
        (higher != lower).then(|| format!("`{higher} overrides {lower}`"))
    }
}
