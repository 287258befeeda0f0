//! Choosing a format, and writing to the standard streams.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueEnum};
use same_file::Handle;

use super::inputs::has_extension;
use super::{Status, atomic};
use crate::api::{self, Error, Findings, Input, Render, Rewrite, Style};
use crate::base::escape::visible;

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

    /// Writes text to standard error, in the style that suits that stream.
    fn complain(self, text: impl FnOnce(&Style) -> String) {
        let colour = self.applies_to(&io::stderr());
        complain_in(&text(&Style::default().color(colour)), colour);
    }
}

impl OutputArgs {
    pub fn shows_patches(&self) -> bool {
        matches!(self.format, Format::Html)
    }

    /// Prints the findings of an interrupted run. They replace no file, and are then told as text.
    pub fn emit_unfinished(&self, findings: &Findings) {
        let format = if self.output.is_some() { Format::Text } else { self.format };
        OutputArgs { format, output: None, ..*self }.emit(findings, &[]);
    }

    /// Prints or saves the report on these inputs, and gives the status that it calls for.
    pub fn emit(&self, findings: &Findings, inputs: &[Input]) -> Status {
        let format = match self.format {
            Format::Text => api::Format::Text,
            Format::Html => api::Format::Html,
            Format::Json => api::Format::Json,
            Format::Sarif => api::Format::Sarif,
            Format::Github => api::Format::Github,
        };
        let mut colour = false;
        if format == api::Format::Text {
            self.color.complain(|style| findings.request_errors(style));
            colour = match self.output {
                Some(_) => matches!(self.color, Colour::Always),
                None => self.color.applies_to(&io::stdout()),
            };
        }
        let results =
            findings.results(format, &Style::default().color(colour).verbose(self.verbose));
        let written = match &self.output {
            Some(path) => save(path, &results, inputs.iter().map(|input| Path::new(&input.name))),
            None => print_in(&results, colour),
        };
        written.max(findings.outcome())
    }
}

/// The output options of a command that has only text and JSON.
#[derive(Args, Default)]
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

    fn has_colour(&self) -> bool {
        !self.is_json() && self.color.applies_to(&io::stdout())
    }

    pub fn style(&self) -> Style {
        Style::default().color(self.has_colour()).verbose(self.verbose)
    }

    /// Prints text that was rendered in its [`style`](Self::style).
    pub fn print(&self, text: &str) -> Status {
        print_in(text, self.has_colour())
    }

    /// Prints a result, and gives the status that it calls for.
    pub fn emit(&self, result: &impl Render) -> Status {
        self.emit_in(result, &self.style())
    }

    /// The same, in a variant of its [`style`](Self::style).
    pub fn emit_in(&self, result: &impl Render, style: &Style) -> Status {
        let format = if self.is_json() { api::Format::Json } else { api::Format::Text };
        self.print(&result.render(format, style).unwrap_or_default()).max(result.outcome())
    }

    /// Runs a command, and reports its error if it fails.
    pub fn run(&self, command: impl FnOnce() -> Result<Status, Error>) -> Status {
        command().unwrap_or_else(|error| self.refuse(&error))
    }

    /// Errors in files are reported as `wfcheck lint` would, and others on standard error.
    fn refuse(&self, error: &Error) -> Status {
        if let Some(findings) = error.findings() {
            let format = if self.is_json() { Format::Json } else { Format::Text };
            let output = OutputArgs { format, color: self.color, ..OutputArgs::default() };
            return output.emit(findings, &[]);
        } else if self.is_json() && error.kind() == api::ErrorKind::Log {
            self.emit(error);
        }
        complain_of(error)
    }
}

/// The output options of a command that has text, JSON and a page.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct PageOutputArgs {
    /// Text for people, one self-contained page to sign, or one JSON document for scripts
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,

    /// Write the results to this file, whole or not at all
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// When to use colour; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, alias = "colour", value_name = "WHEN", value_enum, default_value_t)]
    color: Colour,

    /// Show whole timelines
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum PageFormat {
    #[default]
    Text,
    Html,
    Json,
}

impl PageOutputArgs {
    /// Prints or saves the result of a job on these inputs, and gives the status that it calls for.
    pub fn emit(&self, result: Result<impl Render, Error>, inputs: [&Path; 2]) -> Status {
        let (format, plain) = match self.format {
            PageFormat::Text => (api::Format::Text, PlainFormat::Text),
            PageFormat::Html => (api::Format::Html, PlainFormat::Text),
            PageFormat::Json => (api::Format::Json, PlainFormat::Json),
        };
        let plain = PlainOutputArgs { format: plain, color: self.color, verbose: self.verbose };
        let result = match result {
            Ok(result) => result,
            // Standard output is most likely going to a file that is to hold a page.
            Err(error) if format == api::Format::Html => return complain_of(&error),
            Err(error) => return plain.refuse(&error),
        };
        let colour = format == api::Format::Text
            && self
                .output
                .as_ref()
                .map_or(plain.has_colour(), |_| matches!(self.color, Colour::Always));
        let text = result.render(format, &plain.style().color(colour)).unwrap_or_default();
        let written = match &self.output {
            Some(path) => save(path, &text, inputs),
            None => print_in(&text, colour),
        };
        written.max(result.outcome())
    }
}

/// The extensions of the files that people write by hand.
const INPUT_EXTENSIONS: [&str; 4] = ["sleec", "mfotl", "sig", "scenarios"];

/// Writes results to a file, but never over rules or over one of the `inputs`.
pub(super) fn save<'p>(
    path: &Path,
    text: &str,
    inputs: impl IntoIterator<Item = &'p Path>,
) -> Status {
    if path.as_os_str() == "-" {
        return print(text);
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

/// Puts new contents into a file of the user's own, unless it has changed since it was read.
pub(super) fn rewrite(path: &Path, rewrite: &Rewrite) -> Result<(), Status> {
    atomic::replace(path, &rewrite.before, rewrite.bytes())
        .map_err(|error| fail(&format!("cannot write `{}`: {error}", rewrite.name())))
}

/// The line that tells the user of a file that was rewritten.
pub(super) fn receipt(rewrite: &Rewrite) -> String {
    visible(&format!("{}: {}", rewrite.name(), rewrite.summary())) + "\n"
}

fn is_standard_input(path: &Path) -> bool {
    matches!((Handle::stdin(), Handle::from_path(path)), (Ok(input), Ok(file)) if input == file)
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
pub(super) fn print(text: &str) -> Status {
    print_in(text, false)
}

fn print_in(text: &str, has_colour: bool) -> Status {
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
    complain(&format!("error: {}\n", visible(message)));
    Status::BadInput
}

/// Shows an error of a job on standard error.
pub(super) fn complain_of(error: &Error) -> Status {
    Colour::Auto.complain(|style| error.message(style));
    error.outcome()
}

/// Writes to standard error. If that fails too, there is nobody left to tell.
pub(super) fn complain(text: &str) {
    complain_in(text, false);
}

pub(super) fn complain_in(text: &str, has_colour: bool) {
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
