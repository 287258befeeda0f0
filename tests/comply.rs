//! `wfcheck comply`, and `wfcheck verify` on its proofs.

mod common;

use std::fs;

use common::{Folder, Run, each};
use itertools::Itertools;
use serde_json::{Value, json};

const SIGNATURE: &str = "ask(who:string, record:int)\napprove(int)\ndelete(int)\ntick()\n";
const APPROVED: (&str, &str) = ("approved", "ask(_, r) IMPLIES EVENTUALLY[1d,10d] approve(r)");
const DELETED: (&str, &str) = ("deleted", "approve(r) IMPLIES EVENTUALLY[1d,20d] delete(r)");
const ASIDE: (&str, &str) = ("aside", "tick() IMPLIES NOT delete(0)");
const ERASED: &str = "ask(_, r) IMPLIES EVENTUALLY[0,30d] delete(r)";

fn question(requirements: &[(&str, &str)], property: &str) -> Folder {
    let folder = Folder::with(&[("s.sig", SIGNATURE), ("goal.mfotl", property)]);
    for (name, text) in requirements {
        folder.write(&format!("given/{name}.mfotl"), text);
    }
    folder
}

fn comply(folder: &Folder, options: &str) -> Run {
    let given = if folder.path().join("given").exists() { "--requirements given" } else { "" };
    folder.run(&format!("comply --sig s.sig {given} --property goal.mfotl {options}"))
}

#[track_caller]
fn answer(folder: &Folder, options: &str, status: i32) -> Value {
    let run = comply(folder, &format!("--format json {options}"));
    assert_eq!(run.status, status, "{run:?}");
    run.json()
}

#[track_caller]
fn assert_says(folder: &Folder, options: &str, words: &str) {
    let text = comply(folder, options).stdout;
    assert!(text.split_whitespace().join(" ").contains(words), "{text}");
}

/// The code, line and column of each error.
fn errors(folder: &Folder) -> Vec<String> {
    let files = answer(folder, "", 2)["files"].take();
    let errors =
        files.as_array().unwrap().iter().flat_map(|it| it["diagnostics"].as_array().unwrap());
    errors
        .map(|it| format!("{} {}:{}", it["code"].as_str().unwrap(), it["line"], it["column"]))
        .collect()
}

#[test]
fn a_property_that_holds_names_only_the_requirements_it_needs() {
    let folder = &question(&[APPROVED, ASIDE, DELETED], ERASED);
    let answer = answer(folder, "", 0);
    assert_eq!(answer["verdict"], "holds");
    assert_eq!(each(&answer["because"], "name"), ["approved", "deleted"]);
    assert_eq!(answer["vacuous"], Value::Null);
    assert_says(folder, "", "It follows from approved and deleted");
}

#[test]
fn one_second_less_is_violated_and_the_log_has_the_trace() {
    let property = "ask(\"Ann\", 7) IMPLIES EVENTUALLY[0,30d) delete(7)";
    let folder = &question(&[APPROVED, DELETED], property);
    let answer = answer(folder, "--log out.log", 1);
    assert_eq!((&answer["verdict"], &answer["volume"]), (&json!("violated"), &json!(3)));
    assert_eq!(
        answer["trace"][0],
        json!({"time": 0, "events": [{"name": "ask", "arguments": ["Ann", 7]}]})
    );
    let log = fs::read_to_string(folder.path().join("out.log")).unwrap();
    assert_eq!(log, "@0 ask(\"Ann\", 7)\n@864000 approve(7)\n@2592000 delete(7)\n");
    assert_says(folder, "", "This trace of 3 events meets every requirement");
}

#[test]
fn the_log_never_replaces_an_input() {
    let folder = &question(&[ASIDE], ERASED);
    for input in ["s.sig", "goal.mfotl", "given/aside.mfotl"] {
        let read = || fs::read(folder.path().join(input)).unwrap();
        let before = read();
        assert_eq!(comply(folder, &format!("--log {input}")).status, 2, "{input}");
        assert_eq!(read(), before);
    }
}

