//! FOL* as text: `wfcheck translate`, `wfcheck solve`, and the same in the library.

mod common;

use common::{Folder, Run, project, sleec_files};
use serde_json::json;
use wfcheck::{Check, FolAnswer, FolProblem, Options, Reason, Specification, Verdict};

const SAMPLE: &str = include_str!("stored/fol-v1/records.fol");

fn answer(text: &str, goals: &[&str]) -> FolAnswer {
    let problem = FolProblem::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    problem.solve(goals, &Options::default()).unwrap()
}

fn is_sat(answer: FolAnswer) -> bool {
    assert!(!matches!(answer, FolAnswer::Unknown { .. }), "{answer:?}");
    matches!(answer, FolAnswer::Sat { .. })
}

#[test]
fn the_stored_sample_keeps_its_answers() {
    let folder = Folder::with(&[("a.fol", SAMPLE)]);
    let sat = folder.run("solve a.fol --goal asked");
    let expected = "sat: a smallest solution has 2 objects\n  Request[0, 7] { level = 3, urgent = true }\n  Delete[30, 7]\nwith these fields of absent objects:\n  \"Policy 2.0\"[] { days = 30 }\n";
    assert_eq!((sat.status, sat.stdout.as_str()), (0, expected));
    let json = folder.run("solve a.fol --goal asked --format json").json();
    assert_eq!(json["objects"][1], json!({"class": "Delete", "keys": [30, 7], "fields": {}}));
    let unsat = Run::with_input(&mut folder.command("solve - --goal kept --format json"), SAMPLE);
    let expected = json!({"version": 1, "verdict": "unsat", "core": ["in_time", "kept"], "may_be_smaller": false});
    assert_eq!((unsat.status, unsat.json()), (1, expected));
    assert_eq!(folder.run("solve a.fol --goal lax").status, 0);
    let unknown = folder.run("solve a.fol --goal asked --bound 1 --format json");
    assert_eq!((unknown.status, &unknown.json()["none_up_to"]), (3, &json!(1)));
    let misspelt = folder.run("solve a.fol --goal askd");
    assert!(misspelt.status == 2 && misspelt.stderr.contains("did you mean `asked`"));
}

