//! Finding the files that the arguments mean, and reading them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::api::internal::STANDARD_INPUT;
use crate::api::{self, Input};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::encoding::MAX_FILE_BYTES;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::base::workers;

pub(super) const DEFAULT_FILE: &str = "rules.sleec";

#[derive(Args)]
pub(super) struct InputArgs {
    /// A file, a folder (its .sleec files, at any depth), or - for standard input
    /// [default: rules.sleec, else the only .sleec file in the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub reading: ReadingArgs,
}

/// The option of any command that takes rules.
#[derive(Args, Clone, Copy)]
pub(super) struct ReadingArgs {
    /// Give time limits the meaning that they have in this tool [default: as a comment in the file
    /// says, else legos]
    #[arg(long, value_enum, value_name = "TOOL")]
    reading: Option<Tool>,
}

/// Another tool for SLEEC.
#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Tool {
    /// LEGOS-SLEEC
    Legos,
    /// SLEEC-TK
    Tk,
}

impl ReadingArgs {
    /// Reads one file of rules, or standard input for `-`.
    pub fn read(self, path: &Path) -> Input {
        self.read_found(&Found::file(path))
    }

    pub fn read_found(self, found: &Found) -> Input {
        Input { reading: self.chosen(), ..found.read() }
    }

    /// The same option, for another process.
    pub fn argument(self) -> Option<String> {
        self.chosen().map(|reading| format!("--reading={}", reading.name()))
    }

    fn chosen(self) -> Option<api::Reading> {
        self.reading.map(|tool| match tool {
            Tool::Legos => api::Reading::Legos,
            Tool::Tk => api::Reading::Tk,
        })
    }
}

/// A file to read, or a path that led to none.
pub(super) struct Found {
    pub path: PathBuf,
    error: Option<Diagnostic>,
}

impl InputArgs {
    /// At least one input: in the order of the arguments, and each path once.
    pub fn find(&self) -> Vec<Found> {
        if self.paths.is_empty() {
            return vec![default_input()];
        }
        let inputs = self.paths.iter().flat_map(|path| match path.is_dir() && !is_stdin(path) {
            true => in_folder(path, "sleec"),
            false => vec![Found::file(path)],
        });
        inputs.unique_by(|input| input.path.clone()).collect()
    }

    /// Reads every input, in parallel on the current pool.
    pub fn read(&self) -> Vec<Input> {
        workers::map(&self.find(), |found| self.reading.read_found(found))
    }
}

/// Reads one file, or standard input for `-`.
pub(super) fn read(path: &Path) -> Input {
    Found::file(path).read()
}

/// Lets patches keep `X.scenarios`, if it lies beside the rules in `X.sleec`.
pub(super) fn with_scenarios_beside(rules: Input) -> Input {
    let path = Path::new(&rules.name).with_extension("scenarios");
    match is_sleec(Path::new(&rules.name)) && path.is_file() {
        true => rules.keep_implied(read(&path)),
        false => rules,
    }
}

/// Reads files of MFOTL, and the .mfotl files in folders: each file once, and from a folder never
/// the property. The paths that led to no file come first.
pub(super) fn read_requirements(paths: &[PathBuf], property: &Path) -> Vec<Input> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let found = paths.iter().flat_map(|path| match path.is_dir() {
        true => {
            let mut found = in_folder(path, "mfotl");
            found.retain(|it| it.error.is_some() || real(&it.path) != real(property));
            found
        }
        false => vec![Found::file(path)],
    });
    let (failed, files): (Vec<_>, Vec<_>) = found.partition(|it| it.error.is_some());
    failed.iter().chain(files.iter().unique_by(|it| real(&it.path))).map(Found::read).collect()
}

