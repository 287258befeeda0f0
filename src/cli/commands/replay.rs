//! `wfcheck replay`.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use crate::base::escape::visible;
use crate::base::workers;
use crate::cli::inputs;
use crate::cli::output::{PlainOutputArgs, complain, fail};
use crate::cli::status::Status;
use crate::report::json;
use crate::report::replay::Replayed;
use crate::sleec::monitor::{self, log::LogError};

/// Check a recorded run against the rules
///
/// Says which rules were broken, when and why, which demands were still pending when the log ended,
/// which concerns occurred, which relations the log contradicts, and which rules never fired.
///
/// Exits 1 if a rule was broken, 2 if a file cannot be read, and otherwise 0.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The rules
    spec: PathBuf,

    /// The run, in CSV, JSON Lines or JSON; `-` is standard input
    log: PathBuf,

    /// Pass over this column or event of the log; may be repeated
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,

    /// Take it that nothing happens after the log, so that a pending demand is broken
    #[arg(long)]
    complete: bool,

    #[command(flatten)]
    output: PlainOutputArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if inputs::is_stdin(&self.spec) && inputs::is_stdin(&self.log) {
            return fail("only one of the rules and the log can come from standard input");
        }
        workers::run_alone(|| {
            let file = inputs::load_file(&self.spec);
            let Some(spec) = file.spec() else { return self.output.emit_errors(&[file]) };
            let log_path = &self.log.to_string_lossy();
            let replayed = if inputs::is_stdin(&self.log) {
                monitor::replay(spec, io::stdin().lock(), &self.ignore, self.complete)
            } else {
                match File::open(&self.log) {
                    Ok(log) => monitor::replay(spec, log, &self.ignore, self.complete),
                    Err(error) => return fail(&format!("cannot read `{log_path}`: {error}")),
                }
            };
            let summary = match &replayed {
                Ok(summary) => summary,
                Err(error) => return self.refuse(error, log_path),
            };
            let report = Replayed { spec, spec_path: &file.path, log_path, summary };
            let is_broken = summary.rules.iter().any(|rule| rule.decided > 0);
            let status = if is_broken { Status::Issue } else { Status::Clean };
            self.output.emit_either(|| report.json(), |layout| report.text(layout)).max(status)
        })
    }

    fn refuse(&self, LogError { line, message, help }: &LogError, path: &str) -> Status {
        let json = || {
            let error =
                serde_json::json!({"path": path, "line": line, "message": message, "help": help});
            json::to_string(&serde_json::json!({"version": 1, "error": error}))
        };
        self.output.emit_either(json, |_| String::new());
        let path = if inputs::is_stdin(&self.log) { "<stdin>" } else { path };
        let status = fail(&format!("{path}:{line}: {message}"));
        complain(&format!("help: {}\n", visible(help)), false);
        status
    }
}
