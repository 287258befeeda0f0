//! Conflicts and realizability against the oracle that visits every state.

use itertools::Itertools;

use crate::conflicts::check_sets;
use crate::harness::{Fault, Tally, ensure, for_specs};
use crate::oracle::ast::{Item, Side, Spec, is_subset, without};
use crate::oracle::eval::{Goal, unbroken};
use crate::oracle::machine::TooLarge;
use crate::oracle::print::{self, Style};
use crate::oracle::situations::{Conflicts, Situations};
use crate::oracle::{enumerate, game, generate};
use crate::product::{Checked, Claim, Conflict, Findings, Realizability, Verdict};

#[test]
fn conflicts_and_cores_are_those_of_the_oracle() {
    assert_decided(&for_specs(400, generate::brief, compare), [2, 2]);
}

#[test]
fn they_are_also_with_additions() {
    // The generator often meets what `docs/automaton.md` lists as left undecided.
    assert_decided(&for_specs(150, generate::brief_with_additions, compare), [10, 7]);
}

/// Longer deadlines take other paths in the product. The oracle can follow for three rules.
#[test]
fn they_are_also_with_durations_five_times_as_long() {
    let longer = |seed| {
        let mut spec = generate::brief(seed).stretched(5);
        spec.rules.truncate(3);
        spec
    };
    assert_decided(&for_specs(100, longer, compare), [2, 2]);
}

/// The oracle has two readings of a rule: of a whole trace, and second by second.
#[test]
fn the_oracle_agrees_with_brute_force() {
    agrees_with_brute_force(generate::brief);
}

#[test]
fn the_oracle_agrees_with_brute_force_on_additions() {
    agrees_with_brute_force(generate::brief_with_additions);
}

fn agrees_with_brute_force(generator: fn(u64) -> Spec) {
    let tally = for_specs(50, generator, |spec, _, tally| {
        let Ok(found) = Situations::new(spec, spec.reliable()).and_then(|mut it| it.conflicts())
        else {
            return Ok(());
        };
        for (rules, situation) in &found.situational {
            tally.count("conflicts");
            let shown = print::trace(spec, situation);
            ensure!(unbroken(spec, &spec.all_rules(), situation), "{shown} is not a situation");
            let trace = enumerate::continuation(spec, rules, situation, spec.reliable());
            ensure!(trace.is_none(), "rules {rules:?} in {shown} continue as {trace:?}");
        }
        for &rule in &found.vacuous {
            tally.count("vacuous rules");
            let trace = enumerate::reach(spec, Goal::Fire(rule));
            ensure!(trace.is_none(), "rule {rule} fires in {trace:?}");
        }
        Ok(())
    });
    tally.assert_seen("conflicts");
    tally.assert_seen("vacuous rules");
}

fn assert_decided(tally: &Tally, [verdicts, games]: [usize; 2]) {
    tally.assert_under(
        "situational verdicts that are not complete",
        verdicts,
        "situational verdicts",
    );
    tally.assert_under("realizability unknown", games, "games");
    tally.assert_under("conflicts not marked", 2, "conflicts");
    tally.assert_under("too large for the oracle", 15, "cases");
    for what in ["cores", "forced conflicts", "avoidable conflicts"] {
        tally.assert_seen(what);
    }
}

/// Why a comparison stopped.
enum Stop {
    Fault(Fault),
    TooLarge,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Stop::Fault(fault)
    }
}

impl From<TooLarge> for Stop {
    fn from(_: TooLarge) -> Self {
        Stop::TooLarge
    }
}

fn compare(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let findings = Checked::for_conflicts(spec, style)?.findings;
    count_undecided(&findings, tally);
    check_sets(&findings)?;
    match compare_games(spec, &findings, tally).and_then(|()| compare_conflicts(spec, &findings)) {
        Err(Stop::Fault(fault)) => return Err(fault),
        outcome => tally.count_if("too large for the oracle", outcome.is_err()),
    }
    Ok(())
}

fn count_undecided(findings: &Findings, tally: &mut Tally) {
    for rule in 0..findings.situational.len() {
        let part = "situational verdicts that are not complete";
        tally.count_share(
            &findings.text,
            part,
            "situational verdicts",
            findings.is_cut_short(rule),
        );
    }
    let is_unknown = findings.realizability.verdict == Verdict::Unknown;
    tally.count_share(&findings.text, "realizability unknown", "games", is_unknown);
    for conflict in &findings.conflicts {
        tally.count("conflicts");
        tally.count(match conflict.forced {
            Some(true) => "forced conflicts",
            Some(false) => "avoidable conflicts",
            None => "conflicts not marked",
        });
    }
}

