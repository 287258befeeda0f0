//! `wfcheck comply` on random questions, against an oracle that shares no code with it.

mod ast;
#[path = "../common/mod.rs"]
mod common;
mod enumerate;
mod evaluate;
mod generate;
mod print;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ast::{Binary, Formula, Policy, Trace, Value};
use common::{Folder, each, setting};
use enumerate::size;
use evaluate::Judge;
use itertools::Itertools;
use serde_json::Value as Json;

const BOUND: u64 = 6;

struct Case<'t> {
    requirements: Vec<Policy>,
    property: Policy,
    folder: Folder,
    small: &'t [Trace],
    same_second: bool,
}

fn files(places: &[usize]) -> String {
    places.iter().map(|place| format!("--requirements {place}.mfotl")).join(" ")
}

fn places(because: &Json) -> Vec<usize> {
    each(because, "name").iter().map(|name| name.parse().unwrap()).collect()
}

fn value(json: &Json) -> Value {
    json.as_str().map_or_else(|| Value::Number(json.as_i64().unwrap()), |it| Value::Text(it.into()))
}

fn trace(json: &Json) -> Trace {
    let event = |json: &Json| {
        let name = ["a", "b", "p", "r"].into_iter().find(|it| json["name"] == *it).unwrap();
        (name, json["arguments"].as_array().unwrap().iter().map(value).collect())
    };
    let point = |json: &Json| {
        (
            json["time"].as_i64().unwrap(),
            json["events"].as_array().unwrap().iter().map(event).collect(),
        )
    };
    json.as_array().unwrap().iter().map(point).collect()
}

impl Case<'_> {
    fn ask(&self, given: &[usize]) -> Json {
        let run = self.folder.run(&format!(
            "comply --sig s.sig --property goal.mfotl {} --bound {BOUND} --timeout 1 --proofs . --format json {}",
            files(given),
            if self.same_second { "--same-second" } else { "" }
        ));
        let answer = run.json();
        let status = [("holds", 0), ("violated", 1), ("unknown", 3)]
            .into_iter()
            .find(|it| answer["verdict"] == it.0);
        assert_eq!(status.map(|it| it.1), Some(run.status), "{run:?}");
        answer
    }

    fn meets(&self, given: &[usize], trace: &Trace) -> bool {
        given.iter().all(|&place| Judge(trace).meets(&self.requirements[place]))
    }

    fn is_counterexample(&self, given: &[usize], trace: &Trace) -> bool {
        !Judge(trace).meets(&self.property) && self.meets(given, trace)
    }

    #[track_caller]
    fn assert_none_below(&self, given: &[usize], limit: (usize, usize)) {
        let mut smaller = self.small.iter().take_while(|it| size(it) < limit);
        assert_eq!(smaller.find(|it| self.is_counterexample(given, it)), None, "below {limit:?}");
    }

    /// Says what kind of answer it was.
    fn check(&self) -> String {
        let all = &Vec::from_iter(0..self.requirements.len());
        let answer = &self.ask(all);
        match answer["verdict"].as_str().unwrap() {
            "holds" => self.check_holds(answer),
            "violated" => format!("violated by {}", self.check_violated(all, answer)),
            _ => {
                let floor = answer["none_up_to"].as_u64().map_or(0, |most| most + 1);
                assert!(answer["reason"] == "timeout" || floor == BOUND + 1, "{answer}");
                self.assert_none_below(all, (floor as usize, 0));
                "unknown".to_owned()
            }
        }
    }

    fn check_violated(&self, given: &[usize], answer: &Json) -> usize {
        let trace = &trace(&answer["trace"]);
        assert!(
            trace.is_sorted_by(|one, next| one.0 < next.0 + i64::from(self.same_second)),
            "{answer}"
        );
        assert!(self.is_counterexample(given, trace), "{answer}");
        assert_eq!(answer["volume"], size(trace).0);
        let Policy { free, formula } = &self.property;
        let now = answer["violation"]["point"].as_u64().unwrap() as usize;
        assert_eq!(answer["violation"]["time"], trace[now].0);
        let mut values =
            Vec::from_iter(free.iter().map(|&it| (it, value(&answer["violation"]["values"][it]))));
        assert!(Judge(trace).some(&[], formula, false, now, &mut values), "{answer}");
        if answer["may_be_smaller"] == false {
            self.assert_none_below(given, size(trace));
        }
        size(trace).0
    }

    fn check_holds(&self, answer: &Json) -> String {
        let because = &places(&answer["because"]);
        self.assert_none_below(because, (usize::MAX, 0));
        let verified = self.folder.run(&format!(
            "verify s.sig goal.holds.proof --property goal.mfotl {}",
            files(because)
        ));
        assert_eq!(verified.status, 0, "{verified:?}");
        for dropped in because.iter().filter(|_| answer["may_be_smaller"] == false) {
            let rest = &Vec::from_iter(because.iter().copied().filter(|it| it != dropped));
            let without = &self.ask(rest);
            assert_ne!(without["verdict"], "holds", "{dropped} is not needed");
            if without["verdict"] == "violated" {
                self.check_violated(rest, without);
            }
        }
        let Some(kind) = answer["vacuous"]["kind"].as_str() else {
            return format!("holds by {}", because.len());
        };
        let blamed = &places(&answer["vacuous"]["because"]);
        let mut allowed = self.small.iter().filter(|it| self.meets(blamed, it));
        let Policy { free, formula } = &self.property;
        match (kind, formula) {
            ("contradiction", _) => assert_eq!(allowed.next(), None),
            (_, Formula::Binary(_, Binary::Implies, ..)) => {
                let subject = &subject(formula).unwrap();
                assert_eq!(allowed.find(|it| Judge(it).ever(free, subject, true)), None);
            }
            _ => {}
        }
        format!("holds with {kind}")
    }
}