#[test]
fn a_counterexample_beyond_the_bound_is_unknown() {
    let countdown = ("countdown", "approve(r) AND r > 1 IMPLIES ONCE[1,*) approve(r - 1)");
    let folder = &question(&[countdown], "NOT approve(6)");
    let short = answer(folder, "--bound 5", 3);
    assert_eq!(
        [&short["verdict"], &short["reason"], &short["none_up_to"]],
        [&json!("unknown"), &json!("bound"), &json!(5)]
    );
    assert_says(folder, "--bound 5", "There is no counterexample of up to 5 events");
    assert_eq!(answer(folder, "--bound 6", 1)["volume"], 6);
}

#[test]
fn time_points_without_events_are_as_few_as_can_be() {
    let answer = answer(&question(&[], "NOT NEXT[2,2] NEXT[1h,1h] TRUE"), "--bound 1", 1);
    let points = [0, 2, 3602].map(|time| json!({"time": time, "events": []}));
    assert_eq!(answer["trace"], json!(points));
}

#[test]
fn contradictory_requirements_are_pointed_out() {
    let folder = &question(&[("always", "tick()"), ("never", "NOT ONCE tick()"), DELETED], ERASED);
    let hollow = &answer(folder, "", 0)["vacuous"];
    assert_eq!(hollow["kind"], "contradiction");
    assert_eq!(each(&hollow["because"], "name"), ["always", "never"]);
    assert_says(folder, "", "the requirements contradict one another");
}

#[test]
fn a_subject_that_cannot_happen_is_pointed_out() {
    for property in [ERASED, &format!("ALWAYS FORALL r. {ERASED}")] {
        let folder = &question(&[APPROVED, ("refused", "NOT approve(_)")], property);
        let hollow = &answer(folder, "", 0)["vacuous"];
        assert_eq!(hollow["kind"], "no-subject");
        assert_eq!(each(&hollow["because"], "name"), ["approved", "refused"]);
        assert_says(folder, "", "its subject can never happen");
    }
}

#[test]
fn only_what_stands_before_implies_is_a_subject() {
    let given = [("ticks", "tick()"), ("refused", "NOT approve(_)")];
    for property in ["tick() OR delete(1)", "NOT (approve(1) AND delete(1))"] {
        assert_eq!(
            answer(&question(&given, property), "", 0)["vacuous"],
            Value::Null,
            "{property}"
        );
    }
}

#[test]
fn a_proof_verifies_until_what_it_rests_on_changes() {
    let folder = &question(&[APPROVED, ASIDE, DELETED], ERASED);
    answer(folder, "--proofs proofs", 0);
    let verify =
        || folder.run("verify s.sig proofs --requirements given --property goal.mfotl").status;
    assert_eq!(verify(), 0);
    folder.write("given/aside.mfotl", "NOT ask(\"Ann\", 1)");
    assert_eq!(verify(), 0);
    folder.write("goal.mfotl", ERASED.replace("30d", "29d"));
    assert_eq!(verify(), 1);
    folder.write("goal.mfotl", ERASED);
    folder.write("given/deleted.mfotl", DELETED.1.replace("20d", "21d"));
    assert_eq!(verify(), 1);
    fs::remove_file(folder.path().join("given/deleted.mfotl")).unwrap();
    assert_eq!(verify(), 1);
}

