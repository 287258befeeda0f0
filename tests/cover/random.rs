//! Suites for random rules of the whole language, set against random logs.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;
use wfcheck::{Options, Outcome, Render, Specification, TestCase};

use crate::common::setting;
use crate::verified;

const EVENTS: [&str; 5] = ["A", "B", "C", "D", "E"];

fn pick(random: &mut Rng, words: &[&str]) -> String {
    words[random.usize(..words.len())].to_owned()
}

fn condition(random: &mut Rng, depth: u32) -> String {
    let atoms = ["p", "q", "p", "n > 1", "n = 2", "on", "A happened in the last 2 seconds"];
    match random.u32(..4 * depth + 1) {
        1 | 5 => format!("(not {})", condition(random, depth - 1)),
        2 | 6 | 7 => {
            let joint = pick(random, &["and", "or", "and", "or", "="]);
            format!("({} {joint} {})", condition(random, depth - 1), condition(random, depth - 1))
        }
        _ => format!("({})", pick(random, &atoms)),
    }
}

fn response(random: &mut Rng, depth: u32) -> String {
    let limits = ["", "within 2 seconds", "within 3 seconds", "within [2 seconds, 3 seconds]"];
    let rare = [
        "eventually",
        "within n seconds",
        "within 3 seconds until E",
        "until E",
        "every 2 seconds",
    ];
    let limit = if random.u32(..4) == 0 { pick(random, &rare) } else { pick(random, &limits) };
    let sign = if limit.starts_with("every") || random.u32(..3) > 0 { "" } else { "not " };
    let duty = format!("{sign}{} {limit}", pick(random, &EVENTS[2..]));
    match random.u32(..3 * depth + 1) {
        1 => format!("{duty} otherwise {{{}}}", response(random, depth - 1)),
        2 => format!("{duty} else {{{}}}", response(random, depth - 1)),
        3 => format!(
            "{duty} unless {} then {{{}}}",
            condition(random, 1),
            response(random, depth - 1)
        ),
        4 => format!("{duty} unless {}", condition(random, 1)),
        _ => duty,
    }
}

fn rules(random: &mut Rng) -> String {
    let rule = |random: &mut Rng| match random.u32(..8) {
        0 => format!("never {} when {}", pick(random, &EVENTS[2..]), condition(random, 1)),
        1 => format!("when n > 1 becomes true then {}", response(random, 1)),
        2..5 => format!("when {} then {}", pick(random, &EVENTS[..2]), response(random, 2)),
        _ => format!("when A and {} then {}", condition(random, 2), response(random, 1)),
    };
    let all = (1..=3).map(|it| format!("R{it} {}", rule(random))).join("\n");
    let priority =
        ["", "R1 overrides R3", "if overridden then B within 2 seconds\nR1, R2 overrides R3"];
    let relation = ["", "", "relation_start mutualExclusive C D forbid A {q} relation_end"];
    format!(
        "def_start event A event B event C event D event E state on: from B until E
         measure p: boolean measure q: boolean measure n: numeric def_end
         rule_start\n{all}\n{}\nrule_end {}",
        pick(random, &priority),
        pick(random, &relation),
    )
}

/// A complete log that has a state in each second, and that keeps the relations.
fn log(random: &mut Rng) -> String {
    let states = (0..10).map(|time| {
        let chance = |it: &&str| random.u32(..4) == 0 && time < if *it < "C" { 3 } else { 7 };
        let mut events = EVENTS.into_iter().filter(chance).collect_vec();
        if events.contains(&"C") && events.contains(&"D") {
            events.retain(|&it| it != "C");
        }
        let (q, n) =
            (random.bool() && !events.contains(&"A"), if time < 3 { random.i32(-1..4) } else { 0 });
        json!({"time": time, "events": events, "measures": {"p": random.bool(), "q": q, "n": n}})
    });
    json!({"trace": states.collect_vec()}).to_string()
}

/// `WFCHECK_COVER_CASES` sets how many files are tried.
#[test]
fn no_log_does_what_is_called_impossible() {
    let (mut points, mut undecided, mut impossible) = (0, 0, 0);
    for seed in 0..setting("WFCHECK_COVER_CASES", 12) {
        let random = &mut Rng::with_seed(seed);
        let text = rules(random);
        let rules = Specification::parse(&text).unwrap_or_else(|why| panic!("{why}\n{text}"));
        let suite = verified(&rules, &text);
        for _ in 0..100 {
            let log = log(random);
            let replay = rules.replay_log("log", log.as_bytes(), &Options::default()).unwrap();
            for (seen, tests) in replay.coverage().iter().zip(suite.points()) {
                let case = match &replay.broken().collect_vec()[..] {
                    _ if !seen.covered || replay.unjudged().count() > 0 => continue,
                    [] if replay.outcome() == Outcome::Clean => &tests.obeys,
                    [only] if *only == seen.rule.name => &tests.breaks,
                    _ => continue,
                };
                assert!(!matches!(case, TestCase::Impossible { .. }), "{text}\n{log}\n{tests:#?}");
            }
        }
        for tests in suite.points() {
            let cases = [&tests.scenario, &tests.obeys, &tests.breaks];
            let is_undecided = cases.iter().any(|it| matches!(it, TestCase::Unknown { .. }));
            if is_undecided {
                println!(
                    "UNDECIDED {seed} {} {} {}\n{:?}\n{}",
                    tests.point.rule.name,
                    tests.point.id,
                    tests.point.description,
                    cases,
                    text.split("rule_start").nth(1).unwrap()
                );
            }
            points += 1;
            undecided += usize::from(is_undecided);
            impossible += usize::from(matches!(tests.obeys, TestCase::Impossible { .. }));
        }
    }
    println!("{points} points, {impossible} impossible, {undecided} undecided");
    assert!(impossible > 0 && 20 * undecided < points);
}
