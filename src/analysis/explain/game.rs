//! The diagnoses of realizability: who controls what, each core, and which conflicts are forced.

use itertools::Itertools;

use super::clock::{short, spoken};
use super::play::Telling;
use super::{Detail, Diagnosis, Explainer, Kind};
use crate::analysis::checks::{
    Advice, Cause, Conflict, Core, Findings, Loss, Realizability, Verdict,
};
use crate::base::diagnostic::Code;
use crate::base::source::Span;
use crate::base::unknown::Undecided;
use crate::base::wording::list;
use crate::sleec::obligation::{Node, Standing};
use crate::sleec::spec::{EventId, Limit, RuleId, Sides};
use crate::sleec::trace::{Ending, Time, Trace};

/// A list of the names on one side ends after about so many characters.
const LONGEST_LIST: usize = 800;

impl Explainer<'_> {
    /// All that `wfcheck realizability` tells.
    pub(super) fn game(&self, findings: &Findings, detail: Detail) -> Vec<Diagnosis> {
        let Some(game) = &findings.realizability else { return Vec::new() };
        let mut told = vec![self.sides(&game.sides)];
        told.extend(self.cores(findings, Kind::Issue));
        let conflicts = findings.conflicts.iter().enumerate();
        let avoidable = conflicts.filter(|(_, it)| it.allowed.is_none() && is_escapable(it, game));
        told.extend(self.families(avoidable.collect(), detail).iter().map(|family| {
            let names = self.english.rule_names(&family.conflict.cause.rules);
            Diagnosis {
                kind: Kind::Ok,
                title: format!("the system can avoid the conflict of {names}{}", family.others()),
                issues: Vec::new(),
                ..self.family(family, Some(game))
            }
        }));
        if let Verdict::Unknown(why) = game.verdict {
            let title = "could not decide whether the system can always obey".to_owned();
            let mut unknown = Diagnosis::new(Kind::Unknown, "unknown", title, String::new());
            unknown.advise_on_game(why);
            told.push(unknown);
        }
        told
    }

    /// The cores that the run reports, and that no comment allows.
    pub(super) fn cores(&self, findings: &Findings, kind: Kind) -> Vec<Diagnosis> {
        let Some(game) = &findings.realizability else { return Vec::new() };
        findings.open_cores().map(|core| self.core(core, &game.sides, kind)).collect()
    }

    fn core(&self, core: &Core, sides: &Sides, kind: Kind) -> Diagnosis {
        let title = core.headline(|rule| self.english.rule_name(rule));
        let telling = self.telling(core, sides);
        let story = self.core_story(core, telling.as_ref());
        let mut diagnosis = Diagnosis::new(kind, Code::Unrealizable.as_str(), title, story);
        let relations = telling.iter().flat_map(|it| &it.relations).copied().collect();
        let cause =
            Cause { rules: core.rules.clone(), relations, may_be_smaller: core.may_be_smaller };
        self.mark_clauses(&mut diagnosis, None, &cause, None);
        diagnosis.timeline = telling.as_ref().map(Telling::timeline);
        telling.iter().filter_map(Telling::narrowness).for_each(|it| diagnosis.note(it));
        let cures = self.cures(core, telling.as_ref()).into_iter().map(|it| format!("\n- {it}"));
        diagnosis.help(format!("what may end it (none of this was tried):{}", cures.format("")));
        diagnosis
    }

    /// How the environment wins, and what the rules and relations say.
    pub fn core_story(&self, core: &Core, telling: Option<&Telling>) -> String {
        let play = telling.map_or_else(
            || "The environment has a way to win, but no example was worked out.".to_owned(),
            Telling::story,
        );
        let given = telling.map(|it| self.english.given(&it.relations));
        let relations = telling.iter().flat_map(|it| &it.relations).copied().collect();
        let cause = Cause { rules: core.rules.clone(), relations, ..Cause::default() };
        let calendar = self.calendar_of_cause(&cause).note();
        let priorities = self.priorities_of(&core.rules, None);
        play + &self.spell_out(&core.rules) + &priorities + &given.unwrap_or_default() + calendar
    }

    /// Changes to try: a priority, a fallback, and assumptions that rule the play out.
    pub fn cures(&self, core: &Core, telling: Option<&Telling>) -> Vec<String> {
        let broken = core.play.iter().flat_map(|play| match &play.loss {
            Loss::Broken(rule) => std::slice::from_ref(rule),
            Loss::Endless { waiting, .. } => &waiting[..],
        });
        let rule = broken.chain(&core.rules).find(|&&it| !self.spec[it].is_guard());
        let change = match rule {
            Some(&rule) => format!(
                "a fallback for {} that the system can always carry out{}",
                self.english.rule_name(rule),
                self.with_fallback(rule).map(|it| format!(": `{it}`")).unwrap_or_default()
            ),
            None => format!("a narrower condition for {}", self.english.rule_names(&core.rules)),
        };
        let assumptions = telling.into_iter().flat_map(Telling::assumptions);
        let assumptions =
            assumptions.map(|it| format!("an assumption that someone must sign: {it}"));
        let priority = self.priority_to_try(&core.rules);
        let priority =
            priority.map(|it| format!("a priority that says which rule wins, such as {it}"));
        priority.into_iter().chain([change]).chain(assumptions).collect()
    }

    /// A rule's last resort as it is written, with room for a fallback. `None` if defeaters give it
    /// several.
    fn with_fallback(&self, rule: RuleId) -> Option<String> {
        let response = self.spec[rule].norm.response()?;
        let is_plain = |it: &Node| match it {
            Node::Defeasible { defeaters, .. } => defeaters.iter().all(|it| it.response.is_none()),
            _ => true,
        };
        let duty = *response.obligations().last().filter(|_| response.nodes().all(is_plain))?;
        let limit = match duty.limit {
            Limit::Now => duty.head,
            Limit::Within { span, .. } | Limit::Eventually(span) | Limit::Every { span, .. } => {
                span
            }
        };
        let end = duty.until().map_or(limit, |until| until.span).end;
        let written = self.spec.source.slice(Span { start: duty.head.start, end });
        Some(format!("{} otherwise …", written.split_whitespace().join(" ")))
    }

    fn sides(&self, sides: &Sides) -> Diagnosis {
        let spec = self.spec;
        let events = |is_systems: bool, is_declared: bool| {
            let is_such = |&it: &EventId| {
                (sides.system_does(it), spec[it].actor.is_some()) == (is_systems, is_declared)
            };
            spec.event_ids().filter(is_such).map(|it| self.english.event(it)).collect_vec()
        };
        let measures = |is_systems: bool| {
            let own = spec.measure_ids().filter(|&it| sides.system_sets(it) == is_systems);
            own.map(|it| spec[it].item.name.as_str()).collect_vec()
        };
        let lists = [
            ("The environment's events, as declared", events(false, true)),
            ("The environment's events, inferred", events(false, false)),
            ("The environment's measures", measures(false)),
            ("The system's events, as declared", events(true, true)),
            ("The system's events, inferred", events(true, false)),
            ("The system's measures", measures(true)),
        ];
        let lines = lists.iter().filter(|it| !it.1.is_empty());
        let story = lines.map(|(heading, names)| format!("{heading}: {}.", long_list(names)));
        let (title, story) = ("who controls what".to_owned(), story.format("\n").to_string());
        let mut diagnosis = Diagnosis::new(Kind::Note, "sides", title, story);
        if spec.events.iter().any(|it| it.actor.is_none()) {
            diagnosis.help(
                "an event is taken to be the system's if a rule demands or forbids it, or if an \
                 event of the system brings it. Where that is wrong, declare it `as environment` or \
                 `as system`",
            );
        }
        diagnosis
    }

    /// The diagnosis of a conflict, marked as forced or avoidable if the game was played.
    pub(super) fn marked_conflict(
        &self,
        conflict: &Conflict,
        game: Option<&Realizability>,
    ) -> Diagnosis {
        let mut diagnosis = self.conflict(conflict);
        let Some(game) = game else { return diagnosis };
        let rules = &conflict.cause.rules;
        let note = match conflict.is_forced {
            None => "whether the environment can force this conflict was not decided".to_owned(),
            Some(true) => {
                let cores = game.cores.iter().filter(|core| core.holds(rules));
                let core = cores.min_by_key(|it| it.rules.len()).map_or(rules, |it| &it.rules);
                let names = list(core.iter().map(|&it| self.english.rule_name(it)), "or");
                format!(
                    "forced: whatever the system does, the environment can make it break {names}. \
                     `wfcheck realizability` shows how"
                )
            }
            Some(false) if is_escapable(conflict, game) => {
                "avoidable: the system can obey these rules whatever the environment does"
                    .to_owned()
            }
            Some(false) => match game.cores.iter().find(|core| core.lies_within(rules)) {
                Some(core) => format!(
                    "avoidable only in that no core needs all these rules: {}, even without the rest",
                    core.headline(|rule| self.english.rule_name(rule))
                ),
                None => "avoidable: no core needs all these rules".to_owned(),
            },
        };
        diagnosis.title += match conflict.is_forced {
            Some(true) => " (forced)",
            Some(false) => " (avoidable)",
            None => "",
        };
        diagnosis.note(note);
        self.advice(conflict).into_iter().for_each(|advice| diagnosis.help(advice));
        diagnosis
    }

    /// What the system must do or refrain from, to keep out of an avoidable conflict's situation.
    pub fn advice(&self, conflict: &Conflict) -> Option<String> {
        let names = |events: &[EventId], joint| {
            list(events.iter().map(|&it| self.english.event(it)), joint)
        };
        Some(match conflict.advice.as_ref()? {
            Advice::Refrain { events, time } => {
                let together = if events.len() > 1 { " together" } else { "" };
                format!(
                    "to keep out of this situation, the system must refrain from {}{together} at \
                     {}{}{}",
                    names(events, "and"),
                    short(*time),
                    self.due_at(conflict, *time).unwrap_or_default(),
                    events.iter().find_map(|&it| self.doubt_about(it)).unwrap_or_default()
                )
            }
            Advice::DoSooner(events) => format!(
                "to keep out of this situation, the system must do {} sooner, and not wait for as \
                 long as it does here",
                names(events, "or")
            ),
        })
    }

    /// An event that is the system's only because a rule forbids it may well be someone else's.
    fn doubt_about(&self, event: EventId) -> Option<String> {
        let is_doubtful = self.spec[event].actor.is_none() && !self.ties.can_count_on(event);
        let name = self.english.event(event);
        is_doubtful
            .then(|| format!(". If {name} is not up to the system, declare it `as environment`"))
    }

    /// ", when Remind is still due within 1 minute", for the earlier demand that is due first.
    fn due_at(&self, conflict: &Conflict, time: Time) -> Option<String> {
        let states = conflict.situation.states.iter().filter(|state| state.time <= time);
        let so_far = Trace { states: states.cloned().collect() };
        let replay = self.replayer.replay(&so_far, Ending::Open);
        let courses = conflict.cause.rules.iter().flat_map(|&rule| replay.courses(rule));
        let pending = (courses.flat_map(|course| course.obligations)).filter(|it| {
            it.duty.is_demand() && it.standing == Standing::Open && it.start.time < time
        });
        let (due, event) =
            pending.filter_map(|it| Some((it.window.to?, it.duty.event.id))).min()?;
        Some(match (self.english.event(event), due - i128::from(time)) {
            (event, 0) => format!(", when {event} is due"),
            (event, left) => format!(", when {event} is still due within {}", spoken(left)),
        })
    }
}

