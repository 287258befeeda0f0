//! Small changes to the text of rules, and how many of them a suite's scenarios catch.

use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use wfcheck::{Check, Input, Options, Outcome, PointKind, Render, Specification, TestCase};

use crate::common::{project, shared, sleec_files};
use crate::file;

const UNITS: [&str; 7] = ["second", "minute", "hour", "day", "week", "month", "year"];
const OPPOSITES: [(&str, &str); 3] = [("<", ">="), (">", "<="), ("=", "<>")];

struct Mutant {
    kind: &'static str,
    place: Range<usize>,
    replacement: String,
}

/// The words and signs of a file with their places, without its comments.
fn tokens(text: &str) -> Vec<(Range<usize>, &str)> {
    let (mut all, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let run = |is_in: fn(char) -> bool| rest.find(|it| !is_in(it)).unwrap_or(rest.len());
        let length = match first {
            '/' if rest.starts_with("//") => run(|it| it != '\n'),
            '/' if rest.starts_with("/*") => rest.find("*/").unwrap() + 2,
            '<' | '>' | '=' => run(|it| "<>=".contains(it)),
            _ => run(|it| it.is_alphanumeric() || "_.".contains(it)).max(first.len_utf8()),
        };
        if first != '/' && !first.is_whitespace() {
            all.push((start..start + length, &rest[..length]));
        }
        start += length;
    }
    all
}

/// Every change of the four kinds. Those that leave no valid file are weeded out later.
fn mutants(text: &str) -> Vec<Mutant> {
    let tokens = tokens(text);
    let word = |at: usize| tokens.get(at).map_or("", |it| it.1);
    let defined = |at: usize| match (word(at), word(at + 3)) {
        ("state", _) | ("measure", "boolean") => Some(word(at + 1)),
        _ => None,
    };
    let flags = (0..tokens.len()).filter_map(defined).collect_vec();
    let (mut all, mut is_in_rules) = (Vec::new(), false);
    for (at, (place, own)) in tokens.iter().cloned().enumerate() {
        is_in_rules = own == "rule_start" || is_in_rules && own != "rule_end";
        if !is_in_rules {
            continue;
        }
        let mut add = |kind, place, replacement| all.push(Mutant { kind, place, replacement });
        let (before, after) = (word(at - 1), word(at + 1));
        if UNITS.contains(&after.trim_end_matches('s')) {
            add("deadline", place.clone(), format!("({own} + 1)"));
            add("deadline", place.clone(), format!("({own} - 1)"));
        }
        if own != "not" && ["then", "otherwise", "else"].contains(&before) {
            add("not", place.clone(), format!("not {own}"));
        }
        if flags.contains(&own) {
            let braced = || tokens[at - 1].0.start..tokens[at + 1].0.end;
            let whole = if before == "{" && after == "}" { braced() } else { place.clone() };
            add("not", whole, format!("(not {{{own}}})"));
        }
        let mut opposites = OPPOSITES.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        match (own, opposites.find(|it| it.0 == own)) {
            (_, Some((_, opposite))) => add("not", place, opposite.to_owned()),
            // Before a measure, it has been undone by a second `not` already.
            ("not", _) if !flags.contains(&word(at + 1 + usize::from(after == "{"))) => {
                add("not", place, String::new());
            }
            ("and", _) => add("and/or", place, "or".to_owned()),
            ("or", _) => add("and/or", place, "and".to_owned()),
            ("unless", _) => {
                let mut depth = 0;
                let end = (at + 1..).find(|&it| {
                    depth += i32::from(word(it) == "{") - i32::from(word(it) == "}");
                    let starts_an_item =
                        ["when", "never", "at", "overrides", ":"].contains(&word(it + 1));
                    let ends = ["unless", "if", "group", "rule_end"].contains(&word(it));
                    depth < 0 || depth == 0 && (starts_an_item || ends)
                });
                add("defeater", place.start..tokens[end.unwrap() - 1].0.end, String::new());
            }
            _ => {}
        }
    }
    all
}

/// A change that `diff` calls real.
struct Trial {
    kind: &'static str,
    /// Whether the changed rule has an `otherwise`, an `else` or an `until`.
    has_ways_out: bool,
    /// Whether a scenario of the changed rule fails.
    fails_a_scenario: bool,
    /// Whether a log of the changed rule no longer breaks just what it did.
    changes_a_log: bool,
}

