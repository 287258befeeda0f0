//! `--proofs`, `verify` and `explain`, on the real binary.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Folder, Run, each, project, setting, shared, sleec_files, wfcheck};
use itertools::Itertools;

const RULES: &str = "def_start event Fall event Call def_end rule_start
R1 when Fall then Call within 2 minutes
R2 when Fall then Call within 5 minutes
rule_end";

const PROOF: &str = "proofs/rules.redundant-R2.proof";

fn proved() -> Folder {
    let folder = Folder::with_rules(RULES);
    assert_eq!(folder.run("check --proofs proofs").status, 1);
    folder
}

fn read(folder: &Folder, path: &str) -> String {
    fs::read_to_string(folder.path().join(path)).unwrap()
}

/// Proves all that a file's check refutes, and gives what `verify` says of each proof.
fn prove_and_verify(spec: &Path) -> Vec<String> {
    let folder = Folder::with(&[]);
    let check = Run::of(folder.command("check --format json --proofs .").arg(spec));
    let file = &check.files()[0];
    let results = file["results"].as_array().unwrap().iter();
    let refuted = results.filter(|result| result["check"] != "situational");
    let refuted = refuted
        .filter(|result| (result["verdict"] == "ok") == (result["check"] == "insufficiency"));
    let expected = refuted.count() + file["conflicts"].as_array().unwrap().len();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), expected, "{}", spec.display());
    if expected == 0 {
        return Vec::new();
    }
    let verify = Run::of(folder.command("verify").arg(spec).arg("."));
    assert_eq!(verify.status, 0, "{}: {}", spec.display(), verify.stdout);
    verify.stdout.lines().take(expected).map(str::to_owned).collect()
}

fn prove_folders(folders: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    folders
        .into_iter()
        .flat_map(|folder| sleec_files(&folder))
        .flat_map(|file| prove_and_verify(&file))
        .collect()
}

#[test]
fn every_refutation_has_a_proof_that_verifies() {
    let own = ["tests/semantics", "case-studies"].map(|name| project().join(name));
    let lines = prove_folders(
        own.into_iter().chain(["public", "cases/semantics"].into_iter().flat_map(shared)),
    );
    assert!(!lines.is_empty());
    for line in lines {
        assert!(line.ends_with("no solver)"), "{line}");
    }
}

#[test]
fn proofs_for_reserve_need_no_solver() {
    for line in prove_folders(shared("reserve")) {
        assert!(line.ends_with("no solver)"), "{line}");
    }
}

/// Checks that a stored folder has so many proofs, all valid, and gives what `verify` says.
#[track_caller]
fn verify_stored(name: &str, count: usize) -> String {
    let folder = project().join("tests/stored").join(name);
    let run = Run::of(wfcheck().current_dir(folder).args(["verify", "rules.sleec", "."]));
    let summary = format!("{count} valid, 0 invalid, 0 unreadable");
    assert_eq!((run.status, run.stdout.lines().last()), (0, Some(&*summary)), "{}", run.stdout);
    run.stdout
}

#[test]
fn stored_proofs_of_version_1_still_verify() {
    verify_stored("proofs-v1", 19);
}

#[test]
fn stored_proofs_of_version_2_still_verify_with_no_solver() {
    assert_eq!(verify_stored("proofs-v2", 8).matches("no solver)").count(), 8);
}

#[test]
fn stored_rules_with_priorities_and_the_past_keep_their_proofs_and_scenarios() {
    verify_stored("priorities-and-the-past", 3);
    let folder = project().join("tests/stored/priorities-and-the-past");
    let run =
        Run::of(wfcheck().current_dir(folder).args(["test", "rules.sleec", "rules.scenarios"]));
    assert!(run.status == 0 && run.stdout.contains("3 passed"), "{run:?}");
}

