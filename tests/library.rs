//! The library's public surface.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wfcheck::{
    CancelToken, Check, ItemRef, Options, Reason, Specification, State, TraceError, Verdict,
};

fn every_issue() -> Specification {
    Specification::parse(include_str!("common/every-issue.sleec")).unwrap()
}

fn names(items: &[ItemRef]) -> Vec<&str> {
    items.iter().map(|item| item.name.as_str()).collect()
}

#[test]
fn errors_and_warnings_can_be_read() {
    let with = |rules| format!("def_start event A event B def_end\nrule_start {rules} rule_end");
    let error = Specification::from_bytes(with("R when A then C").as_bytes()).unwrap_err();
    assert_eq!(error.diagnostics()[0].code, "undeclared-name");
    assert!(error.to_string().starts_with("line 2, column 26: "), "{error}");

    let spec = Specification::parse(&with("R when A then B R when B then A")).unwrap();
    assert_eq!(spec.warnings()[0].code, "duplicate-name");
}

#[test]
fn checks_come_once_each_in_a_fixed_order() {
    let checks = [Check::Insufficiency, Check::Restrictiveness, Check::Insufficiency];
    let report = every_issue().check(&Options::default().checks(checks));
    let subjects: Vec<_> = report.results.iter().map(|result| result.name.as_str()).collect();
    assert_eq!(subjects, ["p1", "p2", "c1", "c2"]);
}

#[test]
fn progress_reaches_the_number_of_results() {
    let most = Arc::new(AtomicUsize::new(0));
    let heard = Arc::clone(&most);
    let report = every_issue().check(&Options::default().on_progress(move |progress| {
        assert_eq!(progress.total, 19);
        heard.fetch_max(progress.done, Ordering::Relaxed);
    }));
    assert_eq!(most.load(Ordering::Relaxed), report.results.len());
}

#[test]
fn a_cancelled_run_guesses_nothing() {
    let token = CancelToken::new();
    token.cancel();
    let spec = every_issue();
    let cancelled = spec.check(&Options::default().cancel_token(token));
    assert!(cancelled.results.iter().any(|result| result.reason == Some(Reason::Timeout)));
    for (early, full) in cancelled.results.iter().zip(spec.check(&Options::default()).results) {
        assert!([Verdict::Unknown, full.verdict].contains(&early.verdict), "{early:?}");
    }
}

#[test]
fn reported_traces_replay_after_a_trip_through_json() {
    let spec = every_issue();
    let report = spec.check(&Options::default());
    let raised = report.issues().find(|result| result.check == Check::Insufficiency).unwrap();
    let trace: Vec<State> = serde_json::from_value(serde_json::json!(raised.trace)).unwrap();
    let replay = spec.replay(&trace).unwrap();
    assert!(replay.obeys_all());
    assert_eq!(names(&replay.concerns), ["c1"]);

    let situation = &report.conflicts[0].situation;
    assert!(spec.replay_situation(situation).unwrap().obeys_all());
    assert!(names(&spec.replay(situation).unwrap().broken).contains(&"R1"));
}

#[test]
fn replay_tells_rules_from_relations() {
    let trace =
        [State::at(0).with_event("Night").with_event("Dim"), State::at(1).with_event("Smoke")];
    let replay = every_issue().replay(&trace).unwrap();
    assert_eq!((names(&replay.fired), names(&replay.broken)), (vec!["R1", "R4"], vec!["R1"]));
    assert_eq!(replay.broken_relations[0].line, 29);
}

#[test]
fn replay_refuses_what_is_not_a_trace() {
    let spec = every_issue();
    let start = || State::at(0);
    for (trace, error) in [
        (vec![start(), start()], TraceError::Disordered),
        (vec![State::at(-1)], TraceError::Disordered),
        (vec![start().with_event("risk")], TraceError::UnknownEvent("risk".into())),
        (vec![start().with_measure("Fall", true)], TraceError::UnknownMeasure("Fall".into())),
        (vec![start().with_measure("risk", "grave")], TraceError::WrongValue("risk".into())),
        (vec![start().with_measure("assents", 1)], TraceError::WrongValue("assents".into())),
    ] {
        assert_eq!(spec.replay(&trace), Err(error));
    }
}
