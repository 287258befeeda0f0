//! `wfcheck bench`.

mod measure;
mod table;

use std::num::NonZeroUsize;

use crate::base::escape::visible;
use crate::base::workers;
use crate::cli::Status;
use crate::cli::checking::{LimitArgs, positive};
use crate::cli::inputs::InputArgs;
use crate::cli::output::{complain, fail, print};
use measure::Method;

/// Time the checks, with a row for each file
///
/// Each figure is the median of several runs, between which nothing is kept. The exit status is 0
/// whatever the checks find, and 2 if a file has errors or the peer cannot be run.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,

    /// The numbers of threads to compare, such as 1,2,4 [default: all cores]
    #[arg(long, short, value_name = "N,…", value_delimiter = ',', value_parser = positive)]
    jobs: Vec<NonZeroUsize>,

    /// How often to run wfcheck for each figure
    #[arg(long, value_name = "N", default_value = "5", value_parser = positive)]
    runs: NonZeroUsize,

    /// A shell command for another tool, to be timed once on each file, whose path replaces {}
    #[arg(long, value_name = "COMMAND", value_parser = peer)]
    peer: Option<String>,

    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
}

fn peer(command: &str) -> Result<String, &'static str> {
    command.contains("{}").then(|| command.to_owned()).ok_or("put {} where the file's path goes")
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let jobs = if self.jobs.is_empty() { vec![workers::cores()] } else { self.jobs };
        let method = Method {
            jobs,
            runs: self.runs.get(),
            peer: self.peer.as_deref(),
            limits: &self.limits,
            reading: self.inputs.reading,
        };
        let (mut rows, mut status) = (Vec::new(), Status::Clean);
        for found in self.inputs.find() {
            match method.measure(&found.path, self.inputs.reading.read_found(&found)) {
                Ok(row) => rows.push(row),
                Err(message) => status = fail(&message),
            }
        }
        for row in rows.iter().filter(|row| row.peer.as_ref().is_some_and(|it| !it.succeeded)) {
            let path = visible(&row.path);
            complain(&format!("warning: the peer's exit status for {path} was not 0\n"));
        }
        status.max(print(&match self.format {
            Format::Table => table::text(&rows),
            Format::Csv => table::csv(&rows),
            Format::Json => table::json(&rows),
        }))
    }
}