#[test]
fn each_version_has_its_own_reading_of_an_until_event_of_the_environment() {
    verify_stored("proofs-v1-until", 1);
    for (name, conflict, versions) in [
        ("proofs-v1-until", "R1-R2", ["proof 1", "proof 2"]),
        ("proofs-v2", "R6-R7", ["proof 2", "proof 1"]),
    ] {
        let stored = project().join("tests/stored").join(name);
        let text = |file: &str| fs::read_to_string(stored.join(file)).unwrap();
        let folder = Folder::with_rules(&text("rules.sleec"));
        let proof = text(&format!("rules.conflict-{conflict}.proof"));
        folder.write("other.proof", proof.replacen(versions[0], versions[1], 1));
        let run = folder.run("verify rules.sleec other.proof");
        assert!(run.status == 1 && run.stdout.contains("what the translation gives"), "{run:?}");
    }
}

/// A comparison of two sums of the measures `m0` to `m3`.
fn random_comparison(random: &mut fastrand::Rng) -> String {
    let count = random.usize(1..4);
    let measures = random.choose_multiple(0..4, count).into_iter();
    let terms = measures.map(|it| (random.usize(..2), format!("{} * m{it}", random.u8(1..8))));
    let mut sides = terms.into_group_map();
    let [left, right] = [0, 1].map(|side| {
        let terms = sides.remove(&side).unwrap_or_default();
        terms.into_iter().chain([random.u8(..20).to_string()]).join(" + ")
    });
    format!("{left} {} {right}", random.choice(["<", "<=", "=", "=", ">=", ">", "<>"]).unwrap())
}

fn random_condition(random: &mut fastrand::Rng) -> String {
    let count = random.usize(2..8);
    let clause = |_| (0..1 + random.usize(..4) / 3).map(|_| random_comparison(random)).join(" or ");
    (0..count).map(clause).map(|clause| format!("({clause})")).join(" and ")
}

/// Whether each condition can hold, by the built-in solver and by Z3 alone. The two must agree, and
/// the refutations of both must verify with no solver.
fn can_hold(conditions: &[String]) -> Vec<bool> {
    let events = (0..conditions.len()).map(|it| format!("event A{it}")).join(" ");
    let measures = (0..4).map(|it| format!("measure m{it}: numeric")).join(" ");
    let rule = |(it, condition)| format!("R{it} when A{it} and ({condition}) then B");
    let rules = conditions.iter().enumerate().map(rule).join("\n");
    let folder = Folder::with_rules(&format!(
        "def_start event B {events} {measures} def_end rule_start\n{rules}\nrule_end"
    ));
    let [built_in, by_z3] = [("own", "--stats"), ("z3", "--no-shortcuts")].map(|(proofs, flag)| {
        let run = folder.run(&format!(
            "conflicts --kind vacuous --format json --timeout 600 --proofs {proofs} {flag}"
        ));
        assert!(proofs == "z3" || run.stderr.contains("(0 to Z3)"), "{}", run.stderr);
        let results = &run.files()[0]["results"];
        let verdicts = each(results, "verdict");
        assert!(!verdicts.contains(&"unknown"), "{verdicts:?}\n{rules}");
        let verified = folder.run(&format!("verify rules.sleec {proofs}")).stdout;
        let refuted = verdicts.iter().filter(|&&it| it == "issue").count();
        assert_eq!(verified.matches("no solver)").count(), refuted, "{verified}");
        verdicts.iter().map(|&it| it == "ok").collect_vec()
    });
    assert_eq!(built_in, by_z3, "{rules}");
    built_in
}

#[test]
fn gaps_between_integers_are_refuted_with_no_solver() {
    let cases = [
        ("2 * m0 = 1", false),
        ("m0 + m1 > 3 and m0 + m1 < 4", false),
        ("m0 = m1 and m0 + m1 = 1", false),
        ("m0 = 2 * m1 and m0 = 2 * m2 + 1", false),
        ("6 * m0 + 10 * m1 + 15 * m2 = 29 and m0 >= 0 and m1 >= 0 and m2 >= 0", false),
        ("6 * m0 + 10 * m1 + 15 * m2 = 31 and m0 >= 0 and m1 >= 0 and m2 >= 0", true),
    ];
    assert_eq!(can_hold(&cases.map(|it| it.0.to_owned())), cases.map(|it| it.1));
}

