//! Warnings, with and without the solver, and comments that allow findings.

mod common;
mod phrasing;

use common::{Folder, Run, each, with_definitions};

fn run(text: &str, command: &str) -> Run {
    Folder::with_rules(text).run(&format!("{command} --format json"))
}

/// Each diagnostic that no comment allows, as its code and the text from its place on.
fn warnings(text: &str, command: &str) -> Vec<(String, String)> {
    let diagnostics = run(text, command).files()[0]["diagnostics"].as_array().unwrap().clone();
    let open = diagnostics.iter().filter(|it| it["allowed"].is_null());
    let placed = open.map(|it| {
        let [line, column] = ["line", "column"].map(|key| it[key].as_u64().unwrap() as usize - 1);
        let rest = text.lines().nth(line).unwrap().chars().skip(column);
        (it["code"].as_str().unwrap().to_owned(), rest.collect())
    });
    placed.collect()
}

#[track_caller]
fn assert_warns(text: &str, command: &str, expected: &[(&str, &str)]) {
    let found = warnings(text, command);
    let matches = |((code, rest), (wanted, start)): (&(String, String), &(&str, &str))| {
        code == wanted && rest.starts_with(start)
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(matches),
        "{text}\n{found:?}"
    );
}

fn rules(rules: &str) -> String {
    with_definitions(&format!("rule_start\n{rules}\nrule_end"))
}

#[test]
fn lint_finds_what_needs_no_solver() {
    let text = "def_start
        event Fall as environment  event Call  event CALL  event Answer as environment  event Idle
        measure risk: scale(low, Low)  measure spare: boolean
        constant WAIT = 5  constant SOON = WAIT  constant NEVER = 9
      def_end rule_start
        R1 when Fall and risk = low then Answer within SOON minutes
        R2 when Call then Answer within 1 minute otherwise CALL
        R3 when Call then Answer else CALL
        r3 when Call then not Answer
      rule_end";
    let expected = [
        ("similar-names", "CALL"),
        ("unused-definition", "Idle"),
        ("similar-names", "Low"),
        ("unused-definition", "spare"),
        ("unused-definition", "NEVER"),
        ("environment-demand", "Answer within SOON"),
        ("similar-names", "r3"),
        ("environment-prohibition", "not Answer"),
    ];
    assert_warns(text, "lint", &expected);
    let folder = Folder::with_rules(text);
    assert_eq!(folder.run("lint").status, 0);
    assert_eq!(folder.run("lint").stdout.matches("[unused-definition]").count(), 3);
    assert!(folder.run("check").stdout.contains("They are Idle, spare and NEVER."));
    assert_eq!(Folder::with_rules("rule_start").run("lint").status, 2);
}

#[test]
fn the_solver_finds_constant_conditions_and_dead_defeaters() {
    let table: [(&str, &[(&str, &str)]); 8] = [
        ("R when A and (p or not p) then B", &[("constant-condition", "p or not p")]),
        ("R when A and (q or risk > high) then B", &[("constant-condition", "risk > high")]),
        ("R when A then B unless risk >= low then C", &[("constant-condition", "risk >= low")]),
        ("R when A and p then B unless not p", &[("dead-defeater", "unless not p")]),
        ("R when A then B unless p and q then C unless p", &[("dead-defeater", "unless p and q")]),
        ("R when A then {B unless p then C} unless p", &[("dead-defeater", "unless p then C")]),
        ("R when A then B unless p then C unless p and q", &[]),
        ("R when A and p then B within 1 hour otherwise {C unless not p}", &[]),
    ];
    for (rule, expected) in table {
        assert_warns(&rules(rule), "check", expected);
        assert_warns(&rules(rule), "check --no-shortcuts", expected);
        assert_warns(&rules(rule), "lint", &[]);
    }
}

