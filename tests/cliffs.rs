//! Reminders, dense rules and runs that do not end by themselves. Nothing here is timed.

mod common;

use std::time::Duration;

use common::{Folder, each, with_definitions};
use itertools::Itertools;
use wfcheck::{Check, Options, Solver, Specification, Verdict};

fn verdicts(text: &str, options: &Options) -> Vec<Verdict> {
    let report = Specification::parse(text).unwrap().check(options);
    report.results.into_iter().map(|it| it.verdict).collect()
}

fn reminder(ban: &str) -> String {
    with_definitions(&format!(
        "rule_start
            Start when A then B within 1 minutes
            Again when B then B within [5 minutes, 10 minutes] until C
            Ban when A and p then not C within {ban}
            Log when C then D within 1 minutes
        rule_end"
    ))
}

#[test]
fn a_reminder_takes_the_same_queries_however_long_it_goes_on() {
    let queries = ["8 hours", "30 days", "100 years"].map(|ban| {
        let run = Folder::with_rules(&reminder(ban)).run("check --stats");
        assert!(!run.stdout.contains("unknown"), "{run:?}");
        run.stderr.lines().last().unwrap().split(':').next().unwrap().to_owned()
    });
    assert!(queries.iter().all_equal(), "{queries:?}");
}

#[test]
fn a_trace_that_repeats_is_told_once_and_kept_whole_in_json() {
    let concern = "concern_start long when A and p then B within 1 minutes concern_end";
    let folder = Folder::with_rules(&(reminder("8 hours") + concern));
    let text = folder.run("insufficiency").stdout;
    assert!(text.contains("every 10 minutes for 7 hours") && text.lines().count() < 60, "{text}");
    let file = &folder.run("insufficiency --format json").files()[0];
    assert!(file["results"][0]["trace"].as_array().unwrap().len() >= 48, "{file}");
}

#[test]
fn a_gap_in_a_heartbeat_is_refuted_with_the_last_beat_before_it() {
    let heartbeat = |gap: &str| {
        with_definitions(&format!(
            "rule_start
                First when A then B within 1 minutes
                Next when B and p then B within [30 seconds, 1 minutes]
            rule_end
            concern_start gap when A then not B within {gap} concern_end
            relation_start when A then p for 1 days relation_end"
        ))
    };
    let folder = Folder::with_rules(&heartbeat("[10 hours, 11 hours]"));
    assert_eq!(folder.run("insufficiency --proofs proofs").status, 0);
    let verified = folder.run("verify rules.sleec proofs");
    assert!(verified.stdout.contains("1 valid, 0 invalid"), "{verified:?}");
    let short = heartbeat("[600 seconds, 620 seconds]");
    assert_eq!(Folder::with_rules(&short).run("insufficiency").status, 1);
}

/// A cycle, with windows that end in the midst of its rounds.
fn random_cycle(random: &mut fastrand::Rng) -> String {
    let from = random.u32(1..5);
    let to = from + random.u32(..3);
    let mut long = || random.u32(20..120);
    let (ban, opens, lasts, reach) = (long(), long(), long(), long());
    let closes = opens + random.u32(..8);
    let bystander = [
        format!("when A then not B within [{opens} s, {closes} s]"),
        format!("when B then not C within {reach} s"),
        format!("when B then D within [{opens} s, {closes} s] otherwise E"),
        format!("when B then not D within [{opens} s, {closes} s]"),
        format!("when A then B every {to} s until C"),
    ];
    with_definitions(&format!(
        "rule_start
            Start when A then B within 3 s
            Again when B and p then B within [{from} s, {to} s] until C
            Ban when A then not C within {ban} s
            Late when A then D within [{reach} s, {reach} s]
            Other {}
        rule_end
        relation_start when A then p for {lasts} s relation_end",
        random.choice(bystander).unwrap()
    ))
}

/// With witnesses, each trace is written out and replayed whole.
#[test]
fn what_can_fire_with_rounds_skipped_has_a_whole_trace() {
    let mut traces = 0;
    for seed in 0..common::setting("WFCHECK_CASES", 30) {
        let text = random_cycle(&mut fastrand::Rng::with_seed(seed));
        let options = |seconds| {
            Options::default().checks([Check::Vacuous]).timeout(Duration::from_secs_f64(seconds))
        };
        // The short limit only spares the searches where no guess fits.
        if verdicts(&text, &options(0.05)) == [Verdict::Ok; 5] {
            assert_eq!(
                verdicts(&text, &options(600.0).witnesses(true)),
                [Verdict::Ok; 5],
                "{text}"
            );
            traces += 1;
        }
    }
    assert!(traces > 0);
}

#[test]
fn conflicts_that_differ_only_in_their_blockers_are_told_once() {
    let bans = ["B", "C", "D"].into_iter().cartesian_product(["E", "F"]);
    let mut bans =
        bans.map(|(event, by)| format!("No{event}{by} when {by} then not {event} within 1 hours"));
    let folder = Folder::with_rules(&with_definitions(&format!(
        "rule_start Help when A then B within 1 minutes else C within 1 minutes else D within 1 minutes\n{}\nrule_end",
        bans.join("\n")
    )));
    let text = folder.run("conflicts").stdout;
    assert_eq!(text.matches("[situational]").count(), 1, "{text}");
    assert!(
        text.contains("and 7 more like it") && text.contains("8 situational conflicts"),
        "{text}"
    );
    assert!(text.contains("in place of NoBE: NoBF"), "{text}");
    for route in ["", "--solver z3", "--no-shortcuts"] {
        let file = &folder.run(&format!("conflicts --format json {route}")).files()[0];
        assert_eq!(file["conflicts"].as_array().unwrap().len(), 8, "{route}");
    }
}