#[test]
fn each_error_is_at_its_place() {
    for (property, expected) in [
        ("", "syntax 1:1"),
        ("tick() and tick()", "syntax 1:8"),
        ("tick() AND\n  (tick()", "syntax 2:10"),
        ("tick() (* open", "syntax 1:8"),
        ("ask(\"open, 1)", "syntax 1:5"),
        ("delete(_ + 1)", "syntax 1:8"),
        ("tick() IMPLIES delete(r)", "unguarded-variable 1:23"),
        ("EXISTS r. r > 0", "unguarded-variable 1:8"),
        ("NOT delete(1, 2)", "wrong-arity 1:5"),
        ("LET f(x) = delete(x) IN f()", "wrong-arity 1:25"),
        ("NOT delet(1)", "undeclared-name 1:5"),
        ("LET f() = delete(r) IN TRUE", "undeclared-name 1:18"),
        ("LET f(x, x) = TRUE IN TRUE", "duplicate-definition 1:5"),
        ("delete(\"one\")", "type-mismatch 1:8"),
        ("ask(w, r) IMPLIES w = r", "type-mismatch 1:19"),
        ("ask(w, _) IMPLIES w < \"b\"", "type-mismatch 1:19"),
        ("ONCE[2m,5] tick()", "invalid-duration 1:5"),
        ("delete(1.5)", "unsupported 1:8"),
        ("ask(w, _) IMPLIES w MATCHES x", "unsupported 1:21"),
        ("(n <- AVG r delete(r)) IMPLIES n < 3", "unsupported 1:7"),
        ("(n <- SUM s delete(r)) IMPLIES n < 3", "undeclared-name 1:11"),
        ("(n <- CNT r; g delete(r)) IMPLIES n < 3", "undeclared-name 1:14"),
        ("(n <- MAX w ask(w, _)) IMPLIES n < 3", "type-mismatch 1:11"),
        ("(n <- CNT r r > 0) IMPLIES n < 3", "unguarded-variable 1:13"),
        ("(n <- MAX i ONCE tp(i)) IMPLIES n < 3", "unsupported 1:18"),
        ("delete(r) IMPLIES 2 / r > 0", "unsupported 1:19"),
        ("delete(r) IMPLIES r MOD 0 > 0", "unsupported 1:19"),
        ("delete(r) IMPLIES r MOD 2 + 1 > 0", "syntax 1:21"),
        ("delete(r) IMPLIES r.owner = 1", "unsupported 1:20"),
        ("delete(r) IMPLIES r * r > 0", "unsupported 1:19"),
        ("LETPAST f() = tick() IN f()", "unsupported 1:1"),
        ("NOT tp(i)", "unsupported 1:5"),
        ("delete(99999999999999999999)", "limit-exceeded 1:8"),
        ("ONCE[0,999999999999999999d] tick()", "limit-exceeded 1:5"),
    ] {
        assert_eq!(errors(&question(&[], property)), [expected], "{property}");
    }
    for (signature, expected) in [
        ("a(x:regexp)", "unsupported 1:5"),
        ("event a { x: int }", "unsupported 1:9"),
        ("a()\na(int)", "duplicate-definition 2:1"),
        ("a(int", "syntax 1:6"),
    ] {
        let folder = question(&[], "TRUE");
        folder.write("s.sig", signature);
        assert_eq!(errors(&folder), [expected], "{signature}");
    }
}

#[test]
fn the_errors_of_all_files_are_reported() {
    let folder = question(&[("one", "tock()"), ("two", "tick(1)")], "delete(r)");
    assert_eq!(
        errors(&folder),
        ["undeclared-name 1:1", "wrong-arity 1:1", "unguarded-variable 1:8"]
    );
}

#[test]
fn formulas_past_a_limit_are_refused() {
    let chain = |use_of: &dyn Fn(usize) -> String| {
        let rest = (1..60).map(|it| format!("LET f{it}(x) = {} IN ", use_of(it - 1))).join("");
        format!("LET f0(x) = delete(x) IN {rest} f59(1)")
    };
    for property in [
        " ".repeat(1 << 20) + "TRUE",
        "(".repeat(300) + "TRUE" + &")".repeat(300),
        "NOT ".repeat(5000) + "TRUE",
        "TRUE IMPLIES ".repeat(5000) + "TRUE",
        "TRUE AND ".repeat(15_000) + "TRUE",
        "tick() EQUIV ".repeat(40) + "TRUE",
        chain(&|it| format!("f{it}(x) AND f{it}(x)")),
        chain(&|it| format!("f{it}(x + x)")),
        (0..40).map(|it| format!("(approve(x{it}) OR delete(x{it}))")).join(" AND ")
            + " IMPLIES tick()",
    ] {
        let errors = errors(&question(&[], &property));
        assert!(
            errors.len() == 1 && errors[0].starts_with("limit-exceeded"),
            "{property:.60}: {errors:?}"
        );
    }
    for unclosed in ["(* ", "\\\""] {
        assert!(errors(&question(&[], &unclosed.repeat(300_000)))[0].starts_with("syntax"));
    }
}

#[test]
fn separate_choices_do_not_multiply() {
    let choices = ["(EXISTS r. approve(r) OR delete(r))"; 40].join(" AND ");
    assert_eq!(answer(&question(&[], &format!("NOT ({choices})")), "", 1)["volume"], 1);
}

