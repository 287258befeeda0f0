//! `wfcheck fmt`.

use std::io::{self, IsTerminal};

use crate::api::{self, Options, Rewrite};
use crate::base::escape::visible;
use crate::cli::Status;
use crate::cli::inputs::{Found, InputArgs, Tool, is_stdin};
use crate::cli::output::{complain_of, fail, print, print_bytes, receipt, rewrite};

/// Tidy the layout of files, or convert them for another tool
///
/// Rewrites each file in place, and keeps its meaning, comments, dialect and encoding. With `-`, it
/// formats standard input to standard output. A file with an error is left as it is.
///
/// Exits 0 if all went well, 1 if `--check` finds a file that would change, and 2 on an error.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    input: InputArgs,

    /// Write nothing, and list the files that would change
    #[arg(long)]
    check: bool,

    /// Convert to what this tool reads; if it cannot express a file, say where and change nothing
    #[arg(long, value_enum)]
    dialect: Option<Tool>,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        // One at a time, since two paths may lead to one file.
        Options::default().in_pool(|| {
            let statuses = self.input.find().into_iter().map(|found| self.format(&found));
            statuses.fold(Status::Clean, Status::max)
        })
    }

    fn format(&self, found: &Found) -> Status {
        let input = self.input.reading.read_found(found);
        let dialect = self.dialect.map(|dialect| match dialect {
            Tool::Legos => api::Dialect::Legos,
            Tool::Tk => api::Dialect::Tk,
        });
        match api::format(&input, dialect, &Options::default()) {
            Err(error) if input.bytes.is_err() => complain_of(&error),
            Err(error) => {
                complain_of(&error).max(fail(&format!("`{}` was left as it is", input.name)))
            }
            Ok(after) if is_stdin(&found.path) && !self.check => show(&after),
            Ok(after) if !after.is_changed() => Status::Clean,
            Ok(_) if self.check => {
                print(&format!("{}: would change\n", visible(&input.name))).max(Status::Issue)
            }
            Ok(after) => {
                rewrite(&found.path, &after).map_or_else(|it| it, |()| print(&receipt(&after)))
            }
        }
    }
}

/// A pipe gets the exact bytes, and a terminal nothing that could steer it.
fn show(formatted: &Rewrite) -> Status {
    if !io::stdout().is_terminal() {
        return print_bytes(formatted.bytes());
    }
    let text = formatted.text().replace("\r\n", "\n");
    let lines = text.split_terminator(['\n', '\r']).map(|line| visible(line) + "\n");
    print(&lines.collect::<String>())
}