#[test]
fn a_crowd_of_blockers_loses_only_the_conflicts_with_a_vacuous_rule() {
    // F can never happen, so the 24 bans that it sets off are vacuous.
    let triggers = ["D", "E"].into_iter().chain(["F"; 12]).enumerate();
    let mut bans =
        ["B", "C"].into_iter().cartesian_product(triggers).map(|(event, (number, by))| {
            format!("No{event}{number} when {by} then not {event} within 1 hours")
        });
    let folder = Folder::with_rules(&with_definitions(&format!(
        "rule_start
            Help when A then B within 1 minutes else C within 1 minutes
            Ask when F then A within 2 hours
            Refuse when F then not A within 3 hours
            {}
        rule_end",
        bans.join("\n")
    )));
    let file = &folder.run("conflicts --format json").files()[0];
    let conflicts = file["conflicts"].as_array().unwrap().iter();
    let names = conflicts.map(|it| each(&it["rules"], "name").iter().join(" ")).collect_vec();
    let live = ["Help NoB0 NoC0", "Help NoB0 NoC1", "Help NoB1 NoC0", "Help NoB1 NoC1"];
    assert_eq!(names, [&live[..], &["Ask Refuse"]].concat());
}

#[test]
fn the_z3_route_guesses_nothing_and_has_z3_decide_every_query() {
    let text = include_str!("common/every-issue.sleec");
    assert_eq!(
        verdicts(text, &Options::default().solver(Solver::Z3)),
        verdicts(text, &Options::default())
    );
    let stats = Folder::with_rules(text).run("check --stats --solver z3").stderr;
    let numbers = stats.lines().last().unwrap().split(|it: char| !it.is_ascii_digit());
    let numbers = numbers.filter_map(|it| it.parse::<u32>().ok()).collect_vec();
    let [queries, guesses, searches, calls, to_z3, ..] = numbers[..] else { panic!("{stats}") };
    assert!((guesses, searches) == (0, queries) && to_z3 >= calls, "{stats}");
}

/// Twenty modes have to share nineteen seconds, which no solver refutes in a lifetime. `Twice` is plainly redundant.
fn pigeonhole() -> String {
    let modes = || (0..20).map(|it| format!("M{it}"));
    format!(
        "def_start event A event B event Go {} def_end
        rule_start Once when A then B\nTwice when A then B within 5 seconds\n{} rule_end
        relation_start {} relation_end",
        modes().map(|it| format!("event {it}")).join(" "),
        modes().map(|it| format!("Do{it} when Go then {it} within 18 seconds")).join("\n"),
        modes().array_combinations().map(|[a, b]| format!("mutualExclusive {a} {b}")).join("\n"),
    )
}

#[test]
fn what_is_left_after_max_time_is_unknown() {
    let folder = Folder::with_rules(&pigeonhole());
    let file = &folder.run("check --timeout 100000 --max-time 0.3 --format json").files()[0];
    let results = file["results"].as_array().unwrap();
    let open = results.iter().find(|it| it["name"] == "DoM0").unwrap();
    assert_eq!((&open["verdict"], &open["reason"]), (&"unknown".into(), &"timeout".into()));
    assert_eq!(each(&file["results"], "name").len(), 3 * 22);
    let text = folder.run("check --timeout 100000 --max-time 0.3").stdout;
    assert!(text.contains("a longer `--max-time`"), "{text}");
    assert_eq!(folder.run("check --max-time -1").status, 2);
}

#[cfg(target_os = "linux")]
mod interrupted {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// Starts a check that does not end, and waits until it catches Ctrl-C, which it does while it searches.
    fn searching(folder: &Folder, flag: &str) -> Child {
        let mut command = Command::new("env");
        command.args([
            "--default-signal=INT",
            env!("CARGO_BIN_EXE_wfcheck"),
            "check",
            "--timeout=100000",
            flag,
        ]);
        let mut child = command
            .current_dir(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        loop {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let caught = status.lines().find_map(|it| it.strip_prefix("SigCgt:")).unwrap();
            if u64::from_str_radix(caught.trim(), 16).unwrap() & 2 != 0 {
                return child;
            }
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[test]
    fn ctrl_c_prints_the_findings_so_far_and_replaces_no_file() {
        let folder = Folder::with_rules(&pigeonhole());
        folder.write("report.txt", "mine");
        let child = searching(&folder, "--output=report.txt");
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            text.contains("the run was cancelled") && text.contains("Checked 22 rules"),
            "{text}"
        );
        assert_eq!(output.status.signal(), Some(2));
        assert_eq!(std::fs::read_to_string(folder.path().join("report.txt")).unwrap(), "mine");
    }

    #[test]
    fn watch_drops_a_run_that_a_change_has_made_stale() {
        let folder = Folder::with_rules(&pigeonhole());
        let mut child = searching(&folder, "--watch");
        folder.write("new", with_definitions("rule_start R when A then B rule_end"));
        std::fs::rename(folder.path().join("new"), folder.path().join("rules.sleec")).unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(first.unwrap().unwrap().starts_with("Checked 1 rule: no issues"));
    }
}
