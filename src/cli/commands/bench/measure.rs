//! Takes the figures for one file.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;

use crate::api::internal::Figures;
use crate::api::{self, Check, Findings, Format, Input, Options, Render, Solver, Style};
use crate::cli::PROGRAM;
use crate::cli::checking::LimitArgs;
use crate::cli::inputs::{ReadingArgs, is_stdin};
use crate::cli::stats::milliseconds;

/// The statuses by which a shell says that it could not run a command.
const NOT_RUN: [i32; 2] = [126, 127];

#[derive(Clone, Default, Serialize)]
pub(super) struct Row {
    pub path: String,
    pub rules: usize,
    pub concerns: usize,
    pub purposes: usize,
    pub relations: usize,
    /// A situational conflict counts once.
    pub issues: BTreeMap<Check, usize>,
    pub unknown: usize,
    pub queries: u64,
    pub solver_calls: u64,
    pub z3_calls: u64,
    /// Each check on its own, on the first number of threads.
    pub check_ms: BTreeMap<Check, f64>,
    /// Reading, all five checks and the text.
    pub runs: Vec<Run>,
    /// The same with `--solver z3`, unless a route was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub z3_runs: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer: Option<Peer>,
}

#[derive(Clone, Serialize)]
pub(super) struct Run {
    pub jobs: usize,
    pub ms: f64,
    /// Against the first number of threads.
    pub speed_up: f64,
}

/// Both tools as whole processes.
#[derive(Clone, Serialize)]
pub(super) struct Peer {
    pub process_ms: f64,
    pub peer_ms: f64,
    pub ratio: f64,
    pub succeeded: bool,
}

pub(super) struct Method<'m> {
    pub jobs: Vec<NonZeroUsize>,
    pub runs: usize,
    pub peer: Option<&'m str>,
    pub limits: &'m LimitArgs,
    pub reading: ReadingArgs,
}

fn time<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let (start, result) = (Instant::now(), black_box(work()));
    (milliseconds(start.elapsed()), result)
}

fn median(times: impl IntoIterator<Item = f64>) -> f64 {
    let times = times.into_iter().sorted_by(f64::total_cmp).collect_vec();
    times[times.len() / 2]
}

impl Method<'_> {
    pub fn measure(&self, path: &Path, input: Input) -> Result<Row, String> {
        let name = input.name.clone();
        input.bytes.as_ref().map_err(|error| error.message.clone())?;
        let (inputs, first) = ([input], self.options(self.jobs[0]));
        let findings = first.in_pool(|| check_all(&inputs, &first));
        if findings.outcome() == api::Outcome::BadInput {
            return Err(format!("`{name}` has errors; `wfcheck lint` shows them"));
        }
        let alone = |check| {
            let once = || time(|| findings.repeat(check, &first)).0;
            median((0..self.runs).map(|_| first.in_pool(once)))
        };
        let mut settings = self.jobs.iter().map(|&it| self.options(it)).collect_vec();
        if self.limits.has_default_route() && cfg!(feature = "z3") {
            settings.extend(self.jobs.iter().map(|&it| self.options(it).solver(Solver::Z3)));
        }
        // The routes and the numbers of threads take turns, so that a noisy moment hits them alike.
        let mut times = vec![Vec::new(); settings.len()];
        for (_, (place, options)) in (0..self.runs).cartesian_product(settings.iter().enumerate()) {
            times[place].push(options.in_pool(|| time(|| check_all(&inputs, options)).0));
        }
        let mut times = times.into_iter().map(median);
        let mut runs = || Run::all(self.jobs.iter().map(|it| it.get()).zip(&mut times));
        let Figures { rules, concerns, purposes, relations, issues, unknown, stats } =
            findings.figures();
        let counts = stats.counts;
        Ok(Row {
            rules,
            concerns,
            purposes,
            relations,
            issues,
            unknown,
            queries: counts.guesses + counts.searches,
            solver_calls: counts.solver_calls,
            z3_calls: counts.z3_calls,
            check_ms: Check::ALL.iter().map(|&check| (check, alone(check))).collect(),
            runs: runs(),
            z3_runs: runs(),
            peer: self.peer.map(|command| self.beside_peer(command, path)).transpose()?,
            path: name,
        })
    }

    fn options(&self, jobs: NonZeroUsize) -> Options {
        self.limits.options().jobs(jobs.get())
    }

    fn beside_peer(&self, template: &str, path: &Path) -> Result<Peer, String> {
        if is_stdin(path) {
            return Err("a peer needs a file, and not standard input".to_owned());
        }
        let program = PROGRAM.get().expect("the command line sets it before any command runs");
        let mut own = Command::new(program.as_ref().map_err(ToString::to_string)?);
        own.arg("check").args(self.limits.arguments()).arg(format!("--jobs={}", self.jobs[0]));
        own.args(self.reading.argument()).arg("--").arg(path);
        let own: Vec<_> = (0..self.runs).map(|_| time_process(&mut own)).try_collect()?;
        let (peer_ms, status) = time_process(&mut in_shell(template, path)?)?;
        if status.code().is_some_and(|code| NOT_RUN.contains(&code)) {
            return Err(format!("the shell could not run `{template}`"));
        }
        Ok(Peer::new(median(own.into_iter().map(|(ms, _)| ms)), peer_ms, status.success()))
    }
}

