//! Decimals, `abs`, months and years.

use serde_json::{Value, json};
use wfcheck::{Decimal, Specification, State, TraceError};

use crate::common::{Folder, each};

const DEFINITIONS: &str = "def_start event A event B event C
measure x: decimal measure y: decimal measure n: numeric measure m: numeric
constant FEVER = 37.5 constant COLD = -0.25 constant HALF = 0.5 def_end";

fn text(rules: &str, rest: &str) -> String {
    format!("{DEFINITIONS}\nrule_start\n{rules}\nrule_end\n{rest}\n")
}

fn folder(rules: &str, rest: &str) -> Folder {
    Folder::with_rules(&text(rules, rest))
}

fn checked(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("{arguments} --format json")).files().remove(0)
}

/// The text of a run on one line, whatever its layout.
fn said(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(arguments);
    (run.stdout + &run.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The measures of a state in which a condition holds, the same with and without shortcuts in
/// whether there is one.
fn witness(condition: &str) -> Option<Value> {
    let folder = folder("", &format!("concern_start c exists A and {condition} concern_end"));
    let [quick, plain] = ["--proofs proofs", "--no-shortcuts"].map(|option| {
        let file = checked(&folder, &format!("check {option}"));
        let result = &file["results"][0];
        assert!(result["verdict"] == "ok" || result["verdict"] == "issue", "{condition}: {file}");
        result.get("trace").map(|trace| trace[0]["measures"].clone())
    });
    assert_eq!(quick.is_some(), plain.is_some(), "{condition}");
    if quick.is_none() && folder.path().join("proofs").read_dir().unwrap().next().is_some() {
        assert_eq!(folder.run("verify rules.sleec proofs").status, 0, "{condition}");
    }
    quick
}

#[test]
fn decimals_and_absolute_values_are_exact() {
    for (condition, can_hold) in [
        ("x > 37 and x < 38", true),
        ("x > FEVER and x <= 37.50", false),
        ("x > 0.000001 and x < 0.000003", true),
        ("x > 0.000001 and x < 0.000002", false),
        ("x = 0.1 + 0.2 and x <> 0.3", false),
        ("x = COLD and -4 * x = 1", true),
        ("x = 0.000001 and HALF * x > 0 and HALF * x < 0.000001", true),
        ("x = 1.5 and y = 1.5 and x * y = 2.25", true),
        ("x = 2.5 and n = 3 and n * x = 7.5", true),
        ("n = x and x > 0 and x < 1", false),
        ("HALF * n > 1 and n < 3", false),
        ("n > 1.0 and n < 2.0", false),
        ("abs(x) < 0", false),
        ("abs(x - y) <= 0.5 and x > y + 0.5", false),
        ("abs(x - y) > 0.5 and x < y", true),
        ("abs(n) = 3 and n <> 3 and n <> -3", false),
        ("abs(abs(n) - 5) = 1 and n < -4", true),
        ("abs(x) + abs(y) < abs(x + y)", false),
        ("not (2 > abs(n)) and n > -2 and n < 2", false),
        ("abs(COLD) <> 0.25", false),
    ] {
        assert_eq!(witness(condition).is_some(), can_hold, "{condition}");
    }
}

#[test]
fn a_witness_is_as_round_as_it_can_be() {
    for (condition, expected) in [
        ("x > FEVER", json!({"x": 38})),
        ("x > FEVER and x < 38", json!({"x": 37.6})),
        ("x >= FEVER and x < 37.6", json!({"x": 37.5})),
        ("x < COLD and x > -0.3", json!({"x": -0.26})),
        ("x > FEVER and y = x + 1", json!({"x": 38, "y": 39})),
        ("x > 0 and x < 0.000002", json!({"x": 0.000001})),
        ("abs(x) > 2.5 and x < 0", json!({"x": -3})),
        ("x = 999999999.999999", json!({"x": 999999999.999999})),
        ("x = 9000000000000.000001", json!({"x": "9000000000000.000001"})),
    ] {
        assert_eq!(witness(condition), Some(expected), "{condition}");
    }
}

#[test]
fn a_numeric_measure_is_a_decimal_only_beside_a_fraction() {
    for (condition, expected) in [
        ("n > 0.5", "n"),
        ("COLD < -n", "n"),
        ("n + m >= -0.5", "n m"),
        ("abs(2 * n - x) < HALF", "n"),
        ("n > 0.5 and m > n", "n"),
        ("n > x", ""),
        ("n * x > 2.5", ""),
        ("HALF * n > 1.5", ""),
        ("n > 2.0", ""),
    ] {
        let text = text(&format!("R when A and {condition} then B"), "");
        let rules = Specification::parse(&text).unwrap();
        let warnings = rules.warnings().iter().filter(|it| it.code == "read-as-decimal");
        let names = warnings.map(|it| it.message.split('`').nth(1).unwrap());
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{condition}");
    }
    // It is one in the whole file, also before the fraction.
    assert_eq!(witness("n > 1 and n < 2 and n <> 0.5"), Some(json!({"n": 1.1})));
}

#[test]
fn the_warning_offers_to_declare_the_measure_decimal() {
    let text = "def_start event A measure numeric: numeric def_end
        rule_start R never A when numeric > 0.5 rule_end";
    let start = text.find("numeric def_end").unwrap();
    let query = json!({"feature": "quick-fixes", "start": start, "end": start});
    let request = json!({"version": 1, "job": "editor", "text": text, "query": query});
    let response = wfcheck::call(&request.to_string(), &wfcheck::Options::default());
    let response: Value = serde_json::from_str(&response).unwrap();
    let edit = json!({"span": {"start": start, "end": start + 7}, "text": "decimal"});
    assert_eq!(response["output"]["result"][0]["edits"], json!([edit]), "{response}");
}

#[test]
fn what_cannot_be_read_exactly_is_refused_with_a_cure() {
    let seven = ["abs(n)"; 7].join(" + ");
    for (rule, code, cure) in [
        ("and x > 1.500 then B", "invalid-number", "as `1500`, and a fraction as `1.5`"),
        ("and x > 37.125 then B", "invalid-number", "as `37125`, and a fraction as `37.1250`"),
        ("and x > 0.0000001 then B", "invalid-number", "round it"),
        ("and x > 10000000000000 then B", "limit-exceeded", "smaller numbers"),
        ("and x * x * x * x > 1 then B", "limit-exceeded", "fewer factors"),
        (&format!("and {seven} > 1 then B"), "limit-exceeded", "define a measure"),
        ("then B within x minutes", "invalid-duration", "a `numeric` measure"),
        ("then B within n minutes unless n > 0.5", "invalid-duration", "whole numbers only"),
        ("then B within HALF seconds", "invalid-duration", "whole seconds"),
        ("then B within HALF * n seconds", "invalid-duration", "whole seconds"),
        ("then B within abs(n) seconds", "invalid-duration", "unless x < 0"),
    ] {
        let file = checked(&folder(&format!("R when A {rule}"), ""), "lint");
        let diagnostics = file["diagnostics"].as_array().unwrap().iter();
        let errors: Vec<_> = diagnostics.filter(|it| it["severity"] == "error").collect();
        assert_eq!(errors.len(), 1, "{rule}: {errors:?}");
        assert_eq!(errors[0]["code"], code, "{rule}");
        assert!(errors[0]["help"].as_str().unwrap().contains(cure), "{rule}: {errors:?}");
    }
}

#[test]
fn a_duration_comes_to_whole_seconds() {
    for (duration, seconds) in [
        ("HALF minutes", 30),
        ("HALF * n minutes", 90),
        ("n + HALF minutes", 210),
        ("1.5 * (n - HALF) * n minutes", 675),
        ("abs(COLD) hours", 900),
        ("2 months", 60 * 86_400),
        ("1 year", 365 * 86_400),
    ] {
        let text = text(&format!("R when A then B within {duration}"), "");
        let rules = Specification::parse(&text).unwrap();
        let is_obeyed = [seconds, seconds + 1].map(|time| {
            let start = State::at(0).with_event("A").with_measure("n", 3);
            rules.replay(&[start, State::at(time).with_event("B")]).unwrap().obeys_all()
        });
        assert_eq!(is_obeyed, [true, false], "{duration}");
    }
}

#[test]
fn a_conflict_shows_and_proves_its_decimals() {
    let rules = "R1 when A and x > FEVER then B
        R2 when A and x < 38 and abs(x - 2 * n) + 1 > HALF * y then not B";
    let folder = folder(rules, "");
    let conflict = &checked(&folder, "check --proofs proofs")["conflicts"][0];
    assert_eq!(conflict["situation"][0]["measures"]["x"], json!(37.6));
    assert!(conflict["message"].as_str().unwrap().contains("x is 37.6"), "{conflict}");
    let proof = folder.path().join("proofs").read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(std::fs::read_to_string(proof).unwrap().contains("at 0 A x=37.6\n"));
    assert_eq!(folder.run("verify rules.sleec proofs").status, 0);
    let game = said(&folder, "realizability");
    assert!(game.contains("x is above 37.5"), "{game}");
    assert!(game.contains("abs(x - 2 * n) + 1 is above 0.5 * y"), "{game}");
    for command in ["check", "check --format html", "realizability", "fix"] {
        let output = said(&folder, command);
        assert!(!output.contains("00000"), "{command}: {output}");
    }
    let logic = said(&folder, "translate rules.sleec");
    assert!(
        logic.contains("x: integer, // in millionths") && logic.contains("37500000"),
        "{logic}"
    );
}

#[test]
fn a_repair_writes_a_decimal_so_that_it_can_be_read() {
    let folder = folder("R1 when A and x > 1.1250 then B\nR2 when A and abs(y) > 2 then not B", "");
    let patches = said(&folder, "fix");
    assert!(patches.contains("unless x > 1.1250"), "{patches}");
    assert!(patches.contains("unless abs(y) > 2"), "{patches}");
}

#[test]
fn scenarios_and_logs_give_decimals() {
    let folder = folder("R when A and abs(x) > FEVER then B within 1 minute", "");
    for (value, status) in
        [("37.500001", 0), ("-38", 0), ("37.5", 1), ("-37.5", 1), ("37.5000001", 2), ("high", 2)]
    {
        folder.write("it.scenario", format!("at 0: A, x = {value}\nmust B within 1 minute"));
        assert_eq!(folder.run("test rules.sleec it.scenario").status, status, "{value}");
    }
    for (value, status) in [("37.5", 0), ("-37.5", 0), ("-37.6", 1), ("37.5000001", 1), ("38", 1)] {
        folder.write("log.csv", format!("time,event,x\n0,A,{value}\n100,,\n"));
        assert_eq!(folder.run("replay rules.sleec log.csv").status, status, "{value}");
    }
}

#[test]
fn the_library_takes_and_gives_decimals() {
    let rules = Specification::parse(&text("R when A and x > FEVER then B", "")).unwrap();
    let fires = |state: State| rules.replay(&[state.with_event("A")]).map(|it| it.fired.len());
    let at = |millionths| State::at(0).with_measure("x", Decimal::from_millionths(millionths));
    assert_eq!(fires(State::at(0).with_measure("x", 38)), Ok(1));
    assert_eq!(
        fires(State::at(0).with_measure("x", i64::MAX)),
        Err(TraceError::WrongValue("x".into()))
    );
    for (millionths, firings) in [(37_500_000, 0), (37_500_001, 1), (-1, 0), (i64::MAX, 1)] {
        let sent = serde_json::to_string(&at(millionths)).unwrap();
        assert_eq!(fires(at(millionths)), Ok(firings));
        assert_eq!(fires(serde_json::from_str(&sent).unwrap()), Ok(firings), "{sent}");
    }
    assert_eq!(Decimal::from_millionths(-50_000).to_string(), "-0.05");
    for rounded in ["0.0000001", "9000000000000.000001"] {
        assert!(serde_json::from_str::<Decimal>(rounded).is_err(), "{rounded}");
    }
}

#[test]
fn a_finding_that_turns_on_months_or_years_says_so() {
    let (month, year) = ("counts a month as 30 days.", "counts a year as 365 days.");
    let both = "counts a month as 30 days and a year as 365 days.";
    let concern = "concern_start c when A then not B within 40 days concern_end";
    for (rules, rest, expected) in [
        ("R1 when A then B within 1 month R2 when A then B within 30 days", "", Some(month)),
        ("R1 when A then B within 12 months R2 when A then B within 1 year", "", Some(both)),
        ("R1 when A then B within 1 year R2 when C then not B within 400 days", "", Some(year)),
        ("R1 when A then B every 1 year R2 when A then B every 365 days", "", Some(year)),
        ("R1 at most 2 B within 1 month R2 at most 2 B within 2 days", "", Some(month)),
        ("R1 never B when A happened in the last 1 year R2 when C then B", "", Some(year)),
        ("R1 when A then B within 2 months", concern, Some(month)),
        ("R1 when C then B within 2 months", concern, None),
        ("R1 when A and x > 1 and x < 1 then B within 1 month", "", None),
        ("R1 when A then B R2 when A then B R3 when C then A within 1 year", "", None),
    ] {
        let folder = folder(rules, rest);
        let file = checked(&folder, "check");
        let results = file["results"].as_array().unwrap().iter();
        let messages = results.filter_map(|it| it["message"].as_str());
        let messages: String = messages.chain(each(&file["conflicts"], "message")).collect();
        // The rule book, which follows the findings, has a note for every rule.
        let page = said(&folder, "check --format html");
        let findings = page.split_once("class=\"book\"").unwrap().0.to_owned();
        for output in [messages, said(&folder, "check"), findings] {
            let found = [month, year, both].into_iter().find(|note| output.contains(note));
            assert_eq!(found, expected, "{rules}: {output}");
        }
    }
}

#[test]
fn so_do_the_other_commands() {
    let folder = folder("R1 when A then B within 1 month", "");
    folder.write("new.sleec", text("R1 when A then B within 31 days", ""));
    folder.write(
        "core.sleec",
        text("R1 when A then B within 1 month R2 when C then not B within 1 day", ""),
    );
    folder.write("days.scenario", "at 0: A\nmust B within 29 days");
    folder.write("months.scenario", "at 0: A\nmust B within 1 month");
    folder.write("log.csv", "time,event\n0,A\n2600000,B\n");
    for command in [
        "diff rules.sleec new.sleec",
        "realizability core.sleec",
        "test rules.sleec days.scenario",
        "test new.sleec months.scenario",
        "ask rules.sleec --after A",
        "replay rules.sleec log.csv",
    ] {
        let output = said(&folder, command);
        assert!(output.contains("This counts a month as 30 days."), "{command}: {output}");
    }
}
