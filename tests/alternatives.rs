//! Situational conflicts in which several rules have an `else`, an `otherwise` or an `until`.

use std::collections::BTreeSet;

use itertools::Itertools;
use wfcheck::{Options, Specification};

const RESPONSES: [&str; 4] = ["A", "B", "C", "D"];

/// Each rule has a trigger of its own, and its place as its name. No verdict may be unknown.
fn conflicts(responses: &[&str], relations: &str) -> Vec<BTreeSet<usize>> {
    let triggers = (0..responses.len()).map(|it| format!("event X{it}")).join(" ");
    let rules =
        responses.iter().enumerate().map(|(place, it)| format!("R{place} when X{place} then {it}"));
    let text = format!(
        "def_start {triggers} event A event B event C event D event U def_end
         rule_start\n{}\nrule_end relation_start {relations} relation_end",
        rules.format("\n")
    );
    let report = Specification::parse(&text).unwrap().check(&Options::default());
    let report = serde_json::to_value(report).unwrap();
    let list = |it: &serde_json::Value| it.as_array().unwrap().clone();
    assert!(list(&report["results"]).iter().all(|it| it["verdict"] != "unknown"), "{text}");
    let place = |rule: serde_json::Value| rule["name"].as_str().unwrap()[1..].parse().unwrap();
    list(&report["conflicts"])
        .iter()
        .map(|it| list(&it["rules"]).into_iter().map(place).collect())
        .collect()
}

/// Each conflict as the places of its rules.
type Conflicts = &'static [&'static [usize]];

#[test]
fn a_blocker_binds_once_its_other_ways_are_closed() {
    let rivals = "mutualExclusive A C mutualExclusive A D mutualExclusive B C mutualExclusive B D";
    let table: [(&[&str], &str, Conflicts); 11] = [
        (&["A else B", "not A else B", "not B"], "", &[&[0, 1, 2]]),
        (&["A else B", "not A else B"], "", &[]),
        (&["A eventually", "not A eventually otherwise C", "not C eventually"], "", &[&[0, 1, 2]]),
        (&["A within 3 s", "not A within 5 s otherwise C", "not C within 4 s"], "", &[&[0, 1, 2]]),
        (&["A within [5 s, 9 s]", "not A within 20 s otherwise C", "not C"], "", &[&[0, 1, 2]]),
        (&["A otherwise B", "C otherwise B", "not B"], "mutualExclusive A C", &[&[0, 1, 2]]),
        (&["A else B", "C else D"], rivals, &[&[0, 1]]),
        (&["A", "not A until U", "not U within 5 s", "U eventually"], "", &[&[0, 1, 2]]),
        (&["A", "not A until U", "U eventually"], "", &[]),
        (&["A", "not A until U else B", "not B", "U eventually"], "", &[]),
        (&["A", "not A else B", "not B else C", "not C else D", "not D"], "", &[&[0, 1, 2, 3, 4]]),
    ];
    for (responses, relations, expected) in table {
        let expected = expected.iter().map(|it| BTreeSet::from_iter(it.iter().copied()));
        assert_eq!(conflicts(responses, relations), expected.collect_vec(), "{responses:?}");
    }
}

/// The ways of a response that is due at once: each an event, and whether it is demanded.
type Ways = Vec<(usize, bool)>;

/// Whether a rule loses its last way, as each that has only one left takes it.
fn is_cornered(rules: &[&Ways]) -> bool {
    let mut taken = BTreeSet::new();
    for _ in 0..=RESPONSES.len() {
        for ways in rules {
            let left = ways.iter().filter(|&&(event, happens)| !taken.contains(&(event, !happens)));
            match left.collect_vec()[..] {
                [] => return true,
                [&only] => _ = taken.insert(only),
                _ => {}
            }
        }
    }
    false
}

fn can_be_obeyed(rules: &[&Ways]) -> bool {
    let obeys = |events: u8, ways: &Ways| {
        ways.iter().any(|&(it, happens)| (events >> it & 1 == 1) == happens)
    };
    (0..16).any(|events| rules.iter().all(|ways| obeys(events, ways)))
}

#[test]
fn duties_of_one_instant_conflict_as_their_truth_table_says() {
    let mut cornered = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let rules = Vec::from_iter((0..5).map(|_| {
            let count = random.usize(1..=2);
            let events = random.choose_multiple(0..3, count);
            events.into_iter().map(|event| (event, random.bool())).collect::<Ways>()
        }));
        let written = Vec::from_iter(rules.iter().map(|ways| {
            let way = |&(it, happens): &(usize, bool)| {
                format!("{}{}", if happens { "" } else { "not " }, RESPONSES[it])
            };
            ways.iter().map(way).join(if random.bool() { " else " } else { " otherwise " })
        }));
        let found = conflicts(&written.iter().map(String::as_str).collect_vec(), "");
        let of = |set: &BTreeSet<usize>| set.iter().map(|&it| &rules[it]).collect_vec();
        assert!(found.iter().all(|set| !can_be_obeyed(&of(set))), "{written:?}: {found:?}");
        for set in
            (0..rules.len()).powerset().map(BTreeSet::from_iter).filter(|it| is_cornered(&of(it)))
        {
            assert!(found.iter().any(|it| it.is_subset(&set)), "{written:?}: {set:?} in {found:?}");
        }
        cornered +=
            found.iter().filter(|set| of(set).iter().filter(|it| it.len() > 1).count() > 1).count();
    }
    assert!(cornered > 20, "only {cornered} conflicts had two rules with a choice");
}