/// Of `A IMPLIES B IMPLIES C`, it is `A AND B`.
fn subject(formula: &Formula) -> Option<Formula> {
    let Formula::Binary(first, Binary::Implies, interval, rest) = formula else { return None };
    let both = |second| Formula::Binary(first.clone(), Binary::And, *interval, Box::new(second));
    Some(subject(rest).map_or(*first.clone(), both))
}

fn texts(requirements: &[Policy], property: &Policy, seed: u64) -> Vec<(String, String)> {
    let named = requirements.iter().enumerate().map(|(place, it)| (place.to_string(), it));
    let named = named.chain([("goal".to_owned(), property)]);
    named.map(|(name, it)| (name + ".mfotl", print::text(&it.formula, seed))).collect()
}

#[test]
fn answers_agree_with_brute_force() {
    compare(false, false);
}

#[test]
fn so_do_those_with_aggregations_division_and_time_stamps() {
    compare(true, false);
}

#[test]
fn and_those_with_several_time_points_in_a_second() {
    compare(true, true);
}

fn compare(computes: bool, same_second: bool) {
    let gaps = if same_second { [0, 1, 2, 3] } else { [1, 2, 3, 4] };
    let (first, cases) = (setting("WFCHECK_SEED", 0), setting("WFCHECK_CASES", 40));
    let (small, mut tally, mut failed) = (&enumerate::traces(gaps), BTreeMap::new(), Vec::new());
    for seed in (0..cases).map(|it| first.wrapping_add(it)) {
        let (requirements, property) = generate::question(seed, computes);
        let texts = texts(&requirements, &property, seed);
        let folder = Folder::with(&[("s.sig", ast::SIGNATURE)]);
        texts.iter().for_each(|(path, text)| folder.write(path, text));
        let case = Case { requirements, property, folder, small, same_second };
        match catch_unwind(AssertUnwindSafe(|| case.check())) {
            Ok(kind) => {
                if kind == "unknown" {
                    println!("WFCHECK_SEED={seed} is unknown: {texts:?}");
                }
                *tally.entry(kind).or_insert(0) += 1
            }
            Err(_) => {
                println!("WFCHECK_SEED={seed} WFCHECK_CASES=1 fails: {texts:#?}");
                failed.push(seed);
            }
        }
    }
    println!("{tally:?}");
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    // A share of a few cases is mostly luck.
    if cases >= 40 {
        assert!(tally.get("unknown").unwrap_or(&0) * 10 <= cases, "too many are unknown");
        assert!(tally.contains_key("holds by 1") && tally.contains_key("violated by 2"));
    }
}

#[test]
fn the_questions_use_every_construct() {
    let text = (0..200).flat_map(|seed| {
        let (requirements, property) = generate::question(seed, seed % 2 == 1);
        texts(&requirements, &property, seed)
    });
    let text = text.map(|it| it.1).join("\n");
    let constructs = "TRUE FALSE NOT AND OR IMPLIES EQUIV EXISTS FORALL PREVIOUS PREV[ NEXT ONCE \
        EVENTUALLY SOMETIMES PAST_ALWAYS HISTORICALLY ALWAYS SINCE UNTIL LET f( f(_) *) *] 1m) (0, \
        <= >= + - \"u\" (* # CNT SUM MIN MAX ; MOD / ts(";
    for construct in constructs.split_whitespace() {
        assert!(text.contains(construct), "no {construct}");
    }
}
