//! Advises a running system, second by second. `docs/monitor.md` says what it promises, and how.

mod advice;
mod cures;
mod duties;
mod fewest;
mod game;
mod lookahead;
mod part;
mod refusal;
mod search;
mod second;

use std::time::Duration;

use itertools::Itertools;

use super::automaton::Work;
use super::engine::{Engine, with_engine};
use super::question::Scope;
use super::relevance::{Question, Relevance};
use super::settings::{Allowance, Control, Settings};
use crate::sleec::monitor::live::{Broken, Follower, Manner, Track, Tracks};
use crate::sleec::monitor::log::{self, Line, LineReader};
use crate::sleec::monitor::{Decimal, Values};
use crate::sleec::spec::{EventId, MeasureId, Moment, RelationId, RuleId, Spec};
use crate::sleec::trace::Time;
pub(crate) use duties::Duty;
use lookahead::Lookahead;
pub(crate) use refusal::{Refusal, RefusalKind};
use search::{Search, Terms};
pub(crate) use second::Act;
use second::Second;

pub(crate) struct Advisor<'a> {
    lookahead: Lookahead<'a>,
    reader: LineReader<'a>,
    stand_ins: &'a Values,
    pub tracks: Tracks<'a>,
}

/// The answer to a line, for each run for which it counts, with the key of that run.
pub(crate) struct Answer {
    pub line: Line,
    pub content: Content,
}

pub(crate) enum Content {
    Advice(Vec<(Option<String>, Advice)>),
    /// Only the runs in which the events are refused.
    Refusals(Vec<(Option<String>, Refusal)>),
}

pub(crate) struct Advice {
    /// `None` if the run is safe.
    pub danger: Option<Danger>,
    pub acts: Vec<Act>,
    pub next: Option<Time>,
    pub duties: Vec<Duty>,
    pub broken: Vec<Broken>,
    /// The relations that this second contradicts, whatever the system does.
    pub contradicted: Vec<RelationId>,
    /// A measure with no value yet, and the rule that will read it if the advice is followed.
    pub lack: Option<(RuleId, MeasureId)>,
    /// The measures that the line changed after an event of this second had read them.
    pub changed: Vec<MeasureId>,
}

/// Why a run is not safe.
pub(crate) enum Danger {
    Broken,
    Unrealizable,
    /// Whether the rules are realizable is not known.
    Undecided,
    Lost(Refusal),
}

/// Solves the game, and then works with an advisor whose runs have not begun.
pub(crate) fn with_advisor<T>(
    spec: &Spec,
    (settings, allowance, log): (&Settings, Allowance, &log::Settings),
    control: Control,
    work: impl FnOnce(&mut Advisor) -> T,
) -> T {
    let stand_ins = &with_engine(spec, settings, control, stand_ins);
    // Only the limit on work counts, so that no answer depends on the machine or on the time of day.
    let timeless = Settings { timeout: Duration::MAX, ..*settings };
    with_engine(spec, &timeless, control, |engine| {
        let (follower, relevance) =
            (Follower::new(spec), Relevance::new(engine, Question::Monitor));
        let limit = Work::new(0, engine.budget());
        work(&mut Advisor {
            lookahead: Lookahead::new(engine, &follower, &relevance, (&limit, allowance)),
            reader: LineReader::new(spec, log),
            stand_ins,
            tracks: Tracks::new(&follower, stand_ins, log.per.clone()),
        })
    })
}

/// Values for the measures that no line has given yet. They fit the relations, and fire no rule.
fn stand_ins(engine: &Engine) -> Values {
    let spec = engine.spec;
    let rising = spec.rules.iter().filter_map(|it| it.trigger.rising());
    let calm = rising.filter(|it| !it.reads_the_past()).map(|it| (it, false)).collect_vec();
    let is_needed = !calm.is_empty() || !spec.relations.is_empty();
    let moments = [Moment { event: None, conditions: calm }, Moment::default()];
    let reach = |it| engine.reach(it, Scope::Rules(&[])).ok().flatten();
    let state = moments.iter().filter(|_| is_needed).find_map(reach).unwrap_or_default();
    let measures = (0..spec.measures.len()).map(MeasureId::new);
    measures.map(|it| Some(Decimal::of(&spec[it].kind, state.value(it)))).collect()
}

