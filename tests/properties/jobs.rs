//! The whole report, with its traces, causes and diagnoses, is the same on any number of threads.

use wfcheck::{Solver, Specification};

use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::Spec;
use crate::oracle::print::{self, Style};
use crate::product::options;

#[test]
fn the_report_does_not_depend_on_the_number_of_jobs() {
    for_random_specs(100, compare);
}

#[test]
fn nor_does_it_with_additions() {
    for_specs_with_additions(20, compare);
}

#[test]
fn nor_does_it_on_the_z3_route() {
    for_random_specs(20, |spec, style, _| compare_on(Solver::Z3, spec, style));
}

fn compare(spec: &Spec, style: Style, _: &mut Tally) -> Result<(), Fault> {
    compare_on(Solver::Auto, spec, style)
}

fn compare_on(solver: Solver, spec: &Spec, style: Style) -> Result<(), Fault> {
    let text = print::spec(spec, style).text;
    // Read afresh each time, so that no run can use what another left behind.
    let report = |jobs| {
        let parsed = Specification::parse(&text).map_err(|it| format!("rejected: {it:?}"))?;
        serde_json::to_string(&parsed.check(&options().solver(solver).jobs(jobs)))
            .map_err(|it| it.to_string())
    };
    let alone = report(1)?;
    for jobs in [2, 5] {
        let shared = report(jobs)?;
        ensure!(shared == alone, "1 job gives\n{alone}\nbut {jobs} give\n{shared}");
    }
    Ok(())
}