#[test]
fn values_and_times_past_64_bits_are_exact() {
    let (most, thrice) = (i64::MAX, (i128::from(i64::MAX) * 3).to_string());
    let later = format!("NEXT[{most},{most}] ").repeat(3);
    for property in
        [format!("delete(r) IMPLIES NOT r = {most} + {most} + {most}"), format!("NOT {later} TRUE")]
    {
        let run = comply(&question(&[], &property), "--format json");
        assert!(run.status == 1 && run.stdout.contains(&thrice), "{run:?}");
    }
}

#[test]
fn control_characters_in_strings_stay_text() {
    let text = "a\u{1b}[2J\u{7}\r\n\u{202e}\u{9b}b";
    let folder = &question(&[], &format!("ask(w, _) IMPLIES NOT w = \"{text}\""));
    assert_eq!(answer(folder, "", 1)["violation"]["values"]["w"], text);
    let broken = &question(&[], &format!("delete(\"{text}\")"));
    // The JSON of an error does not quote the file.
    for (folder, options) in [(folder, ""), (folder, "--format json"), (broken, "")] {
        let run = comply(folder, &format!("--color never {options}"));
        let output = run.stdout + &run.stderr;
        assert!(output.contains("[2J"), "{output:?}");
        assert!(!output.contains(['\u{1b}', '\u{7}', '\r', '\u{202e}', '\u{9b}']), "{output:?}");
    }
    let timeline = comply(folder, "").stdout;
    assert!(
        timeline.lines().any(|it| it.contains("ask(\"a") && it.contains("b\", ")),
        "{timeline}"
    );
}

#[test]
fn monitoring_policies_keep_their_meaning() {
    for (requirement, property, status) in [
        ("NOT (approve(r) AND delete(r))", "NOT (approve(_r) AND delete(_r))", 1),
        ("NOT (approve(_r) AND delete(_r))", "NOT (approve(1) AND delete(2))", 0),
        ("approve(r) IMPLIES ask(_who, r)", "approve(1) IMPLIES ask(_, 1)", 0),
        (
            "approve(r) IMPLIES delete(r + 1)",
            "(EXISTS r. approve(r) AND s = r + 1) IMPLIES delete(s)",
            0,
        ),
        (
            "approve(r) IMPLIES delete(r)",
            "LET twice(s) = EXISTS r. approve(r) AND s = 2 * r IN twice(t) IMPLIES delete(t)",
            1,
        ),
        (
            "approve(r) EQUIV delete(r)",
            "((approve(r) AND s = r) OR (delete(s) AND r = s)) IMPLIES approve(s)",
            0,
        ),
        ("tick() IMPLIES ONCE[1,*) approve(1)", "tick() IMPLIES PREVIOUS TRUE", 0),
        ("tick() IMPLIES EVENTUALLY[1,5] approve(1)", "tick() IMPLIES NEXT[1,5] TRUE", 0),
    ] {
        let folder = question(&[("given", requirement)], property);

        assert_eq!(comply(&folder, "").status, status, "{property}");
    }
}

#[test]
fn a_subject_that_never_happens_is_noticed_however_it_is_spelt() {
    let never = ("never", "NOT (tick() AND approve(1))");
    for (property, is_hollow) in [
        ("tick() IMPLIES approve(1) IMPLIES delete(1)", true),
        ("NOT (tick() AND approve(1) AND NOT delete(1))", true),
        ("NOT tick() OR NOT approve(1) OR delete(1)", true),
        ("LET ok() = tick() AND approve(1) IMPLIES delete(1) IN ok()", true),
        (
            "(tick() AND approve(1) IMPLIES delete(1)) AND (tick() AND approve(1) IMPLIES delete(2))",
            true,
        ),
        ("tick() IMPLIES NOT approve(1)", false),
        ("NOT (tick() AND approve(1))", false),
        ("tick() AND approve(1) IMPLIES tick()", false),
    ] {
        let answer = answer(&question(&[never], property), "", 0);
        assert_eq!(answer["vacuous"]["kind"] == "no-subject", is_hollow, "{property}");
    }
}

