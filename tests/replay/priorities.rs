//! Rules that give way in a log.

use serde_json::{Value, json};
use wfcheck::{Options, Specification, State};

use crate::common::Run;
use crate::run_with;

const EVENTS: &str = "event D event E event F";

/// `H` overrides `L`, which is the first rule. `more` has further rules, and after a `|` a relation.
fn ranked(lower: &str, higher: &str, more: &str, rows: &str, flags: &str) -> Run {
    let (rules, relations) = more.split_once('|').unwrap_or((more, "witness Café F"));
    let blocks = format!(
        "rule_start L {lower} H {higher} {rules} H overrides L rule_end
         relation_start {relations} relation_end"
    );
    run_with(EVENTS, &blocks, format!("time,event,p,who\n{rows}"), flags)
}

/// How often `L` gave way, was broken, is pending and could not be judged.
fn fate(lower: &str, higher: &str, more: &str, rows: &str, flags: &str) -> [u64; 4] {
    let run = ranked(lower, higher, more, rows, &format!("--format json --ignore who {flags}"));
    let rule = &run.json()["rules"][0];
    let count = |field| rule[field].as_u64().unwrap_or_else(|| panic!("{run:?}"));
    ["gave_way", "broken", "pending", "unjudged"].map(count)
}

const GAVE_WAY: [u64; 4] = [1, 0, 0, 0];
const BROKEN: [u64; 4] = [0, 1, 0, 0];
const BOTH: [u64; 4] = [1, 1, 0, 0];
const PENDING: [u64; 4] = [0, 0, 1, 0];
const UNJUDGED: [u64; 4] = [0, 0, 0, 1];

#[test]
fn a_demand_gives_way_to_what_is_in_force_at_its_deadline() {
    for (higher, rows, expected) in [
        ("when C then not B within 3 seconds", "0,A\n2,C", GAVE_WAY),
        ("when C then not B within 3 seconds", "0,A\n1,C", BROKEN),
        ("when C then not B within 3 seconds", "0,A\n5.1,\n5.9,C", GAVE_WAY),
        ("when C then not B within 3 seconds", "0,A\n2,C\n5.1,\n5.9,", GAVE_WAY),
        ("when C then not B until D", "0,C\n1,B\n2,A", GAVE_WAY),
        ("when C then not B until D", "0,A C\n5.1,\n5.9,D", BROKEN),
        ("when C then not B until D otherwise E", "0,C\n1,B E\n2,A", BROKEN),
        ("when C then D within 2 seconds otherwise not B eventually", "0,A C", GAVE_WAY),
        ("when C then D within 5 seconds otherwise not B", "0,A C\n5.1,\n5.2,", GAVE_WAY),
        ("when C then D else not B within 9 seconds", "0,A C D", GAVE_WAY),
        ("when p becomes true then not B until D", "0,A,no\n3,,yes", GAVE_WAY),
        ("never B when p", "0,A,no\n3,,yes\n9,,no", GAVE_WAY),
        ("never B when p", "0,A,yes\n5.1,\n5.9,,no", BROKEN),
        ("at most 1 B within 9 seconds", "0,B\n1,A", GAVE_WAY),
    ] {
        let found = fate("when A then B within 5 seconds", higher, "", &format!("{rows}\n99,"), "");
        assert_eq!(found, expected, "{higher} on {rows}");
    }
}

#[test]
fn a_prohibition_gives_way_to_each_occurrence_that_meets_a_demand() {
    let (ban, demand) = ("when A then not B within 9 seconds", "when C then B within 5 seconds");
    for (lower, higher, more, rows, expected) in [
        (ban, demand, "", "0,A\n1,C\n2,B", GAVE_WAY),
        (ban, demand, "", "0,A\n1,C\n2,B\n3,B", BOTH),
        (ban, demand, "", "0,A\n1,C\n2.1,B\n2.2,B", BOTH),
        (ban, demand, "", "0,A\n1,C\n2,B\n3,C B", GAVE_WAY),
        (ban, demand, "", "0,A\n2.1,B\n2.2,C", BROKEN),
        (ban, "when C then B every 3 seconds until D", "", "0,A C\n3,B\n6,B\n7,D", GAVE_WAY),
        (ban, "when C then D", "|witness D B", "0,A\n2.1,C\n2.2,B\n2.3,D", GAVE_WAY),
        ("never B when p", demand, "", "0,C,yes\n2.1,B\n2.2,B,no", GAVE_WAY),
        ("when A then B", "when C then D", "|mutualExclusive B D", "0.1,A\n0.2,C D", GAVE_WAY),
        ("when A then B", "when C then D", "|mutualExclusive B D", "0,A D", BROKEN),
    ] {
        let found = fate(lower, higher, more, &format!("{rows}\n99,"), "");
        assert_eq!(found, expected, "{lower} under {higher} on {rows}");
    }
}