fn trials(path: &Path) -> Vec<Trial> {
    let (text, options) = (std::fs::read_to_string(path).unwrap(), Options::default());
    let suite = &Specification::parse(&text).unwrap().cover(&options).unwrap();
    let trial = |Mutant { kind, place, replacement }: Mutant| {
        let changed = format!("{}{replacement}{}", &text[..place.start], &text[place.end..]);
        let rules = Specification::parse(&changed).ok()?;
        let [old, new] = [&text, &changed].map(|it| Input::new("rules.sleec", it.as_str()));
        let difference = wfcheck::diff(&old, &new, &options.clone().checks([] as [Check; 0]));
        (difference.unwrap().outcome() == Outcome::Issue).then_some(())?;

        let line = 1 + text[..place.start].matches('\n').count();
        let rule = suite.points().iter().map(|it| &it.point.rule).rfind(|it| it.line <= line);
        let own = suite.points().iter().filter(|it| Some(&it.point.rule) == rule);
        let name = |case: &TestCase| match case {
            TestCase::Written { file, .. } => Some(file.clone()),
            _ => None,
        };
        let fails_a_scenario = own.clone().filter_map(|it| name(&it.scenario)).dedup().any(|it| {
            let answers = rules.test(&[Input::new(&it, file(suite, &it))], &options).unwrap();
            assert_ne!(answers.outcome(), Outcome::BadInput);
            answers.outcome() == Outcome::Issue
        });
        let mut logs = own.clone().flat_map(|it| [(&it.obeys, 0), (&it.breaks, 1)]);
        let changes_a_log = logs.any(|(case, broken)| {
            name(case).is_some_and(|it| {
                let replay = rules.replay_log(&it, file(suite, &it).as_bytes(), &options);
                replay.unwrap().broken().count() != broken
            })
        });
        if !fails_a_scenario {
            let (path, old) = (path.display(), &text[place]);
            println!("no scenario fails: {path}:{line}: `{old}` to `{replacement}`");
        }
        let ways_out = [PointKind::Fallback, PointKind::Way, PointKind::Until];
        let has_ways_out = own.clone().any(|it| ways_out.contains(&it.point.kind));
        Some(Trial { kind, has_ways_out, fails_a_scenario, changes_a_log })
    };
    mutants(&text).into_iter().filter_map(trial).collect()
}

/// The trials of some files. It prints their figures.
fn measure(paths: &[PathBuf]) -> Vec<Trial> {
    let all = paths.iter().flat_map(|it| trials(it)).collect_vec();
    for kind in ["deadline", "not", "and/or", "defeater", ""] {
        let real = all.iter().filter(|it| it.kind.starts_with(kind));
        let by_scenarios = real.clone().filter(|it| it.fails_a_scenario).count();
        let by_any = real.clone().filter(|it| it.fails_a_scenario || it.changes_a_log).count();
        let (name, real) = (if kind.is_empty() { "all" } else { kind }, real.count());
        println!(
            "{name}: of {real} real changes, scenarios catch {by_scenarios}, and with logs {by_any}"
        );
        assert!(real > 0);
    }
    all
}

fn are_95_percent(trials: impl Iterator<Item = bool>) -> bool {
    let (caught, missed): (Vec<_>, Vec<_>) = trials.partition(|&it| it);
    !caught.is_empty() && caught.len() >= 19 * missed.len()
}

/// No expectation can say that a rule's ways out all stay unused, so there the logs have to help.
#[test]
fn a_suite_catches_changes_to_the_case_studies() {
    let path = |name| project().join(format!("case-studies/{name}-corrected.sleec"));
    let all = measure(&["exam-proctor", "farm-drone"].map(path));
    assert!(are_95_percent(all.iter().filter(|it| !it.has_ways_out).map(|it| it.fails_a_scenario)));
    assert!(are_95_percent(all.iter().map(|it| it.fails_a_scenario || it.changes_a_log)));
}

#[test]
#[ignore = "takes minutes; run it with --nocapture for the figures"]
fn the_scenarios_catch_changes_to_reserve() {
    let Some(folder) = shared("reserve") else { return };
    let mut paths = sleec_files(&folder);
    paths.retain(|it| it.to_string_lossy().ends_with("-corrected.sleec"));
    assert!(are_95_percent(measure(&paths).iter().map(|it| it.fails_a_scenario)));
}