#[test]
fn no_requirement_in_a_folder_is_passed_over() {
    let folder = question(&[APPROVED, ("deep/down/deleted", DELETED.1)], ERASED);
    answer(&folder, "", 0);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("gone", folder.path().join("given/lost.mfotl")).unwrap();
        answer(&folder, "", 2);
    }
}

#[test]
fn likely_slips_get_their_cure() {
    assert_says(&question(&[], "approve(r) AND NOT ONCE ask(_, r)"), "", "put `NOT (…)` round it");
    assert_says(&question(&[], "// always\nTRUE"), "", "start a comment with `#`");
    let folder = question(&[], "TRUE");
    assert!(comply(&folder, "--format json --log -").stderr.contains("cannot share"));
    assert!(folder.run("verify s.sig proofs").stderr.contains("--property"));
}

#[test]
fn policies_are_read_as_their_authors_write_them() {
    let signature =
        "ask(who:string, record:int)- approve(int)+ delete(int)+- tick() heat(int, float)";
    for (written, plain) in [
        ("□ (∀r. delete(r) → ⧫[0,∞) approve(r))", "delete(r) IMPLIES ONCE approve(r)"),
        (
            "∀r. delete(r) →:L (¬ tick() S[1,5] approve(r))",
            "delete(r) IMPLIES (NOT tick() SINCE[1,5] approve(r))",
        ),
        (
            "tick() → (○ ⊤ ∨ ⊥) ∧ (◊[0,3] ∃r. delete(r))",
            "tick() IMPLIES (NEXT TRUE) AND (EVENTUALLY[0,3] delete(_))",
        ),
        (
            "tick() → (● tick()) ↔ ■ tick()",
            "tick() IMPLIES ((PREV tick()) EQUIV PAST_ALWAYS tick())",
        ),
        ("delete(?r) AND approve(?r') IMPLIES ?r = ?r'", "delete(r) AND approve(s) IMPLIES r = s"),
        ("heat(r, _) IMPLIES delete(r)", "heat(r, _) IMPLIES delete(r)"),
    ] {
        for (given, goal) in [(written, plain), (plain, written)] {
            let folder = question(&[("given", given)], goal);
            folder.write("s.sig", signature);
            assert_eq!(each(&answer(&folder, "", 0)["because"], "name"), ["given"], "{goal}");
        }
    }
    let folder = question(&[], "heat(r, t) IMPLIES delete(r)");
    folder.write("s.sig", signature);
    assert_eq!(errors(&folder), ["unsupported 1:9"]);
}

#[test]
fn a_violation_is_read_as_one_where_an_option_says_so() {
    let violation = "delete(r) AND NOT ONCE approve(r)";
    assert_eq!(answer(&question(&[], violation), "--negate", 1)["volume"], 1);
    let folder = &question(&[("given", violation)], violation);
    answer(folder, "--negate --negate-requirements --proofs .", 0);
    let verify =
        "verify s.sig . --requirements given --property goal.mfotl --negate --negate-requirements";
    assert_eq!(folder.run(verify).status, 0);
    assert_says(folder, "--negate", "use `--negate-requirements`");
    assert_says(&question(&[], ERASED), "--negate", "leave out `--negate`");
}

#[test]
fn several_time_points_in_a_second_can_break_what_holds_with_one() {
    let folder = &question(
        &[("given", "delete(r) IMPLIES ONCE[0,0] approve(r)")],
        "delete(7) IMPLIES approve(7)",
    );
    assert_eq!(answer(folder, "--proofs .", 0)["same_second"], false);
    assert_says(folder, "", "assumes at most one time point a second");
    let verify = "verify s.sig . --requirements given --property goal.mfotl";
    assert_eq!(
        [verify, &format!("{verify} --same-second")].map(|it| folder.run(it).status),
        [0, 1]
    );
    assert_eq!(answer(folder, "--same-second --log out.log", 1)["violation"]["point"], 1);
    assert_eq!(
        fs::read_to_string(folder.path().join("out.log")).unwrap(),
        "@0 approve(7)\n@0 delete(7)\n"
    );
}