#[test]
fn impossible_relations_and_events_come_first() {
    let with = |relations: &str| {
        let rules = "rule_start R when A and p then B  R when B then C unless p rule_end";
        with_definitions(&format!("{rules}\nrelation_start\n{relations}\nrelation_end"))
    };
    let repeated = ("duplicate-name", "R when B");
    let table: [(&str, &[(&str, &str)]); 5] = [
        (
            "measure invariant p\nmeasure invariant not p",
            &[("impossible-relations", "measure invariant not"), repeated],
        ),
        ("witness A C\nmutualExclusive A C", &[("impossible-event", "A event B"), repeated]),
        ("mutualExclusive C A\ncausation C true", &[("impossible-event", "A event B"), repeated]),
        ("happenBefore A A", &[("impossible-event", "A event B"), repeated]),
        ("forbid B p", &[repeated, ("dead-defeater", "unless p")]),
    ];
    for (relations, expected) in table {
        assert_warns(&with(relations), "check", expected);
    }
    let text = Folder::with_rules(&with(table[0].0)).run("check").stdout;
    assert!(text.starts_with("warning[impossible-relations]"), "{text}");
}

const REDUNDANT: &str = "R1 when A then B\nR2 when A and p then B";
const TWO_CONFLICTS: &str = "R1 when A then B\nR2 when C then not B\nR3 when D then not B";

#[test]
fn an_allow_stands_above_on_or_inside_its_item() {
    for allowed in [
        "// wfcheck: allow(redundancy) kept for the auditors\nR2 when A and p then B",
        "// WFCheck: Allow(Redundancy): kept for the auditors\n// More.\n\nR2 when A and p then B",
        "R2 when A and p then B // wfcheck: allow(redundancy) kept for the auditors",
        "R2 when A and p /* wfcheck: allow(redundancy) kept for the auditors */\n then B",
    ] {
        let text = rules(&format!("R1 when A then B\n{allowed}\nR3 when C then D"));
        let run = run(&text, "redundancy");
        let result = &run.files()[0]["results"][1];
        assert_eq!((run.status, &result["verdict"]), (0, &"issue".into()), "{allowed}");
        assert_eq!(result["allowed"], true);
        assert_eq!(result["allow_reason"], "kept for the auditors");
        let told = Folder::with_rules(&text).run("check").stdout;
        assert_eq!(
            told,
            "Checked 3 rules: no issues. The system can always obey. Comments allow 1 finding.\n"
        );
    }
    assert_eq!(run(&rules(REDUNDANT), "check").status, 1);
}

#[test]
fn an_allowed_conflict_hides_no_other() {
    let one = rules(&format!("// wfcheck: allow(situational with R2)\n{TWO_CONFLICTS}"));
    let checked = run(&one, "check");
    let allowed: Vec<_> =
        (0..2).map(|it| checked.files()[0]["conflicts"][it]["allowed"] == true).collect();
    assert_eq!((checked.status, allowed), (1, vec![true, false]));
    assert_eq!(run(&one, "conflicts --rule R2").status, 0);
    assert_eq!(run(&one, "conflicts --rule R1").status, 1);
    let both = one.replace("with R2", "with R2, situational with R3");
    assert_eq!(run(&both, "check").status, 0);
}

#[test]
fn one_allow_accepts_what_is_told_as_one_finding() {
    for text in [
        "R1 when A then B // wfcheck: allow(vacuous with R2)\nR2 when A then not B",
        "R1 when A then B\nR2 when A then B // wfcheck: allow(redundancy)",
    ] {
        assert_eq!(run(&rules(text), "check").status, 0, "{text}");
        assert_warns(&rules(text), "check", &[]);
    }
}

#[test]
fn an_allow_that_matches_nothing_is_a_warning() {
    for (comment, code, help) in [
        ("allow(redundancy)", "unused-allow", "no such finding"),
        ("allow(situational)", "unused-allow", "`allow(situational with R2)` or"),
        ("allow(situational with R2, R3)", "unused-allow", "name just the other rules"),
        ("allow(insufficiency)", "unused-allow", "not about this kind of item"),
        ("allow(mixed-and-or)", "unused-allow", "remove it"),
        ("allow(dead-defeater)", "unused-allow", "remove it"),
        ("allow(redundency)", "invalid-allow", "did you mean `redundancy`"),
        ("allow redundancy", "invalid-allow", "write `// wfcheck: allow("),
    ] {
        let run = run(&rules(&format!("// wfcheck: {comment}\n{TWO_CONFLICTS}")), "check");
        let diagnostics = &run.files()[0]["diagnostics"];
        assert_eq!((run.status, each(diagnostics, "code")), (1, vec![code]), "{comment}");
        assert!(each(diagnostics, "help")[0].contains(help), "{comment}: {diagnostics}");
    }
    let not_asked = rules(&format!("// wfcheck: allow(redundancy)\n{TWO_CONFLICTS}"));
    assert_warns(&not_asked, "conflicts", &[]);
}

