//! The monitor's answers against the oracle's own solution of the game.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use wfcheck::{Guidance, Monitor, MonitorReply, Options, Permission, Specification};

use crate::harness::{Fault, Tally, ensure, for_specs};
use crate::oracle::ast::{Limit, Spec};
use crate::oracle::machine::{Machine, Node};
use crate::oracle::print::{self, Printed, Style};
use crate::oracle::step::Second;
use crate::oracle::trace::{Events, State};
use crate::oracle::{game, generate};
use crate::product;

/// No demand without a deadline may wait this long for a system that does just as it is told.
const LONG_WAIT: usize = 30;

#[test]
fn the_monitor_allows_exactly_what_is_safe() {
    let tally = for_specs(150, generate::brief, follow_runs);
    for seen in ["refusals that look ahead", "safe runs lost", "advice to act"] {
        tally.assert_seen(seen);
    }
}

#[test]
fn the_monitor_allows_exactly_what_is_safe_with_additions() {
    let tally = for_specs(100, generate::brief_with_additions, follow_runs);
    tally.assert_seen("refusals that look ahead");
}

/// Timers of over three seconds are not counted one by one, but put into cells.
#[test]
fn the_monitor_allows_exactly_what_is_safe_with_longer_deadlines() {
    let tally = for_specs(40, |seed| generate::brief(seed).stretched(3), follow_runs);
    tally.assert_seen("refusals that look ahead");
}

#[test]
fn the_monitor_meets_demands_with_no_deadline() {
    let patient = |seed| {
        let (mut spec, mut random) = (generate::brief(seed), fastrand::Rng::with_seed(seed));
        for rule in &mut spec.rules {
            rule.for_each_simple(&mut |it| {
                if !it.forbidden && random.bool() {
                    it.limit = Limit::Eventually;
                }
            });
        }
        spec
    };
    for_specs(100, patient, follow_runs).assert_seen("demands that waited");
}

#[derive(Clone, Copy, PartialEq)]
enum Conduct {
    /// It does just `do_now`.
    Obedient,
    /// It also does what `may` allows.
    Curious,
    /// It does what it likes.
    Reckless,
}

struct Run<'a> {
    spec: &'a Spec,
    printed: Printed,
    monitor: Monitor,
    machine: Machine<'a>,
    safe: FxHashSet<Node>,
    is_realizable: bool,
    system: Events,
    random: fastrand::Rng,
    /// Where the seconds before the present one have led.
    node: Node,
    lines: Vec<String>,
}

/// A run ends early once the monitor says that it cannot tell, or the oracle cannot follow.
enum End {
    Early,
    Wrong(Fault),
}

impl From<Fault> for End {
    fn from(fault: Fault) -> Self {
        End::Wrong(fault)
    }
}

fn follow_runs(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let (mut machine, start) = (Machine::new(spec), Node::start(&spec.all_rules()));
    let (Ok(safe), Ok(picks)) =
        (game::safe_nodes(&mut machine, &spec.all_rules()), game::answers(spec))
    else {
        tally.count("too large");
        return Ok(());
    };
    let printed = print::spec(spec, style);
    let rules = Specification::parse(&printed.text).map_err(|it| it.to_string())?;
    let monitor = rules.monitor(&Options::default()).map_err(|it| it.to_string())?;
    let (fresh, random) = (monitor.save(), fastrand::Rng::with_seed(printed.text.len() as u64));
    let (system, is_realizable) = (game::system_events(spec), safe.contains(&start));
    let (node, lines) = (start, Vec::new());
    let mut run =
        Run { spec, printed, monitor, machine, safe, is_realizable, system, random, node, lines };
    tally.count_if("realizable", is_realizable);
    use Conduct::*;
    for (conduct, seconds) in [(Obedient, 50), (Curious, 20), (Reckless, 6), (Reckless, 6)] {
        run.monitor.restore(fresh.as_bytes()).map_err(|it| it.to_string())?;
        (run.node, run.lines) = (start, Vec::new());
        if let Err(End::Wrong(fault)) = run.play(&picks, conduct, seconds, tally) {
            return Err(format!("{fault}, after\n{}", run.lines.join("\n")));
        }
    }
    Ok(())
}