#[test]
fn random_linear_conditions_get_the_verdicts_of_z3_with_no_solver() {
    let mut random = fastrand::Rng::with_seed(setting("WFCHECK_SEED", 0));
    let count = setting("WFCHECK_CASES", 150) as usize;
    let verdicts = can_hold(&(0..count).map(|_| random_condition(&mut random)).collect_vec());
    let counts = verdicts.iter().counts();
    assert!(counts.len() == 2 && counts.values().all(|&it| it > count / 10), "{counts:?}");
}

#[test]
fn only_a_product_of_unknowns_needs_z3_to_verify() {
    for (condition, said) in [
        ("m * m < 0", "Z3 checked the arithmetic of 1)"),
        ("m * n + m > 5 and m * n < 2 and m < 2", "no solver)"),
    ] {
        let folder = Folder::with_rules(&format!(
            "def_start event A event B measure m: numeric measure n: numeric def_end
             rule_start R when A and {condition} then B rule_end"
        ));
        folder.run("conflicts --kind vacuous --proofs proofs");
        let run = folder.run("verify rules.sleec proofs");
        assert!(run.status == 0 && run.stdout.contains(said), "{run:?}");
    }
}

#[test]
fn the_manual_shows_a_real_proof() {
    let manual = fs::read_to_string(project().join("docs/proofs.md")).unwrap();
    assert!(manual.contains(&read(&proved(), PROOF)));
}

#[test]
fn a_proof_outlives_comments_and_unrelated_rules() {
    let folder = proved();
    folder.write(
        "rules.sleec",
        RULES.replace("R1 when", "\n// New.\nR0 when Call then Call\nR1 when"),
    );
    assert_eq!(folder.run(&format!("verify rules.sleec {PROOF}")).status, 0);
}

#[test]
fn an_invalid_proof_exits_1_and_names_the_step() {
    let cases = [
        (
            "rules.sleec",
            "within 2 minutes",
            "within 6 minutes",
            "at step 5: it does not state what the translation",
        ),
        ("rules.sleec", "R2 when", "R7 when", "at its claim: the specification has no rule `R2`"),
        (PROOF, "input rule R1", "input rule R2", "at step 5: the claim does not allow `rule R2`"),
        (
            PROOF,
            "claim redundant R2",
            "claim redundant R1",
            "at step 1: the claim does not allow `breaks R2`",
        ),
        (PROOF, "claim redundant R2", "claim vacuous R2", "at step 1: the claim does not allow"),
        (PROOF, "4 present 3 : Fall[$1]\n", "", "at step 13: it needs step 4"),
        (PROOF, "> -301", "> -101", "at step 12: the denials"),
        (PROOF, "exists 6 $2", "exists 6 $1", "at step 7: `$1` is not fresh"),
    ];
    for (path, right, wrong, reason) in cases {
        let folder = proved();
        folder.write(path, read(&folder, path).replace(right, wrong));
        let run = folder.run(&format!("verify rules.sleec {PROOF}"));
        assert!(run.status == 1 && run.stdout.contains(reason), "{wrong}: {}", run.stdout);
    }
}

#[test]
fn a_conflict_needs_a_proper_situation() {
    let rules = "def_start event A event B event C event D def_end rule_start
        R1 when A then C  R2 when B then not C  R3 when D then not A rule_end";
    let path = "rules.conflict-R1-R2.proof";
    let cases = [
        ("at 0 A B D", "already breaks rule R3"),
        ("at 0 A B\nat 0", "increasing times"),
        ("at 0 A", "does not state what the translation gives"),
    ];
    for (situation, reason) in cases {
        let folder = Folder::with_rules(rules);
        folder.run("conflicts --proofs .");
        folder.write(path, read(&folder, path).replace("at 0 A B", situation));
        let run = folder.run(&format!("verify rules.sleec {path}"));
        assert!(run.status == 1 && run.stdout.contains(reason), "{situation}: {}", run.stdout);
    }
}

#[test]
fn what_is_no_proof_exits_2_and_the_rest_are_still_checked() {
    let folder = proved();
    folder.write("binary.proof", [0xff, 0xfe, 0]);
    folder.write("later.proof", read(&folder, PROOF).replace("proof 2", "proof 9"));
    let run = folder
        .run(&format!("verify rules.sleec binary.proof later.proof rules.sleec absent {PROOF}"));
    assert_eq!(
        (run.status, run.stdout.lines().last()),
        (2, Some("1 valid, 0 invalid, 4 unreadable"))
    );
    assert!(run.stdout.contains("version 9"));
    assert_eq!(folder.run(&format!("verify binary.proof {PROOF}")).status, 2);
}