impl<'a> Advisor<'a> {
    pub fn spec(&self) -> &'a Spec {
        self.lookahead.follower.spec
    }

    /// What a measure is taken to be until a line gives it.
    #[cfg(feature = "workbench")]
    pub fn stand_in(&self, measure: MeasureId) -> i64 {
        self.stand_ins[measure.index()].unwrap_or_default().in_a_state(&self.spec()[measure].kind)
    }

    /// The error says what is wrong with the line, which then changes nothing.
    pub fn answer(&mut self, bytes: &[u8]) -> Result<Answer, String> {
        let line = self.reader.read(bytes)?;
        let mut tracks = self.tracks.reached_by(&line)?;
        let for_key = |key: &Option<String>, why| match key.as_ref().filter(|_| line.key.is_none())
        {
            Some(key) => format!("for `{key}`: {why}"),
            None => why,
        };
        if line.is_question {
            let mut refusals = Vec::new();
            for (key, track) in &tracks {
                let refusal = self.refusal(track, &line).map_err(|why| for_key(key, why))?;
                refusals.extend(refusal.map(|it| (key.clone(), it)));
            }
            return Ok(Answer { line, content: Content::Refusals(refusals) });
        }
        let mut all = Vec::new();
        for (key, track) in &mut tracks {
            all.push((key.clone(), self.advice(track, &line).map_err(|why| for_key(key, why))?));
        }
        self.tracks.record(tracks, line.time);
        Ok(Answer { line, content: Content::Advice(all) })
    }

    fn second(&mut self, track: &Track<'a>) -> Second<'a> {
        self.lookahead.renew();
        let measures = (0..self.stand_ins.len()).map(MeasureId::new);
        let unset = measures.filter(|&it| !track.has_value(it));
        Second {
            past: track.past.clone(),
            state: track.present(),
            values: track.values(self.stand_ins),
            unset: unset.filter(|&it| !self.lookahead.cures.sides.system_sets(it)).collect(),
        }
    }

    /// Why a run cannot be safe, whatever happens in its present second.
    fn standing_danger(&self, track: &Track) -> Option<Danger> {
        match self.lookahead.is_realizable {
            _ if !track.broken.is_empty() => Some(Danger::Broken),
            Ok(true) => None,
            Ok(false) => Some(Danger::Unrealizable),
            Err(_) => Some(Danger::Undecided),
        }
    }

    fn refusal(&mut self, track: &Track<'a>, line: &Line) -> Result<Option<Refusal>, String> {
        // Asking for events takes the same measures as telling of them.
        let (follower, mut told) = (self.lookahead.follower, track.clone());
        told.add(line, follower);
        told.so_far(follower, self.stand_ins)?;
        let (second, looks_ahead) = (self.second(track), self.standing_danger(track).is_none());
        let asked = line.events.iter().filter(|&&it| !second.state.has(it));
        let asked = asked.copied().map(Act::Do).sorted().dedup().collect_vec();
        Ok(Search::new(&mut self.lookahead, &second).refusal(&asked, looks_ahead))
    }

    fn advice(&mut self, track: &mut Track<'a>, line: &Line) -> Result<Advice, String> {
        let follower = self.lookahead.follower;
        let changed = track.add(line, follower);
        let (run, so_far) = track.so_far(follower, self.stand_ins)?;
        let (second, standing) = (self.second(track), self.standing_danger(track));
        let mut search = Search::new(&mut self.lookahead, &second);
        let mut plan = search.advise(standing.is_none());
        let (next, judged) = (search.next(&plan), search.trial(&plan.acts));
        let outcome = &judged.trial.outcome;
        // A breach in this second counts only if the advice cannot undo it.
        let lasting = so_far.breaches.iter().filter(|it| outcome.breaches.contains(it));
        let mut broken = track.broken.clone();
        broken.extend(lasting.map(|&breach| (breach.rule, Broken { breach, time: line.time })));
        let danger = match plan.failure.take() {
            _ if !broken.is_empty() => Some(Danger::Broken),
            Some(failure) => {
                let terms = Terms { looks_ahead: true, ..search.legal_terms() };
                Some(Danger::Lost(search.explain(&[], terms, failure)))
            }
            None => standing,
        };
        let known = self.known_values(track, &judged.trial.values, &plan.acts);
        let on_known_values = known.map(|values| {
            follower.read(&mut second.past.clone(), &judged.trial.state, &values, Manner::Closed)
        });
        let outcome = on_known_values.as_ref().unwrap_or(outcome);
        Ok(Advice {
            danger,
            acts: plan.acts,
            next,
            duties: duties::in_force(follower.spec, &run, &so_far, line.time),
            broken: broken.into_values().collect(),
            contradicted: outcome.contradicted.clone(),
            lack: outcome.lack,
            changed,
        })
    }

    /// The values without their stand-ins, if there are any.
    fn known_values(&self, track: &Track, values: &Values, acts: &[Act]) -> Option<Values> {
        let is_known = |measure| {
            track.has_value(measure)
                || acts.iter().any(|it| matches!(it, Act::Set(own, _) if *own == measure))
        };
        let known = values
            .iter()
            .zip(0..)
            .map(|(it, place)| it.filter(|_| is_known(MeasureId::new(place))));
        Some(known.collect_vec()).filter(|it| it.contains(&None))
    }
}

impl Advice {
    pub fn events(&self) -> impl Iterator<Item = EventId> {
        self.acts.iter().filter_map(|it| if let Act::Do(event) = it { Some(*event) } else { None })
    }
}
