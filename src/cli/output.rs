//! Choosing a format, and writing to the standard streams.

use std::io::{self, ErrorKind, Write};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueEnum};

use super::status::Status;
use crate::diagnostic::Diagnostic;
use crate::explain::{Detail, Diagnosis};
use crate::report::escape::visible;
use crate::report::text::{self, Layout};
use crate::report::{FileReport, Tally, json};
use crate::source::Source;

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// Text for people, or one JSON document for scripts
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// When to use colour; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, alias = "colour", value_name = "WHEN", value_enum, default_value_t)]
    color: Colour,

    /// Show whole timelines, and what prevents each concern that is prevented
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Colour {
    #[default]
    Auto,
    Always,
    Never,
}

impl Colour {
    fn applies_to(self, stream: &impl RawStream) -> bool {
        match self {
            Colour::Auto => AutoStream::choice(stream) != ColorChoice::Never,
            Colour::Always => true,
            Colour::Never => false,
        }
    }
}

impl OutputArgs {
    /// Prints whichever of the two the format calls for.
    pub fn emit_either(
        &self,
        json: impl FnOnce() -> String,
        text: impl FnOnce(&Layout) -> String,
    ) -> Status {
        let colour = self.color.applies_to(&io::stdout());
        match self.format {
            Format::Json => print(&json(), false),
            Format::Text => print(&text(&Layout::new(colour).verbose(self.verbose)), colour),
        }
    }

    /// Prints the reports, and gives the status that they call for.
    pub fn emit(&self, files: &[FileReport], detail: Detail) -> Status {
        let detail = if self.verbose {
            Detail { prevented_concerns: true, every_warning: true }
        } else {
            detail
        };
        let written = match self.format {
            Format::Json => print(&json::render(files), false),
            Format::Text => {
                let colour = self.color.applies_to(&io::stderr());
                complain(&text::render_request_errors(files, &Layout::new(colour)), colour);
                let colour = self.color.applies_to(&io::stdout());
                print(
                    &text::render(files, detail, &Layout::new(colour).verbose(self.verbose)),
                    colour,
                )
            }
        };
        written.max(Status::from(&Tally::of(files)))
    }
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
pub(super) fn print(text: &str, has_colour: bool) -> Status {
    status_of(write(io::stdout().lock(), text, has_colour))
}

/// The same for the contents of a file, in any encoding.
pub(super) fn print_bytes(bytes: &[u8]) -> Status {
    let mut stream = io::stdout().lock();
    status_of(stream.write_all(bytes).and_then(|()| stream.flush()))
}

fn status_of(written: io::Result<()>) -> Status {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(&format!("cannot write the results: {error}"))
        }
        _ => Status::Clean,
    }
}

/// Reports an error that has no place in a file.
pub(super) fn fail(message: &str) -> Status {
    complain(&format!("error: {}\n", visible(message)), false);
    Status::BadInput
}

/// Shows errors on standard error, at their places if `origin` gives a path and its text.
pub(super) fn complain_of(errors: &[Diagnostic], origin: Option<(&str, &Source)>) -> Status {
    let colour = Colour::Auto.applies_to(&io::stderr());
    let layout = Layout::new(colour);
    for error in errors {
        complain(&layout.diagnosis(&Diagnosis::from(error), origin), colour);
    }
    Status::BadInput
}

/// Writes to standard error. If that fails too, there is nobody left to tell.
pub(super) fn complain(text: &str, has_colour: bool) {
    let _ = write(io::stderr().lock(), text, has_colour);
}

fn write(
    mut stream: impl RawStream + AsLockedWrite,
    text: &str,
    has_colour: bool,
) -> io::Result<()> {
    if has_colour {
        // Older Windows consoles need the escape codes translated.
        let mut stream = AutoStream::always(stream);
        stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
    } else {
        stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
    }
}