impl Run<'_> {
    fn play(
        &mut self,
        picks: &[Vec<State>],
        conduct: Conduct,
        seconds: i64,
        tally: &mut Tally,
    ) -> Result<(), End> {
        let (mut last, mut next, mut waits) = (None::<State>, None, FxHashMap::default());
        let pace = self.random.u8(1..8);
        for time in 0..seconds {
            let idle = last.map(|it| State { time, events: Events::NONE, ..it });
            let answers_to = |it: &State| {
                let picked = game::pick(self.spec, self.system, it);
                picks.iter().find(|it| game::pick(self.spec, self.system, &it[0]) == picked)
            };
            let quiet = idle.as_ref().and_then(answers_to);
            let quiet = quiet.filter(|it| self.random.u8(0..8) >= pace && self.any_is_legal(it));
            let legal = picks.iter().filter(|it| self.any_is_legal(it)).collect_vec();
            let answers = quiet.or_else(|| self.random.choice(legal)).ok_or(End::Early)?;
            let state = match idle.filter(|_| quiet.is_some() && next != Some(time)) {
                Some(idle) => {
                    let could_be_safe = answers.iter().any(|it| self.is_safe(it));
                    ensure!(
                        !(self.is_realizable && could_be_safe)
                            || self.is_safe(&idle)
                            || !self.safe.contains(&self.node),
                        "there is something to do at {time}, but `next` is {next:?}"
                    );
                    idle
                }
                None => {
                    let mut state =
                        State { time, events: answers[0].events - self.system, ..answers[0] };
                    for &measure in &self.spec.system_measures {
                        state.measures[measure] = last.unwrap_or(state).measures[measure];
                    }
                    let is_awaited = quiet.is_some();
                    (state, next) = self.second(state, answers, (conduct, is_awaited), tally)?;
                    state
                }
            };
            self.node = self.after(&state).ok_or(End::Early)?;
            last = Some(state);
            let waiting = self.machine.waits(self.node).filter(|it| !it.1.is_barred);
            let waiting = waiting.map(|(rule, it)| (rule, it.demands));
            waits = waiting.map(|it| (it.clone(), 1 + waits.get(&it).unwrap_or(&0))).collect();
            let longest = waits.values().copied().max().unwrap_or(0);
            tally.count_if("demands that waited", self.is_realizable && longest == 2);
            ensure!(
                longest < LONG_WAIT || conduct != Conduct::Obedient || !self.is_realizable,
                "a demand with no deadline is never met"
            );
        }
        Ok(())
    }

    /// Tells the environment's part of a second, and lets the system act. Gives the state, and `next`.
    fn second(
        &mut self,
        mut state: State,
        answers: &[State],
        (conduct, is_awaited): (Conduct, bool),
        tally: &mut Tally,
    ) -> Result<(State, Option<i64>), End> {
        let mut guidance = self.tell(&state)?;
        let is_idle = guidance.do_now.is_empty() && guidance.set.is_empty();
        ensure!(!(is_awaited && is_idle && guidance.safe), "there is nothing to do at `next`");
        for is_last in [false, true] {
            self.check_guidance(&state, &guidance, answers, tally)?;
            if conduct == Conduct::Obedient {
                break;
            }
            let allowed = self.check_permissions(&state, guidance.safe, answers, tally)?;
            let more = match conduct {
                Conduct::Reckless => self.random.choice(answers).map(|it| it.events),
                _ => self.random.choice(allowed),
            };
            if let Some(more) = more.filter(|_| !is_last) {
                let was_safe = guidance.safe;
                state.events = state.events | more;
                guidance = self.tell(&state)?;
                tally.count_if("safe runs lost", was_safe && !guidance.safe);
            }
        }
        if self.random.bool() {
            let saved = self.monitor.save();
            self.monitor.restore(saved.as_bytes()).map_err(|it| it.to_string())?;
            ensure!(self.monitor.save() == saved, "the state changes when it is restored");
        }
        let done = self.following(&state, &guidance)?;
        let after = self.tell(&done)?;
        let is_done = after.do_now.is_empty() && after.set.is_empty();
        ensure!(is_done || !guidance.safe, "it asks for more once `do_now` is done");
        ensure!(after.next == guidance.next || !guidance.safe, "`next` changes once that is done");
        Ok((done, after.next))
    }

    fn check_guidance(
        &mut self,
        state: &State,
        guidance: &Guidance,
        answers: &[State],
        tally: &mut Tally,
    ) -> Result<(), End> {
        let is_unsure =
            |it: &String| it.contains("not decided") || it.contains("could not be shown");
        let is_unsure = guidance.message.as_ref().is_some_and(is_unsure);
        tally.count("answers");
        tally.count_if("answers that cannot tell", is_unsure);
        let open = answers.iter().filter(|it| it.events.includes(state.events)).collect_vec();
        if is_unsure || !open.iter().any(|it| self.is_legal(it)) {
            return Err(End::Early);
        }
        let is_safe = self.is_realizable && open.iter().any(|it| self.is_safe(it));
        ensure!(guidance.safe == is_safe, "`safe` should be {is_safe}");
        let done = self.following(state, guidance)?;
        if !is_safe {
            let can_obey = open.iter().any(|it| self.after(it).is_some());
            ensure!(
                !can_obey || self.after(&done).is_some(),
                "the advice breaks a rule needlessly"
            );
            return Ok(());
        }
        ensure!(self.is_safe(&done), "the advice is not safe");
        tally.count_if(
            "advice to act",
            (done.events, done.measures) != (state.events, state.measures),
        );
        for fewer in Events::subsets(self.spec.events) {
            if fewer.includes(state.events) && done.events.includes(fewer) && fewer != done.events {
                let lazy = State { events: fewer, ..done };
                let waits =
                    self.after(&lazy).is_some_and(|it| self.machine.waits(it).next().is_some());
                ensure!(waits || !self.is_safe(&lazy), "the advice has an event to spare");
            }
        }
        Ok(())
    }

    /// Asks about every set of the system's events, and gives those that are allowed.
    fn check_permissions(
        &mut self,
        state: &State,
        is_safe: bool,
        answers: &[State],
        tally: &mut Tally,
    ) -> Result<Vec<Events>, End> {
        let (mut allowed, system) = (Vec::new(), self.system);
        for asked in Events::subsets(self.spec.events).filter(|&it| system.includes(it)) {
            let with = |events| answers.iter().filter(move |it| it.events.includes(events));
            let breaks_nothing = with(state.events | asked).any(|it| self.after(it).is_some());
            if !is_safe && !with(state.events).any(|it| self.after(it).is_some()) {
                break;
            }
            let right = match is_safe {
                true => with(state.events | asked).any(|it| self.is_safe(it)),
                false => breaks_nothing,
            };
            let permission = self.ask(&State { events: asked, ..*state })?;
            let is_unsure = permission.message.contains("could not be shown");
            tally.count("questions");
            tally.count_if("questions that it cannot tell", is_unsure);
            tally.count_if("refusals that look ahead", breaks_nothing && !right);
            ensure!(permission.allowed == right || is_unsure, "`allowed` should be {right}");
            let has_reason = !permission.because.is_empty() || !permission.relations.is_empty();
            ensure!(has_reason != permission.allowed || is_unsure, "the reason is wrong");
            allowed.extend(permission.allowed.then_some(asked));
        }
        Ok(allowed)
    }

    /// The state once the advice has been followed.
    fn following(&self, state: &State, guidance: &Guidance) -> Result<State, Fault> {
        let mut named = product::state(self.spec, state);
        named.events.extend(guidance.do_now.iter().cloned());
        named.events.sort();
        named.measures.extend(guidance.set.clone());
        let done = product::trace(self.spec, &self.printed, &json!([named]))?[0];
        let [before, after] = [state, &done].map(|it| game::pick(self.spec, self.system, it));
        ensure!(before == after, "the advice is not all the system's to follow");
        Ok(done)
    }

    fn send(&mut self, line: String) -> MonitorReply {
        let reply = self.monitor.answer(&line);
        if line.contains("may") {
            self.lines.retain(|it| !it.contains(r#""may""#));
        }
        self.lines.push(format!("{line}\n  {}", reply.to_json().trim_end()));
        reply
    }

    fn tell(&mut self, state: &State) -> Result<Guidance, Fault> {
        match self.send(json!(product::state(self.spec, state)).to_string()) {
            MonitorReply::Guidance(guidance) => Ok(guidance),
            _ => Err("the line is refused".to_owned()),
        }
    }

    fn ask(&mut self, state: &State) -> Result<Permission, Fault> {
        let events = product::state(self.spec, state).events;
        match self.send(json!({"time": state.time, "may": events}).to_string()) {
            MonitorReply::Permission(permission) => Ok(permission),
            _ => Err("the question is refused".to_owned()),
        }
    }

    fn after(&mut self, state: &State) -> Option<Node> {
        let step = self.machine.prepare(Second::of(State { time: 0, ..*state }));
        self.machine.step(self.node, &step)
    }

    fn is_safe(&mut self, state: &State) -> bool {
        self.after(state).is_some_and(|it| self.safe.contains(&it))
    }

    fn is_legal(&mut self, state: &State) -> bool {
        let step = self.machine.prepare(Second::of(State { time: 0, ..*state }));
        self.machine.allows(self.node, &step)
    }

    fn any_is_legal(&mut self, states: &[State]) -> bool {
        states.iter().any(|it| self.is_legal(it))
    }
}
