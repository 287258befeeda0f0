//! Reads the signature, the requirements and the property of a question of compliance.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::inputs::{Input, in_folder};
use super::output::PlainOutputArgs;
use super::status::Status;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::encoding;
use crate::base::source::Span;
use crate::mfotl::{self, Policy, Question, Signature, Strings};
use crate::report::FileReport;
use crate::sleec::spec::Loaded;

/// The files that have errors, if any has.
pub(super) fn read(
    signature: &Path,
    requirements: &[PathBuf],
    property: &Path,
) -> Result<Question, Vec<FileReport>> {
    let signature = read_file(signature, Signature::read).map_err(|failure| vec![*failure])?;
    let (mut strings, mut failures) = (Strings::default(), Vec::new());
    let mut paths = Vec::new();
    for path in requirements {
        if !path.is_dir() {
            paths.push(path.clone());
            continue;
        }
        for input in in_folder(path, "mfotl") {
            match input.found() {
                Ok(path) => paths.extend(Some(path).filter(|it| !is_same(it, property))),
                Err(failure) => failures.push(*failure),
            }
        }
    }
    let paths = paths.into_iter().unique_by(|path| path.canonicalize().unwrap_or(path.clone()));
    let mut policy = |path: &Path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        read_file(path, |text| mfotl::read_policy(name, text, &signature, &mut strings))
    };
    let property = policy(property);
    let mut requirements: Vec<Policy> = Vec::new();
    for path in paths {
        match policy(&path) {
            Ok(new) if requirements.iter().any(|it| it.word() == new.word()) => {
                let message = format!("`{}` has the name of another requirement", path.display());
                failures.push(failure(
                    &path,
                    Diagnostic::new(Code::DuplicateDefinition, Span::default(), message),
                ));
            }
            Ok(new) => requirements.push(new),
            Err(failure) => failures.push(*failure),
        }
    }
    match property {
        Ok(property) if failures.is_empty() => {
            Ok(Question { signature, strings, requirements, property })
        }
        property => Err(failures.into_iter().chain(property.err().map(|it| *it)).collect()),
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn failure(path: &Path, error: Diagnostic) -> FileReport {
    FileReport::of(path.to_string_lossy().into_owned(), Err(error))
}

/// Reads a file in a language other than SLEEC.
pub(super) fn read_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Box<FileReport>> {
    let decoded = Input::file(path).read().and_then(|bytes| encoding::decode(&bytes));
    let (text, _) = decoded.map_err(|error| failure(path, *error))?;
    parse(&text).map_err(|errors| {
        FileReport::of(path.to_string_lossy().into_owned(), Ok(Loaded::failed(text, errors))).into()
    })
}

/// Reads a file, or reports why not.
pub(super) fn read_or_report<T>(
    path: &Path,
    output: &PlainOutputArgs,
    parse: impl FnOnce(&str) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Status> {
    read_file(path, parse).map_err(|file| output.emit_errors(&[*file]))
}
