//! Choosing a format, and writing to the standard streams.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueEnum};
use same_file::Handle;

use super::atomic;
use super::inputs::has_extension;
use super::status::Status;
use crate::analysis::explain::{Detail, Diagnosis};
use crate::base::diagnostic::Diagnostic;
use crate::base::escape::visible;
use crate::base::source::Source;
use crate::report::text::{self, Layout};
use crate::report::{FileReport, Tally, github, html, json, sarif};

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// Who or what is to read the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Write the results to this file, whole or not at all
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// When to use colour; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, alias = "colour", value_name = "WHEN", value_enum, default_value_t)]
    color: Colour,

    /// Show whole timelines, and what prevents each concern that is prevented
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// For people, at a terminal
    #[default]
    Text,
    /// One self-contained page, to send or print
    Html,
    /// One document for scripts
    Json,
    /// SARIF 2.1.0, for code-scanning services
    Sarif,
    /// Annotations in GitHub Actions
    Github,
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
    pub fn shows_patches(&self) -> bool {
        matches!(self.format, Format::Html)
    }

    /// Prints the reports, and gives the status that they call for.
    pub fn emit(&self, files: &[FileReport], detail: Detail) -> Status {
        let detail = if self.verbose {
            Detail { prevented_concerns: true, every_warning: true }
        } else {
            detail
        };
        let colour = matches!(self.format, Format::Text)
            && match self.output {
                Some(_) => matches!(self.color, Colour::Always),
                None => self.color.applies_to(&io::stdout()),
            };
        let results = match self.format {
            Format::Text => {
                let loud = self.color.applies_to(&io::stderr());
                complain(&text::render_request_errors(files, &Layout::new(loud)), loud);
                text::render(files, detail, &Layout::new(colour).verbose(self.verbose))
            }
            Format::Html => html::render(files, detail),
            Format::Json => json::render(files),
            Format::Sarif => sarif::render(files, detail),
            Format::Github => github::render(files, detail),
        };
        let written = match &self.output {
            Some(path) => save(path, &results, files.iter().map(|file| Path::new(&file.path))),
            None => print(&results, colour),
        };
        written.max(Status::from(&Tally::of(files)))
    }
}

/// The output options of a command that has only text and JSON.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct PlainOutputArgs {
    /// Text for people, or one JSON document for scripts
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,

    /// When to use colour; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, alias = "colour", value_name = "WHEN", value_enum, default_value_t)]
    color: Colour,

    /// Show whole timelines
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum PlainFormat {
    #[default]
    Text,
    Json,
}

impl PlainOutputArgs {
    pub fn is_json(&self) -> bool {
        self.format == PlainFormat::Json
    }

    pub fn is_verbose(&self) -> bool {
        self.verbose
    }

    /// Prints whichever of the two the format calls for.
    pub fn emit_either(
        &self,
        json: impl FnOnce() -> String,
        text: impl FnOnce(&Layout) -> String,
    ) -> Status {
        let colour = self.color.applies_to(&io::stdout());
        match self.format {
            PlainFormat::Json => print(&json(), false),
            PlainFormat::Text => print(&text(&Layout::new(colour).verbose(self.verbose)), colour),
        }
    }

    /// Reports files that have errors, as `wfcheck lint` would.
    pub fn emit_errors(&self, files: &[FileReport]) -> Status {
        let format = if self.format == PlainFormat::Json { Format::Json } else { Format::Text };
        OutputArgs { format, color: self.color, ..OutputArgs::default() }
            .emit(files, Detail::default())
    }
}

/// Those of files that people write.
const INPUT_EXTENSIONS: [&str; 4] = ["sleec", "mfotl", "sig", "scenarios"];

/// Writes results to a file, but never over rules or over one of the `inputs`.
pub(super) fn save<'p>(
    path: &Path,
    text: &str,
    inputs: impl IntoIterator<Item = &'p Path>,
) -> Status {
    if path.as_os_str() == "-" {
        return print(text, false);
    }
    let real = path.canonicalize().ok();
    let is_precious = real.as_ref().is_some_and(|real| {
        INPUT_EXTENSIONS.iter().any(|it| has_extension(real, it))
            || (real.is_file() && is_standard_input(real))
            || inputs.into_iter().any(|it| it.canonicalize().is_ok_and(|it| it == *real))
    });
    let written = match real {
        _ if is_precious => Err(io::Error::other("it holds rules or other input")),
        Some(real) if real.is_file() => atomic::write(&real, text.as_bytes()),
        // A device or a pipe must not be replaced by a file.
        _ if path.exists() => std::fs::write(path, text),
        _ => atomic::write(path, text.as_bytes()),
    };
    match written {
        Ok(()) => Status::Clean,
        Err(error) => fail(&format!("cannot write `{}`: {error}", path.display())),
    }
}

fn is_standard_input(path: &Path) -> bool {
    matches!((Handle::stdin(), Handle::from_path(path)), (Ok(input), Ok(file)) if input == file)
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
        written => {
            IS_READER_GONE.fetch_or(written.is_err(), Ordering::Relaxed);
            Status::Clean
        }
    }
}

static IS_READER_GONE: AtomicBool = AtomicBool::new(false);

/// Whether standard output is a pipe that has been closed.
pub(super) fn is_reader_gone() -> bool {
    IS_READER_GONE.load(Ordering::Relaxed)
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