#[test]
fn goals_agree_with_the_checks() {
    let mut compared = 0;
    for path in sleec_files(&project().join("tests/semantics")) {
        let spec = Specification::from_bytes(&std::fs::read(&path).unwrap()).unwrap();
        let problem = FolProblem::parse(&spec.to_fol()).unwrap();
        for (check, prefix) in [
            (Check::Vacuous, "fires"),
            (Check::Redundancy, "breaks"),
            (Check::Insufficiency, "concern"),
            (Check::Restrictiveness, "purpose"),
        ] {
            for result in spec.check(&Options::default().checks([check])).results {
                let goal = format!("{prefix}_{}", result.name);
                let Ok(answer) = problem.solve(&[&goal], &Options::default()) else {
                    // A `never` rule is not meant to fire.
                    assert_eq!((check, result.verdict), (Check::Vacuous, Verdict::Ok));
                    continue;
                };
                let has_trace =
                    (result.verdict == Verdict::Issue) == (check == Check::Insufficiency);
                assert_eq!(is_sat(answer), has_trace, "{goal} in {}", path.display());
                compared += 1;
            }
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn awkward_names_survive() {
    let folder = Folder::with_rules(
        "def_start event class event State event x0 measure time: numeric measure forall: boolean def_end
         rule_start
           goal when class and {time} > 3 and {forall} then State
           R.1-a when State then x0
           R.1-a when State then not x0
           beginning when x0 then x0
         rule_end",
    );
    let text = folder.run("translate rules.sleec").stdout;
    assert!(text.contains("// R.1-a when State then not x0\nformula \"R.1-a@2\":"), "{text}");
    assert!(is_sat(answer(&text, &[])) && is_sat(answer(&text, &["breaks_R.1-a@2"])));
    let FolAnswer::Unsat { core, .. } = answer(&text, &["fires_goal"]) else { panic!("{text}") };
    assert_eq!(core, ["goal", "fires_goal", "R.1-a", "R.1-a@2"]);
    assert_eq!(folder.run("translate absent.sleec").status, 2);
}

#[test]
fn formulas_mean_what_the_manual_says() {
    for (formula, expected) in [
        ("10 - 3 - 2 = 5 and 2 + 3 * -4 = -10 and -(1 + 2) * 2 = -6", true),
        ("false implies false implies false", true),
        ("true or true and false", true),
        ("not true or true", true),
        ("not (true) and false", false),
        ("(forall x: A. false) and A[1]", false),
        ("not A[1] and A[1].r > 2", false),
        ("not A[1] and A[1].r < -2", false),
        ("not A[1] and A[1].r = -2 and A[2].r = 2", true),
        ("A[A[0].n].b and not A[3].b and A[0].n = 3", false),
        ("exists x: A. x.k = 1 and x.n <> A[1].n", false),
        ("exists x: A. x.k = 1 and exists x: A. x.k = 2", true),
        ("A[0] and forall x: A. exists y: A. y.k > x.k", false),
        ("A[0].n * A[0].n = 49 and A[0].n < 0", true),
    ] {
        let text =
            format!("class A[k] {{ b: boolean, n: integer, r: -2..2 }} formula f: {formula}");
        assert_eq!(is_sat(answer(&text, &[])), expected, "{formula}");
    }
}

#[test]
fn numbers_that_outgrow_the_solver_give_unknown() {
    let text = "class A[k] formula f: A[99999999999999999999] and forall x: A. x.k * x.k * x.k < 0";
    assert!(matches!(answer(text, &[]), FolAnswer::Unknown { reason: Reason::Solver, .. }));
}

#[test]
fn errors_say_what_is_wrong() {
    let deep = |open: &str, close: &str| {
        format!("formula f: {}1{}", open.repeat(9000), close.repeat(9000))
    };
    for (text, expected) in [
        ("formula f: Requst[1]", "did you mean `Request`"),
        ("formula f: forall r: Request. r.tim > 0", "did you mean `time`"),
        ("formula f: exist r: Request. true", "did you mean `exists`"),
        ("formula f: Request[1, 2]", "has 1 key, not 2"),
        ("formula f: Request[true]", "expected a number"),
        ("formula f: 1 + 1", "expected a formula"),
        ("formula f: 1 < 2 < 3", "cannot be chained"),
        ("formula f: (true", "`)`"),
        ("formula f: true goal f: true", "declared twice"),
        ("goal g without h: true", "no formula `h`"),
        ("class B[] { r: 3..1 }", "range is empty"),
        ("formula f: 1234567890123456789012345 > 0", "24 digits"),
        ("/* open", "has no `*/`"),
        (&deep("(", ")"), "levels of nesting"),
        (&deep("not ", ""), "levels of nesting"),
    ] {
        let run =
            Folder::with(&[("a.fol", &format!("class Request[time]\n{text}"))]).run("solve a.fol");
        let said = run.stdout + &run.stderr;
        assert!(run.status == 2 && said.contains(expected) && said.contains("a.fol:2:"), "{said}");
    }
    assert!(FolProblem::parse("wfcheck fol 2 ?").unwrap_err().to_string().contains("version `2`"));
    assert!(FolProblem::parse("").is_err());
}

#[test]
fn the_deepest_formulas_are_solved() {
    let text = format!("class A[k] formula f: {}A[1]{}", "(".repeat(1990), ")".repeat(1990));
    assert!(is_sat(answer(&text, &[])));
}

#[test]
fn damaged_files_are_read_or_refused_at_a_place() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let mut text: Vec<char> = SAMPLE.chars().collect();
        let place = random.usize(..text.len());
        let new = random.choice("()[]{}\".:,-*/é9 x".chars().collect::<Vec<_>>());
        text.splice(place..(place + random.usize(..6)).min(text.len()), new);
        if let Err(error) = FolProblem::parse(&String::from_iter(text)) {
            assert!((1..=SAMPLE.lines().count() + 1).contains(&error.diagnostics()[0].line));
        }
    }
}

#[test]
fn a_translation_with_states_and_priorities_reads_back() {
    let folder = Folder::with_rules(
        "def_start event Ask event Stop event Tell state quiet: from Stop def_end rule_start
        Low when Ask then Tell
        High never Tell when quiet
        High overrides Low rule_end
        concern_start silent when Ask then not Tell
        unprompted when Ask and not quiet then not Tell concern_end",
    );
    let text = folder.run("translate rules.sleec").stdout;
    assert!(text.contains("// High overrides Low\n"), "{text}");
    folder.write("rules.fol", &text);
    for (goal, verdict) in [("silent", "sat"), ("unprompted", "unsat")] {
        let run = folder.run(&format!("solve rules.fol --goal concern_{goal}"));
        assert!(run.stdout.starts_with(verdict), "{run:?}");
    }
}

#[test]
fn aggregates_agree_with_adding_up() {
    for seed in 0..30 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let keys =
            std::collections::BTreeSet::from_iter((0..random.u8(..5)).map(|_| random.i64(-4..5)));
        let least = random.i64(-4..3);
        let kept = || keys.iter().copied().filter(|&it| it >= least);
        let (term, expected) = [
            ("count(x: C where x.k >= b.k)", kept().count() as i64),
            ("sum(x: C where x.k >= b.k of x.k + 1)", kept().map(|it| it + 1).sum()),
            ("min(x: C where x.k >= b.k of x.k)", kept().min().unwrap_or(0)),
            (
                "max(x: C, y: C where x.k >= b.k and y.k = x.k of 2 * y.k)",
                2 * kept().max().unwrap_or(0),
            ),
        ][seed as usize % 4];
        let present: String = keys.iter().map(|it| format!("C[{it}] and ")).collect();
        let only: String = keys.iter().map(|it| format!("x.k = {it} or ")).collect();
        let text = format!(
            "class C[k] class B[k] formula given: {present} B[{least}] and forall x: C. {only} false
            goal right: forall b: B. {term} = {expected}
            goal wrong: exists b: B. b.k = {least} and {term} <> {expected}"
        );
        assert_eq!(
            ["right", "wrong"].map(|it| is_sat(answer(&text, &[it]))),
            [true, false],
            "{text}"
        );
    }
}

#[test]
fn a_sum_has_a_smallest_solution_and_its_words_stay_free_for_names() {
    let text = "class sum[id] { count: 1..40 } goal large: sum(of: sum of of.count) > 100";
    let FolAnswer::Sat { objects, absent, .. } = answer(text, &["large"]) else { panic!() };
    assert_eq!((objects.len(), absent.len()), (3, 0));
    assert!(FolProblem::parse("class C[k] formula f: sum(x: C) > 0").is_err());
}