/// The volume of a smallest counterexample. Without one, the property holds by a proof that verifies.
#[track_caller]
fn volume(given: &[&str], property: &str) -> Option<u64> {
    let named = ["first", "second"].into_iter().zip(given.iter().copied()).collect_vec();
    let folder = question(&[&named[..], &[("aside", "TRUE")]].concat(), property);
    let answer = comply(&folder, "--format json --proofs .").json();
    if answer["verdict"] != "violated" {
        let verified =
            folder.run("verify s.sig goal.holds.proof --requirements given --property goal.mfotl");
        assert!(
            answer["verdict"] == "holds" && verified.status == 0,
            "{property}: {answer} {verified:?}"
        );
        return None;
    }
    assert_eq!(answer["may_be_smaller"], false, "{property}");
    answer["volume"].as_u64()
}

#[test]
fn aggregations_mean_what_they_do_to_a_monitor() {
    let sevens = "delete(r) IMPLIES r = 7";
    for (given, property, expected) in [
        (&[][..], "(n <- CNT r ONCE[0,1h] delete(r)) IMPLIES n <= 3", Some(4)),
        // Equal tuples count once, unless a time tells them apart.
        (&[sevens], "(s <- SUM r ONCE delete(r)) IMPLIES s < 20", None),
        (&[sevens], "(s <- SUM r ONCE delete(r) AND ts(t)) IMPLIES s < 20", Some(3)),
        (&[sevens], "(n <- CNT i ONCE delete(_) AND tp(i)) IMPLIES n < 2", Some(2)),
        // Of nothing, the result is 0. A group with nothing in it has none.
        (&[sevens], "(m <- MIN r ONCE delete(r)) IMPLIES m = 7", Some(0)),
        (&[], "(n <- CNT r; w ONCE ask(w, r)) IMPLIES n > 0", None),
        (&[], "(n <- CNT r; w ONCE ask(w, r)) IMPLIES n < 3", Some(3)),
        (&[], "delete(r) AND (m <- MAX r ONCE delete(r)) IMPLIES r <= m", None),
        (&[], "(m <- MAX n (n <- CNT r; w ONCE ask(w, r))) IMPLIES m < 2", Some(2)),
    ] {
        assert_eq!(volume(given, property), expected, "{property}");
    }
}

#[test]
fn a_limit_over_a_longer_window_gives_one_over_a_shorter() {
    let small = "ask(_, r) IMPLIES 0 < r AND r < 3";
    for operator in ["CNT", "SUM"] {
        let limit = |window| {
            format!(
                "ask(w, _) AND (s <- {operator} r; w ONCE[0,{window}] ask(w, r) AND ts(t)) IMPLIES s <= 10000"
            )
        };
        assert_eq!(volume(&[&limit("7d"), small], &limit("1d")), None);
    }
    // A negative amount can hide a large one.
    let limit = |window| {
        format!("(s <- SUM r ONCE[0,{window}] delete(r)) AND delete(_) IMPLIES s <= 10000")
    };
    assert_eq!(volume(&[&limit("7d")], &limit("1d")), Some(2));
}

#[test]
fn division_rounds_towards_zero_and_time_stamps_start_at_zero() {
    for (property, expected) in [
        ("delete(r) IMPLIES r MOD 2 = 0 OR r MOD 2 = 1", Some(1)),
        ("delete(r) AND r = -7 IMPLIES r / 2 = -3 AND r MOD 2 = -1 AND r / -2 = 3", None),
        ("delete(r) IMPLIES 3 * (r / 3) + r MOD 3 = r", None),
        ("ts(t) IMPLIES t >= 0", None),
        ("delete(r) AND ts(t) AND (ONCE[0,5] approve(r) AND ts(u)) IMPLIES t - u <= 5", None),
    ] {
        assert_eq!(volume(&[], property), expected, "{property}");
    }
    let late = answer(&question(&[], "tick() AND ts(t) IMPLIES NOT t = 500"), "", 1);
    assert_eq!(late["trace"][0]["time"], 500);
}

#[test]
fn a_count_past_the_bound_is_unknown_and_says_how_far_it_got() {
    let short =
        answer(&question(&[], "(n <- CNT r ONCE delete(r)) IMPLIES n < 1000"), "--bound 3", 3);
    assert_eq!((&short["reason"], &short["none_up_to"]), (&json!("bound"), &json!(3)));
}
