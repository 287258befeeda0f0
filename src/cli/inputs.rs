//! Finding the files that the arguments mean, and reading them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::encoding::MAX_FILE_BYTES;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::report::{FileReport, STANDARD_INPUT};
use crate::sleec::spec;

pub(super) const DEFAULT_FILE: &str = "rules.sleec";

#[derive(Args)]
pub(super) struct InputArgs {
    /// A file, a folder (its .sleec files, at any depth), or - for standard input
    /// [default: rules.sleec, else the only .sleec file in the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// A file to read, or a path that led to none.
pub(super) struct Input {
    pub path: PathBuf,
    error: Option<Diagnostic>,
}

impl InputArgs {
    /// At least one input: in the order of the arguments, and each path once.
    pub fn find(&self) -> Vec<Input> {
        if self.paths.is_empty() {
            return vec![default_input()];
        }
        let inputs = self.paths.iter().flat_map(|path| match path.is_dir() && !is_stdin(path) {
            true => in_folder(path, "sleec"),
            false => vec![Input::file(path)],
        });
        inputs.unique_by(|input| input.path.clone()).collect()
    }

    /// Reads every input, in parallel on the current pool.
    pub fn load(&self) -> Vec<FileReport> {
        self.find().into_par_iter().map(Input::load).collect()
    }
}

/// Reads the one specification that a command is about.
pub(super) fn load_file(path: &Path) -> FileReport {
    Input::file(path).load()
}

impl Input {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Input { path: path.into(), error: None }
    }

    /// Its path, or the report on why it cannot be read.
    pub fn found(self) -> Result<PathBuf, Box<FileReport>> {
        if self.error.is_some() { Err(self.load().into()) } else { Ok(self.path) }
    }

    fn failed(path: impl Into<PathBuf>, error: Diagnostic) -> Self {
        Input { path: path.into(), error: Some(error) }
    }

    fn load(self) -> FileReport {
        let path = self.path.to_string_lossy().into_owned();
        FileReport::of(
            path,
            self.read().map(|bytes| spec::load(&bytes).linted()).map_err(|error| *error),
        )
    }

    /// At most one byte more than a file may have, which is enough for the reader to refuse it.
    pub fn read(self) -> Result<Vec<u8>, Box<Diagnostic>> {
        if let Some(error) = self.error {
            return Err(error.into());
        }
        let limit = MAX_FILE_BYTES as u64 + 1;
        let mut bytes = Vec::new();
        let read = match is_stdin(&self.path) {
            true => io::stdin().lock().take(limit).read_to_end(&mut bytes),
            false => {
                File::open(&self.path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
            }
        };
        read.map(|_| bytes).map_err(|error| unreadable(&self.path, &error).into())
    }
}

fn default_input() -> Input {
    if fs::symlink_metadata(DEFAULT_FILE).is_ok() {
        return Input::file(DEFAULT_FILE);
    }
    let here = Path::new(".");
    let entries = match fs::read_dir(here) {
        Ok(entries) => entries,
        Err(error) => return Input::failed(here, unreadable(here, &error)),
    };
    let names = entries.flatten().map(|entry| PathBuf::from(entry.file_name()));
    let candidates: Vec<_> =
        names.filter(|name| is_sleec(name) && name.is_file()).sorted().collect();
    let error = match &candidates[..] {
        [only] => return Input::file(only),
        [] => no_input("there is no .sleec file in the current folder".to_owned())
            .with_help("name a file or a folder, or give `-` to read standard input"),
        several => {
            let list = several.iter().map(|name| visible(&name.to_string_lossy())).join("\n  ");
            no_input(format!("the current folder has several .sleec files, and no {DEFAULT_FILE}"))
                .with_help(format!("name one of these, or give `.` for all:\n  {list}"))
        }
    };
    Input::failed(here, error)
}

/// The files with an extension, at any depth and sorted.
pub(super) fn in_folder(folder: &Path, extension: &str) -> Vec<Input> {
    let is_wanted = |path: &Path| has_extension(path, extension);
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
                inputs.push(Input::file(entry.path()));
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A loop has no I/O error, and a broken link matters only if it was to be checked.
                if let Some(error) = error.io_error().filter(|_| is_wanted(path) || path.is_dir()) {
                    inputs.push(Input::failed(path, unreadable(path, error)));
                }
            }
        }
    }
    // The walk gives a folder's errors before its entries.
    inputs.sort_by(|one, other| one.path.cmp(&other.path));
    if inputs.is_empty() {
        let message = format!("there is no .{extension} file in the folder `{}`", folder.display());
        inputs.push(Input::failed(folder, no_input(message)));
    }
    inputs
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