#[test]
fn what_follows_if_overridden_starts_when_the_rule_gives_way() {
    for (response, rows, expected) in [
        ("B within 5 seconds if overridden then D within 2 seconds", "0,A,yes\n7,D", GAVE_WAY),
        ("B within 5 seconds if overridden then D within 2 seconds", "0,A,yes\n4,D", BOTH),
        ("B if overridden then D", "0.1,A,no\n0.3,D\n0.9,,yes", GAVE_WAY),
        ("B if overridden then D eventually", "0,A,yes", [1, 0, 1, 0]),
        ("B otherwise C if overridden then D", "0,A D,yes", BROKEN),
        ("B else C within 3 seconds", "0,A,yes", BROKEN),
        ("B every 5 seconds", "0,A,yes\n9,B", GAVE_WAY),
        ("B every 5 seconds", "0,A,yes\n9,B,no", BOTH),
    ] {
        let lower = format!("when A then {response}");
        let found = fate(&lower, "never B when p", "", &format!("{rows}\n99,"), "");
        assert_eq!(found, expected, "{response} on {rows}");
    }
}

#[test]
fn what_follows_if_overridden_can_stand_in_the_way_itself() {
    let higher = "when C then D if overridden then not B within 5 seconds";
    let top = "T never D when p T overrides H";
    for (rows, expected) in
        [("0,A C,yes", GAVE_WAY), ("0,A C,no", BROKEN), ("0.1,A,no\n0.2,C\n0.9,,yes", GAVE_WAY)]
    {
        assert_eq!(
            fate("when A then B", higher, top, &format!("{rows}\n99,"), ""),
            expected,
            "{rows}"
        );
    }
}

#[test]
fn a_demand_with_no_deadline_gives_way_only_to_a_bar_that_never_ends() {
    let (plain, with_more) = (
        "when A then B eventually",
        "when A then B eventually if overridden then E within 1 second",
    );
    let (for_good, until) = ("when C then not B eventually", "when C then not B until D");
    for (lower, higher, rows, flags, expected) in [
        (plain, for_good, "0,A\n5,C", "", GAVE_WAY),
        (plain, for_good, "0,C\n5,A", "", GAVE_WAY),
        (plain, until, "0,A\n5,C", "", PENDING),
        (plain, until, "0,A\n5,C", "--complete", GAVE_WAY),
        (plain, until, "0,A\n5,C\n6,D", "--complete", BROKEN),
        (with_more, for_good, "0,A\n5,C\n6,E", "--complete", GAVE_WAY),
        (with_more, for_good, "0,A\n5.1,E\n5.2,C", "--complete", BOTH),
        (with_more, until, "0,A\n5,C\n6,E", "", PENDING),
        (with_more, until, "0,A\n5,C\n6,E", "--complete", UNJUDGED),
        (with_more, until, "0,A\n5,C\n6,D", "--complete", BROKEN),
    ] {
        let found = fate(lower, higher, "", &format!("{rows}\n99,"), flags);
        assert_eq!(found, expected, "{lower} under {higher} on {rows} {flags}");
    }
    let run = ranked(with_more, until, "", "0,A\n5,C", "--ignore who --complete");
    assert!(run.status == 3 && run.stdout.contains("L could not be judged 1 time"), "{run:?}");
}