/// Whether the system is known to be able to obey the rules of a conflict. One that is not forced
/// may still hold a smaller core.
fn is_escapable(conflict: &Conflict, game: &Realizability) -> bool {
    let holds_no_core = || !game.cores.iter().any(|it| it.lies_within(&conflict.cause.rules));
    conflict.is_forced == Some(false)
        && (conflict.advice.is_some() || !game.more_cores && holds_no_core())
}

pub(super) fn long_list(names: &[&str]) -> String {
    let mut length = 0;
    let fits = |name: &&&str| {
        length += name.len() + 2;
        length <= LONGEST_LIST
    };
    let shown = names.iter().take_while(fits).collect_vec();
    match names.len() - shown.len() {
        0 => shown.iter().join(", "),
        more => format!("{}, and {more} more that `--format json` lists", shown.iter().join(", ")),
    }
}

impl Diagnosis {
    /// Says why the game gave no answer, and what may get one.
    fn advise_on_game(&mut self, why: Undecided) {
        match why {
            Undecided::Bound => {
                self.note(
                    "the rules that affect one another leave too many cases for the fixed amount \
                     of work, or have windows that the game can only approximate",
                );
                self.help(
                    "try a file with fewer of them, constant durations, or fewer windows that open \
                     late and fallbacks",
                );
            }
            Undecided::Solver => {
                self.note("the game could not sort the values of the measures into a few cases");
                self.help(
                    "try smaller numbers, and conditions that do not compare a measure of the \
                     system with one of the environment",
                );
            }
            _ => self.advise(why),
        }
    }
}
