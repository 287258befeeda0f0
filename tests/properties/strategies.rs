//! The environment's strategy for a core beats an eager, a lazy and a random system.

use wfcheck::{ItemRef, Specification};

use crate::harness::{Fault, Tally, ensure, for_specs};
use crate::oracle::ast::Spec;
use crate::oracle::eval::Reading;
use crate::oracle::player::{Habit, Player};
use crate::oracle::print::{self, Printed, Style};
use crate::oracle::trace::{Events, State};
use crate::oracle::{game, generate};
use crate::product::{self, Checked, Verdict};

/// A demand with no deadline counts as never met once it has waited this many seconds, times the
/// factor by which the durations are stretched. The longest chain of fallbacks takes 12.
const LONG_WAIT: usize = 15;
/// A run may last this many long waits.
const MOST_WAITS: usize = 10;

#[test]
fn every_strategy_wins() {
    let tally = for_specs(200, generate::brief, play_every_core::<1>);
    tally.assert_seen("runs that break a rule");
    tally.assert_seen("runs in which a demand waits");
}

#[test]
fn every_strategy_wins_with_additions() {
    let tally = for_specs(100, generate::brief_with_additions, play_every_core::<1>);
    tally.assert_seen("runs that break a rule");
    tally.assert_seen("runs in which a demand waits");
}

#[test]
fn strategies_win_with_durations_a_thousand_times_as_long() {
    let tally =
        for_specs(50, |seed| generate::brief(seed).stretched(1000), play_every_core::<1000>);
    tally.assert_seen("runs that break a rule");
    tally.assert_under("realizability unknown", 5, "cases");
}

fn play_every_core<const FACTOR: usize>(
    spec: &Spec,
    style: Style,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let Checked { printed, parsed, report, findings } = Checked::for_conflicts(spec, style)?;
    let found = findings.realizability;
    tally.count_if("realizability unknown", found.verdict == Verdict::Unknown);
    let named = report.realizability.iter().flat_map(|it| &it.cores);
    for (rules, core) in found.cores.iter().zip(named) {
        let game = Match { spec, printed: &printed, parsed: &parsed, rules, core: &core.rules };
        for habit in [Habit::Eager, Habit::Lazy, Habit::Random] {
            let ending = game.play(habit, FACTOR * LONG_WAIT);
            tally.count(ending.map_err(|it| format!("core {rules:?}, {habit:?} system: {it}"))?);
        }
    }
    Ok(())
}

struct Match<'a> {
    spec: &'a Spec,
    printed: &'a Printed,
    parsed: &'a Specification,
    /// The core, as the oracle and the product name it.
    rules: &'a [usize],
    core: &'a [ItemRef],
}

impl Match<'_> {
    /// Plays one run, and says how the system lost it.
    fn play(&self, habit: Habit, long_wait: usize) -> Result<&'static str, Fault> {
        let part = self.spec.around(self.rules);
        let system = game::system_events(self.spec);
        let mut player = Player::new(&part, system, habit).map_err(|it| format!("{it:?}"))?;
        let mut fault = None;
        let run = self.parsed.play_against(self.core, &mut |pick| {
            if player.longest_wait() >= long_wait {
                return None;
            }
            let answer = self.answer(&mut player, system, &pick, long_wait);
            answer.map_err(|it| fault = Some(it)).ok()
        });
        let shown = || print::trace(&part, &player.run[..player.run.len().min(60)]);
        if let Some(fault) = fault {
            return Err(format!(
                "{fault}, after {} seconds that start {}",
                player.run.len(),
                shown()
            ));
        }
        if player.longest_wait() >= long_wait {
            return Ok("runs in which a demand waits");
        }
        let mut run = run.ok_or("there is no strategy")?;
        ensure!(run.len() == player.run.len(), "the run is not the one played: {run:?}");

        // With one more state, the demands that were due in the last second are overdue.
        let mut trace = player.run.clone();
        let last = *trace.last().ok_or("the run is empty")?;
        trace.push(State { time: last.time + 1, events: Events::NONE, ..last });
        run.push(product::state(self.spec, &trace[trace.len() - 1]));
        let is_broken = |&rule: &usize| Reading::open(self.spec, &trace).breaks(rule);
        ensure!(player.has_broken_a_rule(), "no rule is broken by {}", shown());
        ensure!(self.rules.iter().any(is_broken), "the evaluator accepts {}", shown());
        let broken = self.parsed.replay_situation(&run).map_err(|it| it.to_string())?.broken;
        ensure!(broken.iter().any(|it| self.core.contains(it)), "replay accepts {}", shown());
        Ok("runs that break a rule")
    }

    fn answer(
        &self,
        player: &mut Player,
        system: Events,
        pick: &wfcheck::State,
        long_wait: usize,
    ) -> Result<wfcheck::State, Fault> {
        ensure!(!player.has_broken_a_rule(), "the run goes on though a rule is broken");
        ensure!(player.run.len() < MOST_WAITS * long_wait, "the system has not lost");
        let picked = product::trace(self.spec, self.printed, &serde_json::json!([pick]))?[0];
        ensure!(picked.time == player.run.len() as i64, "{pick:?} is not the next second");
        ensure!(picked.events & system == Events::NONE, "{pick:?} has an event of the system");
        let state =
            player.answer(&picked).ok_or_else(|| format!("the relations rule out {pick:?}"))?;
        Ok(product::state(self.spec, &state))
    }
}