#[test]
fn a_warning_can_be_allowed_too() {
    let text = "def_start event A\n event Spare // wfcheck: allow(unused-definition) next year\ndef_end
        rule_start R when A then A unless false // wfcheck: allow(dead-defeater, redundancy)\nrule_end";
    assert_warns(text, "check", &[]);
    assert_eq!(each(&run(text, "lint").files()[0]["diagnostics"], "allow_reason"), ["next year"]);
}

#[test]
fn an_allow_that_fits_two_conflicts_accepts_neither() {
    let text = rules(
        "R1 when A then B // wfcheck: allow(situational with R9)\nR9 when C then not B\nR9 when D then not B",
    );
    let run = run(&text, "conflicts");
    let file = &run.files()[0];
    assert_eq!(run.status, 1);
    assert!(file["conflicts"].as_array().unwrap().iter().all(|it| it["allowed"].is_null()));
    assert!(each(&file["diagnostics"], "message").concat().contains("fits several conflicts"));
}

/// The message and help of each diagnostic, after its code.
fn said(text: &str) -> Vec<String> {
    let diagnostics = run(text, "check").files()[0]["diagnostics"].take();
    let parts = ["code", "message", "help"].map(|field| each(&diagnostics, field));
    (0..parts[0].len()).map(|it| parts.each_ref().map(|part| part[it]).join(": ")).collect()
}

#[track_caller]
fn assert_says(text: &str, expected: &[&str]) {
    let said = said(text);
    let matches = said.iter().zip(expected).all(|(said, words)| said.contains(words));
    assert!(said.len() == expected.len() && matches, "{text}\n{said:#?}");
}

#[test]
fn everyday_phrasing_gets_the_way_to_write_it() {
    for (rest, words) in [
        ("then B after 1 minute", "`within [a, b]`"),
        ("then B\n  after 1 minute", "`within [a, b]`"),
        ("then after 1 minute B", "`within [a, b]`"),
        ("then B 5 minutes later", "`within [a, b]`"),
        ("then B no sooner than 5 minutes", "`within [a, b]`"),
        ("then B not before 5 minutes", "`within [a, b]`"),
        ("then B between 1 and 5 minutes", "`within [a, b]`"),
        ("then B within 5 minutes after C", "counts from the trigger"),
        ("then B no later than 5 minutes", "`within 5 minutes`"),
        ("then B later", "`eventually`"),
        ("then B instantly", "write `immediately`"),
        ("then immediately B", "comes after the event"),
        ("then B at once unless p", "already means at once"),
        ("and |p - q| > 30 then B", "`abs(a - b)`"),
        ("and max(p, q) > 30 then B", "compare each value"),
        ("and sqrt(p) > 30 then B", "no functions such as `sqrt`"),
        ("then B unless ((not {p}) then C)", "bracket after `unless` must close before `then`"),
        ("then B unless (p unless q)", "bracket after `unless` must close before `unless`"),
        ("and (p and (q then B))", "bracket after `and` must close before `then`"),
        ("then (B unless p)", "group a response with braces"),
    ] {
        assert_says(&rules(&format!("R when A {rest}")), &[words]);
    }
}

#[test]
fn a_file_with_no_definitions_gets_one_error_with_a_block_to_paste() {
    let text = "rule_start
        R1 when Ring and {home} and risk > low then Answer within WAIT minutes
        R2 when Answer and high = {risk} and age + 1 > limit then Greet unless home = true
        R3 when Ring and age < limit then Greet
      rule_end";
    let block = "def_start
    event Ring
    event Answer
    event Greet
    measure home: boolean
    measure risk: scale(low, high)
    constant WAIT = 1
    measure age: numeric
    measure limit: numeric
def_end";
    assert_says(text, &["undeclared-name: the file has no definitions"]);
    assert_says(text, &[block]);
    assert_warns(&format!("{block}\n{text}"), "lint", &[]);
}

