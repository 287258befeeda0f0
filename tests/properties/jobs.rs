//! The whole report, with its traces, causes and diagnoses, is the same on any number of threads.

use wfcheck::Specification;

use crate::harness::{ensure, for_random_specs};
use crate::oracle::print;
use crate::product::options;

#[test]
fn the_report_does_not_depend_on_the_number_of_jobs() {
    for_random_specs(100, |spec, style, _| {
        let text = print::spec(spec, style).text;
        // Read afresh each time, so that no run can use what another left behind.
        let report = |jobs| {
            let parsed = Specification::parse(&text).map_err(|it| format!("rejected: {it:?}"))?;
            serde_json::to_string(&parsed.check(&options().jobs(jobs))).map_err(|it| it.to_string())
        };
        let alone = report(1)?;
        for jobs in [2, 5] {
            let shared = report(jobs)?;
            ensure!(shared == alone, "1 job gives\n{alone}\nbut {jobs} give\n{shared}");
        }
        Ok(())
    });
}