#[test]
fn a_firing_that_its_second_meets_does_not_give_way() {
    for (response, rows) in [
        ("C otherwise B eventually", "5.5,A B\n5.8,"),
        ("C otherwise B eventually", "5.5,A\n5.8,B"),
        ("B eventually else D within 3 seconds", "0,A\n3.2,\n3.5,B"),
    ] {
        let (lower, rows) = (format!("when A then {response}"), format!("{rows}\n9,"));
        let found = fate(&lower, "never B", "T never D T overrides L", &rows, "");
        assert_eq!(found, [0; 4], "{response} on {rows}");
    }
}

#[test]
fn no_rule_is_broken_by_a_guess_at_a_higher_one() {
    let higher = "when C then D eventually if overridden then not B eventually";
    let top = "T when E then not D until F T overrides H";
    assert_eq!(fate("when A then B", higher, top, "0,C E\n5,A\n9,", ""), UNJUDGED);
    assert_eq!(fate("when A then B", higher, top, "0,C\n5,A\n9,E", ""), BROKEN);
}

#[test]
fn crowds_of_firings_give_way_one_by_one() {
    let many = |event: &str| String::from_iter((0..3000).map(|time| format!("{time},{event}\n")));
    let (day, ban) = ("when A then B within 1 day", "when C then not B within 1 day");
    assert_eq!(fate(day, ban, "", &(many("A") + "3000,\n3001,C\n99999,"), ""), [3000, 0, 0, 0]);
    let rows = many("A") + "87400,C\n99999,";
    assert_eq!(fate(day, "when C then not B within 9 seconds", "", &rows, ""), [10, 2990, 0, 0]);
    let rows = many("C") + "89399,A\n89400,A\n99999,";
    assert_eq!(fate("when A then B", ban, "", &rows, ""), BOTH);
    let rows = many("A") + "5000,C\n5001,";
    let either = "when A then B eventually else B within 1 day";
    assert_eq!(
        fate(either, "when C then not B eventually", "", &rows, "--complete"),
        [3000, 0, 0, 0]
    );
    let rows = many("A") + "4000,C B\n4001,C B\n89399,B";
    let found = fate("when A then not B within 1 day", "when C then B", "", &rows, "");
    assert_eq!(found, [3000, 1, 0, 0]);
}

#[test]
fn each_key_has_its_own_priorities() {
    let rows = "0,C,,a\n1,A,,a\n1,A,,b\n2,C,,\n3,D,,c\n4,A,,c\n4,A,,d\n99,,,";
    let higher = "when C then not B until D";
    let found = ranked("when A then B", higher, "", rows, "--per who --format json").json();
    let rule = &found["rules"][0];
    assert_eq!(
        [&rule["gave_way_for"], &rule["broken_for"]],
        [&json!(["a", "d"]), &json!(["b", "c"])]
    );
}

#[test]
fn every_output_says_to_which_rule_one_gave_way() {
    let told = |flags| ranked("when A then B", "never B when p", "", "7,A,yes\n9,", flags);
    let text = told("--ignore who");
    assert_eq!(text.status, 0, "{text:?}");
    for words in ["L gave way to H 1 time", "when H stood in its way", "broken, 1 gave way"] {
        assert!(text.stdout.contains(words), "{text:?}");
    }
    let rule: &Value = &told("--ignore who --format json").json()["rules"][0];
    let (to, first) = (&rule["gave_way_to"][0], &rule["gave_way_firings"][0]);
    assert_eq!([&to["name"], &first["to"]["name"], &first["event"]], ["H", "H", "B"]);
    assert_eq!([&to["times"], &first["time"]], [1, 7]);

    let rules = "def_start event A event B def_end
        rule_start L when A then B H never B H overrides L rule_end";
    let rules = Specification::parse(rules).unwrap();
    let log =
        rules.replay_log("log", "time,event\n0,A\n1,".as_bytes(), &Options::default()).unwrap();
    assert_eq!(Vec::from_iter(log.gave_way()), [("L", "H")]);
    assert_eq!(log.broken().count() + log.unjudged().count(), 0);
    let mut state = State::at(0);
    state.events = vec!["A".into()];
    let trace = rules.replay(&[state]).unwrap();
    let names = trace.gave_way.iter().map(|(lower, higher)| (&*lower.name, &*higher.name));
    assert_eq!((Vec::from_iter(names), trace.obeys_all()), (vec![("L", "H")], true));
}
