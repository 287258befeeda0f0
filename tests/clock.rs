//! A clock that the caller gives holds for the whole process, so its test has a process to itself.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use wfcheck::{Options, Reason, Specification};

#[test]
fn time_limits_run_against_the_given_clock() {
    static HOURS: AtomicU64 = AtomicU64::new(0);
    let spec = Specification::parse(include_str!("common/every-issue.sleec")).unwrap();
    let times_out = |limit| {
        let report = spec.check(&Options::default().timeout(limit));
        report.results.iter().any(|result| result.reason == Some(Reason::Timeout))
    };
    wfcheck::set_clock(|| Duration::from_secs(3600 * HOURS.fetch_add(1, Ordering::Relaxed)));
    assert!(times_out(Duration::from_secs(3599)));
    assert!(!times_out(Duration::MAX));
}
