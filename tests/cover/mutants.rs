//! Small changes to the text of rules, and how many of them a suite's scenarios catch.

use std::ops::Range;
use std::path::PathBuf;

use itertools::Itertools;
use wfcheck::{Check, Input, Options, Outcome, Render, Specification, TestCase};

use crate::common::{project, shared, sleec_files};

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

/// For each change that `diff` calls real, its kind and whether a scenario fails on it.
fn trials(path: &PathBuf) -> Vec<(&'static str, bool)> {
    let (text, options) = (std::fs::read_to_string(path).unwrap(), Options::default());
    let suite = Specification::parse(&text).unwrap().cover(&options).unwrap();
    let scripts = suite.files().iter().filter(|it| it.name.ends_with(".scenarios"));
    let trial = |Mutant { kind, place, replacement }: Mutant| {
        let changed = format!("{}{replacement}{}", &text[..place.start], &text[place.end..]);
        let rules = Specification::parse(&changed).ok()?;
        let [old, new] = [&text, &changed].map(|it| Input::new("rules.sleec", it.as_str()));
        let no_findings = options.clone().checks([] as [Check; 0]);
        (wfcheck::diff(&old, &new, &no_findings).unwrap().outcome() == Outcome::Issue)
            .then_some(())?;
        // The scenarios of the changed rule come first, only to save time.
        let line = 1 + text[..place.start].matches('\n').count();
        let own = suite.points().iter().rev().find_map(|it| match &it.scenario {
            TestCase::Written { file, .. } if it.point.rule.line <= line => Some(file),
            _ => None,
        });
        let is_caught = scripts.clone().sorted_by_key(|it| Some(&it.name) != own).any(|it| {
            let answers = rules.test(&[Input::new(&it.name, it.text.as_str())], &options).unwrap();
            assert_ne!(answers.outcome(), Outcome::BadInput);
            answers.outcome() == Outcome::Issue
        });
        if !is_caught {
            println!("missed: {}:{line}: `{}` to `{replacement}`", path.display(), &text[place]);
        }
        Some((kind, is_caught))
    };
    mutants(&text).into_iter().filter_map(trial).collect()
}

fn assert_most_are_caught(paths: &[PathBuf]) {
    let all = paths.iter().flat_map(trials).collect_vec();
    let caught = |kind| all.iter().filter(|&&it| it == (kind, true)).count();
    let kinds = all.iter().map(|it| it.0).counts().into_iter().sorted().collect_vec();
    kinds.iter().for_each(|&(kind, real)| println!("{kind}: {} of {real}", caught(kind)));
    let caught: usize = kinds.iter().map(|it| caught(it.0)).sum();
    println!("caught {caught} of {} real changes", all.len());
    assert_eq!(kinds.len(), 4, "each kind of change is tried");
    assert!(100 * caught >= 95 * all.len());
}

#[test]
fn the_scenarios_catch_changes_to_a_case_study() {
    assert_most_are_caught(&[project().join("case-studies/exam-proctor-corrected.sleec")]);
}

#[test]
#[ignore = "takes minutes; run it with --nocapture for the figures"]
fn the_scenarios_catch_changes_to_reserve() {
    let Some(folder) = shared("reserve") else { return };
    let mut paths = sleec_files(&folder);
    paths.retain(|it| it.to_string_lossy().ends_with("-corrected.sleec"));
    assert_most_are_caught(&paths);
}