/// All that `wfcheck check` does but reading the file and printing.
fn check_all(inputs: &[Input], options: &Options) -> Findings {
    let findings = api::check(inputs, options);
    black_box(findings.render(Format::Text, &Style::default()));
    findings
}

fn in_shell(template: &str, path: &Path) -> Result<Command, String> {
    let path = path.to_string_lossy();
    let (shell, flag, quoted) = match cfg!(windows) {
        true => ("cmd", "/C", format!("\"{path}\"")),
        false => ("sh", "-c", shlex::try_quote(&path).map_err(|it| it.to_string())?.into_owned()),
    };
    // Quotes that the user put round the braces would undo ours.
    let bare = template.replace("'{}'", "{}").replace("\"{}\"", "{}");
    let mut command = Command::new(shell);
    command.arg(flag).arg(bare.replace("{}", &quoted));
    Ok(command)
}

fn time_process(command: &mut Command) -> Result<(f64, ExitStatus), String> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (ms, status) = time(|| command.status());
    status.map(|status| (ms, status)).map_err(|error| format!("cannot start a process: {error}"))
}

impl Run {
    fn all(times: impl Iterator<Item = (usize, f64)>) -> Vec<Run> {
        let mut first = None;
        times.map(|(jobs, ms)| Run { jobs, ms, speed_up: *first.get_or_insert(ms) / ms }).collect()
    }
}

impl Peer {
    fn new(process_ms: f64, peer_ms: f64, succeeded: bool) -> Peer {
        Peer { process_ms, peer_ms, ratio: peer_ms / process_ms, succeeded }
    }
}

impl Row {
    /// Sums, and the ratios of sums.
    pub fn total(rows: &[Row]) -> Option<Row> {
        let sum = |of: &dyn Fn(&Row) -> usize| rows.iter().map(of).sum();
        let ms = |of: &dyn Fn(&Row) -> f64| rows.iter().map(of).sum::<f64>();
        let peers = || rows.iter().flat_map(|row| &row.peer);
        let first = rows.first()?;
        let runs = |of: fn(&Row) -> &[Run]| {
            let each = of(first).iter().enumerate();
            Run::all(each.map(|(place, run)| (run.jobs, ms(&|row| of(row)[place].ms))))
        };
        Some(Row {
            path: "total".to_owned(),
            rules: sum(&|row| row.rules),
            concerns: sum(&|row| row.concerns),
            purposes: sum(&|row| row.purposes),
            relations: sum(&|row| row.relations),
            issues: Check::ALL.iter().map(|it| (*it, sum(&|row| row.issues[it]))).collect(),
            unknown: sum(&|row| row.unknown),
            queries: rows.iter().map(|row| row.queries).sum(),
            solver_calls: rows.iter().map(|row| row.solver_calls).sum(),
            z3_calls: rows.iter().map(|row| row.z3_calls).sum(),
            check_ms: Check::ALL.iter().map(|it| (*it, ms(&|row| row.check_ms[it]))).collect(),
            runs: runs(|row| &row.runs),
            z3_runs: runs(|row| &row.z3_runs),
            peer: peers().next().map(|_| {
                let (own, peer) = (peers().map(|it| it.process_ms), peers().map(|it| it.peer_ms));
                Peer::new(own.sum(), peer.sum(), peers().all(|it| it.succeeded))
            }),
        })
    }
}
