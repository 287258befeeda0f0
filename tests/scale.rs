//! Generated specifications of every shape, `bench` and `--stats`. Nothing here is timed.

mod common;
#[path = "../benches/shapes/mod.rs"]
mod shapes;

use common::{Folder, each};
use shapes::Shape;
use wfcheck::{Options, Report, Specification, Verdict};

fn check(shape: Shape, rules: usize, seed: u64, options: &Options) -> Report {
    Specification::parse(&shape.generate(rules, seed)).unwrap().check(options)
}

#[test]
fn every_shape_is_decided_alike_on_any_number_of_threads() {
    for (shape, name) in Shape::ALL {
        // A rule of these shapes takes far longer to check than one of the others.
        let is_costly = matches!(shape, Shape::Dense | Shape::Modes | Shape::Repeating);
        let rules = if is_costly { 40 } else { 100 };
        let [alone, shared] =
            [1, 3].map(|jobs| check(shape, rules, 1, &Options::default().jobs(jobs)));
        assert!(alone.results.iter().all(|it| it.verdict != Verdict::Unknown), "{name}");
        assert_eq!(alone, shared, "{name}");
    }
}

#[test]
fn every_shape_has_the_same_verdicts_without_shortcuts() {
    // Without a guess, no search gets round a cycle for hours. tests/cliffs.rs covers those guesses.
    let shapes = Shape::ALL.into_iter().filter(|(shape, _)| *shape != Shape::Repeating);
    for (seed, (shape, name)) in (0..).zip(shapes) {
        let verdicts = |shortcuts| -> Vec<_> {
            let report = check(shape, 20, seed, &Options::default().shortcuts(shortcuts));
            report.results.into_iter().map(|it| (it.check, it.name, it.verdict)).collect()
        };
        assert_eq!(verdicts(true), verdicts(false), "{name}");
    }
}

#[test]
fn a_chain_of_three_hundred_steps_is_decided_at_the_default_settings() {
    let report = check(Shape::Chain, 300, 0, &Options::default());
    assert_eq!(report.issues().map(|it| &it.name).collect::<Vec<_>>(), ["Loose", "missed"]);
    assert_eq!(report.results.last().unwrap().verdict, Verdict::Ok);
    assert_eq!(report.issues().next().unwrap().because.as_ref().unwrap().len(), 300);
}

#[test]
fn a_chain_that_outgrows_the_bound_is_decided_too() {
    let report = check(Shape::Chain, 1200, 0, &Options::default());
    assert_eq!(report.issues().map(|it| &it.name).collect::<Vec<_>>(), ["Loose", "missed"]);
    assert!(report.results.iter().all(|it| it.verdict != Verdict::Unknown));
}

/// It has two situational conflicts: R1 with R2, and R4 alone.
const EVERY_ISSUE: &str = include_str!("common/every-issue.sleec");

#[cfg(unix)]
#[test]
fn bench_gives_a_row_for_each_file_and_times_a_peer() {
    let folder = Folder::with(&[("a b;$x.sleec", EVERY_ISSUE), ("c.sleec", EVERY_ISSUE)]);
    let mut command = folder.command("bench . --runs 1 --jobs 1,2 --format json --peer");
    let run = common::Run::of(command.arg("cat '{}' >> seen"));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert_eq!(std::fs::read_to_string(folder.path().join("seen")).unwrap(), EVERY_ISSUE.repeat(2));
    assert_eq!(each(&run.json()["files"], "path"), ["./a b;$x.sleec", "./c.sleec"]);
    let total = &run.json()["total"];
    assert_eq!((&total["rules"], &total["issues"]["situational"]), (&10.into(), &4.into()));
    assert_eq!(
        (&total["runs"][0]["speed_up"], &total["runs"][1]["jobs"]),
        (&1.0.into(), &2.into())
    );
    assert_eq!(total["z3_runs"][1]["jobs"], 2);
    assert!(total["peer"]["ratio"].as_f64().unwrap() > 0.0);
    let absent = common::Run::of(folder.command("bench c.sleec --peer").arg("no-such-tool {}"));
    assert!(absent.status == 2 && absent.stderr.contains("could not run"), "{absent:?}");
}

#[test]
fn bench_writes_a_table_or_csv_and_goes_on_past_a_bad_file() {
    let folder = Folder::with(&[("=a.sleec", EVERY_ISSUE), ("bad.sleec", "rule_start")]);
    let run = folder.run("bench =a.sleec bad.sleec --runs 1 --format csv");
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(lines[0].starts_with("path,rules,concerns,purposes,relations,vacuous,"), "{run:?}");
    assert!(run.status == 2 && lines[1].starts_with("./=a.sleec,5,2,2,1,1,2,1,1,1,0,"), "{run:?}");
    assert!(folder.run("bench =a.sleec --runs 1").stdout.starts_with("file "));
}

#[test]
fn stats_go_to_standard_error_and_change_nothing_else() {
    let folder = Folder::with_rules(EVERY_ISSUE);
    let run = folder.run("check --stats");
    assert_eq!(run.stdout, folder.run("check").stdout);
    assert!(run.stderr.contains("situational") && run.stderr.contains("(0 to Z3)"), "{run:?}");
    assert!(folder.run("check --stats --no-shortcuts").stderr.contains(": 0 settled by a guess"));
}