fn compare_games(spec: &Spec, findings: &Findings, tally: &mut Tally) -> Result<(), Stop> {
    let Realizability { verdict, sides, cores, more_cores } = &findings.realizability;
    let system = game::system_events(spec);
    let side = |event| (event, if system.has(event) { Side::System } else { Side::Environment });
    let owners = (0..spec.events).map(side).collect_vec();
    ensure!(*sides == owners, "the events are said to be {sides:?}, but are {owners:?}");

    let right = game::cores(spec)?;
    let is_right = match verdict {
        Verdict::Ok => right.is_empty() && cores.is_empty(),
        Verdict::Unknown => cores.is_empty(),
        Verdict::Issue => {
            !right.is_empty()
                && cores.iter().all_unique()
                && cores.iter().all(|core| right.contains(core))
                && (*more_cores || cores.len() == right.len())
        }
    };
    ensure!(is_right, "the cores are {right:?}, but it says {:?}", findings.realizability);
    cores.iter().for_each(|_| tally.count("cores"));
    tally.count_if("lists of cores that are not complete", cores.len() < right.len());
    for Conflict { rules, forced, .. } in &findings.conflicts {
        let is_forced = right.iter().any(|core| is_subset(rules, core));
        ensure!(
            forced.is_none_or(|it| it == is_forced),
            "the cores are {right:?}, but {rules:?} has forced: {forced:?}"
        );
    }
    Ok(())
}

fn compare_conflicts(spec: &Spec, findings: &Findings) -> Result<(), Stop> {
    let mut situations = Situations::new(spec, spec.reliable())?;
    for conflict in &findings.conflicts {
        check_conflict(spec, &mut situations, conflict)?;
    }
    let Conflicts { vacuous, situational } = situations.conflicts()?;
    for (goal, claim) in &findings.claims {
        if let Goal::Fire(rule) = goal {
            let is_right = match claim {
                Claim::Reached(_) => !vacuous.contains(rule),
                Claim::Unreachable { .. } => vacuous.contains(rule),
                Claim::Needed | Claim::Unknown => true,
            };
            ensure!(is_right, "the vacuous rules are {vacuous:?}, but {goal:?} is {claim:?}");
        }
    }
    let is_cut_short = (0..spec.rules.len()).any(|rule| findings.is_cut_short(rule));
    for (rules, situation) in situational {
        ensure!(
            findings.conflicts.iter().any(|it| is_subset(&it.rules, &rules))
                || rules.iter().any(|rule| vacuous.contains(rule))
                || (is_cut_short && !rules.iter().any(|rule| findings.exhaustive.contains(rule))),
            "rules {rules:?} conflict in {}, but {:?} are reported",
            print::trace(spec, &situation),
            findings.conflicts.iter().map(|it| &it.rules).collect_vec(),
        );
    }
    Ok(())
}

fn check_conflict(
    spec: &Spec,
    situations: &mut Situations,
    conflict: &Conflict,
) -> Result<(), Stop> {
    let Conflict { rules, relations, situation, .. } = conflict;
    let it = format!("the conflict of rules {rules:?} in {}", print::trace(spec, situation));
    ensure!(unbroken(spec, &spec.all_rules(), situation), "{it}: that is not a situation");
    ensure!(
        spec.only_fires(rules, situation),
        "{it}: the last state has an event that fires none of the rules"
    );
    ensure!(!situations.can_continue(rules, situation)?, "{it}: a continuation obeys them");
    for &rule in rules {
        let is_needed = situations.can_continue(&without(rules, rule), situation)?;
        ensure!(is_needed, "{it}: rule {rule} is not needed");
    }
    // Without the invariant that bounds a measured duration, there is no end to the states.
    let named = spec.cut_to(rules.iter().copied().map(Item::Rule).chain(relations.clone()));
    if let Ok(mut situations) = Situations::new(&named, spec.reliable()) {
        let continues = situations.can_continue(&named.all_rules(), situation)?;
        ensure!(!continues, "{it}: the relations {relations:?} are not enough");
    }
    Ok(())
}
