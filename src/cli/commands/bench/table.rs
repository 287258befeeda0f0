//! The rows as a table, CSV or JSON.

use itertools::Itertools;

use super::measure::{Peer, Row, Run};
use crate::api::internal::to_json;
use crate::base::escape::visible;

/// A column's name in CSV, its shorter heading in the table, and one row's value.
type Cell = (String, String, String);

fn cells(row: &Row) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut add =
        |name: &str, heading: &str, value| cells.push((name.into(), heading.into(), value));
    // A spreadsheet would run a cell that starts like a formula.
    let guard =
        if row.path.starts_with(['=', '+', '-', '@']) && row.path != "-" { "./" } else { "" };
    add("path", "file", format!("{guard}{}", visible(&row.path)));
    add("rules", "rules", row.rules.to_string());
    add("concerns", "conc", row.concerns.to_string());
    add("purposes", "purp", row.purposes.to_string());
    add("relations", "rel", row.relations.to_string());
    for (check, issues) in &row.issues {
        add(check.name(), &check.name()[..3], issues.to_string());
    }
    add("unknown", "unk", row.unknown.to_string());
    add("queries", "queries", row.queries.to_string());
    add("solver_calls", "calls", row.solver_calls.to_string());
    add("z3_calls", "Z3", row.z3_calls.to_string());
    for (check, ms) in &row.check_ms {
        let name = check.name();
        add(&format!("{name}_ms"), &format!("{} ms", &name[..3]), format!("{ms:.2}"));
    }
    cells.extend(run_cells(&row.runs, "", "all"));
    if let Some(Peer { process_ms, peer_ms, ratio, .. }) = &row.peer {
        cells.push(("process_ms".into(), "process ms".into(), format!("{process_ms:.2}")));
        cells.push(("peer_ms".into(), "peer ms".into(), format!("{peer_ms:.2}")));
        cells.push(("ratio".into(), "ratio".into(), format!("{ratio:.1}")));
    }
    cells.extend(run_cells(&row.z3_runs, "z3_", "Z3"));
    cells
}

/// The time on each number of threads, and after the first its speed-up.
fn run_cells(runs: &[Run], prefix: &str, heading: &str) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (place, Run { jobs, ms, speed_up }) in runs.iter().enumerate() {
        let name = format!("{prefix}jobs_{jobs}");
        cells.push((format!("{name}_ms"), format!("{heading} -j{jobs} ms"), format!("{ms:.2}")));
        if place > 0 {
            cells.push((format!("{name}_speed_up"), "speed-up".into(), format!("{speed_up:.2}")));
        }
    }
    cells
}

pub(super) fn text(rows: &[Row]) -> String {
    let Some(total) = Row::total(rows) else { return String::new() };
    let values = |row: &Row| cells(row).into_iter().map(|(_, _, value)| value).collect_vec();
    let mut lines = vec![cells(&total).into_iter().map(|(_, heading, _)| heading).collect_vec()];
    lines.extend(rows.iter().chain((rows.len() > 1).then_some(&total)).map(values));
    let width =
        |column: usize| lines.iter().map(|it| it[column].chars().count()).max().unwrap_or(0);
    let widths = (0..lines[0].len()).map(width).collect_vec();
    let line = |line: &Vec<String>| {
        let numbers = line.iter().zip(&widths).skip(1).map(|(it, &width)| format!("{it:>width$}"));
        format!("{:1$}  {2}\n", line[0], widths[0], numbers.format("  "))
    };
    lines.iter().map(line).join("")
        + "\nIssues and times: vacuous, situational, redundancy, restrictiveness, insufficiency.\n"
}

pub(super) fn csv(rows: &[Row]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = rows.first().map(|row| cells(row).into_iter().map(|cell| cell.0).collect_vec());
    let values = rows.iter().map(|row| cells(row).into_iter().map(|cell| cell.2).collect_vec());
    for record in header.into_iter().chain(values) {
        writer.write_record(record).expect("all rows have the same columns");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

pub(super) fn json(rows: &[Row]) -> String {
    #[derive(serde::Serialize)]
    struct Document<'r> {
        version: u32,
        files: &'r [Row],
        total: Option<Row>,
    }
    to_json(&Document { version: 1, files: rows, total: Row::total(rows) })
}
