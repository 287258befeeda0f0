//! `wfcheck fmt`.

use std::io::{self, IsTerminal};

use clap::ValueEnum;

use crate::base::escape::visible;
use crate::base::workers;
use crate::cli::atomic;
use crate::cli::inputs::{Input, InputArgs};
use crate::cli::output::{complain_of, fail, print, print_bytes};
use crate::cli::status::Status;
use crate::report::STANDARD_INPUT;
use crate::sleec::format::{self, Formatted};
use crate::sleec::spec;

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
    dialect: Option<Dialect>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    /// LEGOS-SLEEC
    Legos,
    /// SLEEC-TK
    Tk,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        // One at a time, since two paths may lead to one file.
        workers::run(None, || {
            let statuses = self.input.find().into_iter().map(|input| self.format(input));
            statuses.fold(Status::Clean, Status::max)
        })
    }

    fn format(&self, input: Input) -> Status {
        let path = input.path.clone();
        let name = path.to_string_lossy();
        let before = match input.read() {
            Ok(bytes) => bytes,
            Err(error) => return complain_of(&[*error], None),
        };
        let loaded = spec::load(&before);
        let dialect = self.dialect.map(|dialect| match dialect {
            Dialect::Legos => format::Dialect::Legos,
            Dialect::Tk => format::Dialect::Tk,
        });
        let after = match format::format(&loaded, dialect) {
            Ok(formatted) => formatted,
            Err(errors) => {
                complain_of(&errors, Some((&name, &loaded.source)));
                return fail(&format!("`{name}` was left as it is"));
            }
        };
        if name == STANDARD_INPUT && !self.check {
            show(&after)
        } else if after.bytes == before {
            Status::Clean
        } else if self.check {
            print(&format!("{}: would change\n", visible(&name)), false).max(Status::Issue)
        } else {
            match atomic::replace(&path, &before, &after.bytes) {
                Ok(()) => print(&format!("{}: formatted\n", visible(&name)), false),
                Err(error) => fail(&format!("cannot write `{name}`: {error}")),
            }
        }
    }
}

/// A pipe gets the exact bytes, and a terminal nothing that could steer it.
fn show(formatted: &Formatted) -> Status {
    if !io::stdout().is_terminal() {
        return print_bytes(&formatted.bytes);
    }
    let text = formatted.text.replace("\r\n", "\n");
    let lines = text.split_terminator(['\n', '\r']).map(|line| visible(line) + "\n");
    print(&lines.collect::<String>(), false)
}