#[test]
fn a_repeated_definition_is_an_error_only_if_it_differs() {
    let with = |again: &str| {
        format!(
            "def_start event A measure m: scale(up, down) constant K = 5 constant L = K {again}
             event B measure n: numeric def_end
             rule_start R1 when A and m = up and n > L then B  R2 when A then not B rule_end"
        )
    };
    let verdicts =
        |text: &str| each(&run(text, "check").files()[0]["results"], "verdict").join(" ");
    for same in ["event A", "measure m: scale{up, down}", "constant K = 5", "constant L = 5"] {
        assert_says(&with(same), &["repeated-definition"]);
        assert_eq!(verdicts(&with(same)), verdicts(&with("")));
    }
    for other in [
        "event A as system",
        "measure m: boolean",
        "measure m: scale(up, down, out)",
        "measure m: scale(up, down) as system",
        "constant L = -5",
    ] {
        assert_says(&with(other), &["duplicate-definition"]);
    }
}

#[test]
fn two_scales_are_compared_by_position_unless_they_disagree() {
    let with = |levels: &str| {
        format!(
            "def_start event A event B measure m: scale(a, b) measure n: scale({levels}) def_end
             rule_start R when A and n > m and m = b then B rule_end"
        )
    };
    assert_says(&with("x, y, z"), &["foreign-level: `n` and `m` have different scales"]);
    assert_eq!(run(&with("x, y, z"), "check").status, 0);
    assert_eq!(run(&with("x, y"), "check").status, 1);
    assert_says(&with("a, x, b"), &["ambiguous-level"]);
}

#[test]
fn what_is_up_to_the_environment_cannot_be_forbidden_or_relied_on() {
    let with = |rules: &str| {
        format!(
            "def_start event A event B event User as environment
             measure p: boolean measure own: boolean as system def_end rule_start {rules} rule_end
             concern_start c when A and p and own then User within 1 minute concern_end
             purpose_start u exists B purpose_end"
        )
    };
    let forbids = "environment-prohibition: R forbids `User`";
    let relies = "assumed-away: concern c is prevented only by forbidding `User`";
    let loses = "unrealizable: the environment can force the system to break R";
    let table: [(&str, &[&str]); 6] = [
        ("R when A then not User within 2 minutes", &[forbids, relies, loses]),
        ("R never User", &[forbids, relies, loses]),
        ("R never User when p", &[forbids, loses]),
        ("R never User when own", &[]),
        ("R when A then not User within 2 minutes otherwise B", &[]),
        ("R when A then not User within 2 minutes  S never A when p", &[forbids]),
    ];
    for (rules, expected) in table {
        assert_says(&with(rules), expected);
    }
}

#[test]
fn a_gap_between_whole_numbers_is_named_as_the_cause() {
    let told = |blocks: &str| {
        let text = format!(
            "def_start event A event B measure x: numeric measure y: numeric def_end {blocks}"
        );
        let output = Folder::with_rules(&text).run("check").stdout;
        output.matches("only because `numeric` means whole numbers").count()
    };
    for (condition, expected) in [
        ("x > 37 and x < 38", 2),
        ("x > y and x < y + 1", 2),
        ("3 * x = 1", 2),
        ("(x <= 37 or x >= 38)", 1),
        ("x > 38 and x < 37", 0),
        ("x > 37 and x < 37", 0),
        ("x > 37 and x < 39", 0),
    ] {
        let rule = format!("rule_start R when A and {condition} then B rule_end");
        assert_eq!(told(&rule), expected, "{condition}");
    }
    for (blocks, expected) in [
        ("rule_start R when A and x > 37 then B unless x < 38 rule_end", 1),
        (
            "rule_start R when A and x > 1 then B rule_end relation_start includes A x < 2 relation_end",
            1,
        ),
        ("purpose_start u exists A and x > 1 and x < 2 purpose_end", 2),
        ("concern_start c exists A and x > 1 and x < 2 concern_end", 2),
        ("rule_start R when A and x > 1 then not A rule_end", 0),
    ] {
        assert_eq!(told(blocks), expected, "{blocks}");
    }
}