#[test]
fn proofs_never_overwrite_one_another() {
    let alike = RULES.replace(
        "rule_end",
        "r2 when Fall then Call within 6 minutes\nR2 when Fall then Call eventually rule_end",
    );
    let folder = Folder::with(&[("a/rules.sleec", &alike), ("b/rules.sleec", &alike)]);
    folder.run("redundancy a b --proofs out");
    assert!(
        folder
            .run("verify a/rules.sleec out")
            .stdout
            .ends_with("6 valid, 0 invalid, 0 unreadable\n")
    );
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error() {
    let run = Folder::with_rules(RULES).run("check --proofs rules.sleec");
    assert!(run.status == 2 && run.stderr.contains("cannot make the folder"), "{}", run.stderr);
}

#[test]
fn each_example_of_explain_shows_its_own_kind_of_finding() {
    let manual = fs::read_to_string(project().join("docs/findings.md")).unwrap();
    let sections: Vec<_> = manual.split("\n## `").skip(1).collect();
    assert!(sections.len() >= 7);
    for section in sections {
        let code = section.split('`').next().unwrap();
        let block = |kind| section.split(&format!("```{kind}\n")).nth(1)?.split("```").next();
        let example = block("sleec").unwrap();
        let folder = Folder::with_rules(example);
        let scenario = block("scenario").inspect(|it| folder.write("s", it));
        let check = if code == "sides" { "realizability" } else { "check --bound 20" };
        let told = folder.run(scenario.map_or(check, |_| "test rules.sleec s")).stdout;
        assert!(told.contains(&format!("[{code}]")), "{code}: {told}");
        let explained = folder.run(&format!("explain {code}"));
        assert!(
            example.lines().all(|line| explained.stdout.contains(line))
                && explained.stdout.contains("Why it matters.")
        );
        if code == "unknown" {
            let verdicts = folder.run("conflicts --kind vacuous --format json").files();
            assert_eq!(each(&verdicts[0]["results"], "verdict"), ["ok"; 3]);
        }
    }
}

#[test]
fn explain_suggests_the_nearest_code() {
    let run = Run::of(wfcheck().args(["explain", "redundency"]));
    assert!(run.status == 2 && run.stderr.contains("did you mean `redundancy`"), "{}", run.stderr);
}

#[test]
fn a_stored_proof_with_the_last_occurrence_before_a_time_still_verifies() {
    verify_stored("proofs-v2-latest", 1);
}

fn verify_compliance(name: &str, property: &str, proof: &str) -> Run {
    let mut command = wfcheck();
    command.current_dir(project().join("tests/stored").join(name));
    command.args(["verify", "s.sig", proof, "--requirements", "given", "--property"]);
    Run::of(command.arg(format!("{property}.mfotl")))
}

#[test]
fn stored_proofs_of_compliance_still_verify() {
    for (name, property) in
        [("compliance-v1", "goal"), ("compliance-v2", "daily"), ("compliance-v2", "least")]
    {
        let run = verify_compliance(name, property, &format!("{property}.holds.proof"));
        assert_eq!(run.status, 0, "{run:?}");
    }
}

#[test]
fn an_item_of_a_total_has_to_be_fresh() {
    for (property, rule) in [("daily", " compare "), ("least", " further ")] {
        let stored = project().join(format!("tests/stored/compliance-v2/{property}.holds.proof"));
        let text = fs::read_to_string(stored).unwrap();
        let (head, _) =
            text.lines().find(|it| it.contains(rule)).unwrap().split_once(" : ").unwrap();
        let (start, _) = head.rsplit_once('$').unwrap();
        let folder =
            Folder::with(&[("forged.proof", &text.replacen(head, &format!("{start}$1"), 1))]);
        let run = verify_compliance(
            "compliance-v2",
            property,
            folder.path().join("forged.proof").to_str().unwrap(),
        );
        assert!(run.status == 1 && run.stdout.contains("is not fresh"), "{run:?}");
    }
}