/// Reads at most one byte more than `limit`, which is enough for a job to refuse the file.
pub(super) fn read_up_to(limit: usize, stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// Opens a file, or standard input for `-`.
pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

impl Found {
    fn file(path: impl Into<PathBuf>) -> Self {
        Found { path: path.into(), error: None }
    }

    fn failed(path: impl Into<PathBuf>, error: Diagnostic) -> Self {
        Found { path: path.into(), error: Some(error) }
    }

    fn read(&self) -> Input {
        let bytes = match &self.error {
            Some(error) => Err(error.clone()),
            None => (open(&self.path).and_then(|stream| read_up_to(MAX_FILE_BYTES, stream)))
                .map_err(|error| unreadable(&self.path, &error)),
        };
        Input {
            name: self.path.to_string_lossy().into_owned(),
            bytes: bytes.map_err(Box::new),
            reading: None,
            scenarios: Vec::new(),
        }
    }
}

fn default_input() -> Found {
    if fs::symlink_metadata(DEFAULT_FILE).is_ok() {
        return Found::file(DEFAULT_FILE);
    }
    let here = Path::new(".");
    let entries = match fs::read_dir(here) {
        Ok(entries) => entries,
        Err(error) => return Found::failed(here, unreadable(here, &error)),
    };
    let names = entries.flatten().map(|entry| PathBuf::from(entry.file_name()));
    let candidates: Vec<_> = names
        .filter(|name| is_sleec(name) && !is_side_file(name) && name.is_file())
        .sorted()
        .collect();
    let error = match &candidates[..] {
        [only] => return Found::file(only),
        [] => no_input("there is no .sleec file in the current folder".to_owned())
            .with_help("name a file or a folder, or give `-` to read standard input"),
        several => {
            let list = several.iter().map(|name| visible(&name.to_string_lossy())).join("\n  ");
            no_input(format!("the current folder has several .sleec files, and no {DEFAULT_FILE}"))
                .with_help(format!("name one of these, or give `.` for all:\n  {list}"))
        }
    };
    Found::failed(here, error)
}

/// The files with an extension, at any depth and sorted.
fn in_folder(folder: &Path, extension: &str) -> Vec<Found> {
    let is_wanted = |path: &Path| has_extension(path, extension) && !is_side_file(path);
    // Links can lead to one folder by very many paths, even without a loop.
    let mut seen = HashSet::new();
    let is_new = |entry: &DirEntry| {
        !entry.file_type().is_dir()
            || entry.path().canonicalize().map_or(true, |real| seen.insert(real))
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut inputs = Vec::new();
    for entry in walk.into_iter().filter_entry(is_new) {
        match entry {
            // Not a pipe or a device, which could keep the run waiting for ever.
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                inputs.push(Found::file(entry.path()));
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A loop has no I/O error, and a broken link matters only if it was to be checked.
                if let Some(error) = error.io_error().filter(|_| is_wanted(path) || path.is_dir()) {
                    inputs.push(Found::failed(path, unreadable(path, error)));
                }
            }
        }
    }
    // The walk gives a folder's errors before its entries.
    inputs.sort_by(|one, other| one.path.cmp(&other.path));
    if inputs.is_empty() {
        let message = format!("there is no .{extension} file in the folder `{}`", folder.display());
        inputs.push(Found::failed(folder, no_input(message)));
    }
    inputs
}

/// Whether a file is hidden, as are those that editors and systems keep beside the user's own:
/// `.#rules.sleec`, `._rules.sleec` and `~$rules.sleec`.
pub(super) fn is_side_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".") || name.starts_with(b"~$")
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == STANDARD_INPUT
}

pub(super) fn is_sleec(path: &Path) -> bool {
    has_extension(path, "sleec")
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn no_input(message: String) -> Diagnostic {
    Diagnostic::new(Code::NoInput, Span::default(), message)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let why = match error.kind() {
        ErrorKind::NotFound => "there is no such file or folder".to_owned(),
        ErrorKind::PermissionDenied => "permission is denied".to_owned(),
        _ => error.to_string(),
    };
    let message = format!("cannot read `{}`: {why}", path.display());
    Diagnostic::new(Code::UnreadablePath, Span::default(), message)
}
