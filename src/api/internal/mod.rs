//! Jobs that only the command line offers. They are no part of the library's interface.

mod figures;
mod walkthrough;

pub(crate) use figures::Figures;
pub(crate) use walkthrough::Walkthrough;

use super::{Error, Input, Options, Rewrite};
use crate::analysis::assist::relations::{self, Candidate, Kept, Review};
use crate::base::diagnostic::Diagnostic;
use crate::base::wording::count;
use crate::report::FileReport;

/// Reads a file in a language other than SLEEC.
pub(crate) fn parse<T>(
    input: &Input,
    parse: impl FnOnce(&str) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Error> {
    Ok(input.parse(parse)?)
}

/// Reads rules that must have no errors.
pub(crate) fn load(input: &Input) -> Result<FileReport, Error> {
    let file = input.load();
    if file.spec().is_some() { Ok(file) } else { Err(Error::in_files([file])) }
}

/// Decides which of the proposed relations are worth a person's time.
pub(crate) fn review(file: &FileReport, candidates: Vec<Candidate>, options: &Options) -> Review {
    options.in_pool(|| {
        relations::review(file.valid_spec(), candidates, &options.settings, options.control())
    })
}

/// The file with a new block of relations at its end.
pub(crate) fn add_relations(file: &FileReport, chosen: &[&Kept]) -> Result<Rewrite, Error> {
    let loaded = file.loaded.as_ref().expect("a file that was reviewed has been read");
    let (text, line_end) = (loaded.source.text(), loaded.source.line_end());
    let block = relations::block(chosen.iter().map(|it| (&it.candidate, Vec::new())));
    // Names come from the file, so only a reason can hold a character that its encoding lacks.
    let is_foreign = |it: char| loaded.encoding.encode(it.encode_utf8(&mut [0; 4])).is_none();
    let block = block.join(line_end).replace(is_foreign, "?");
    let gap = line_end.repeat(if text.ends_with(['\n', '\r']) { 1 } else { 2 });
    let summary = format!("Added {}.", count(chosen.len(), "relation"));
    Rewrite::of(&file.path, loaded, format!("{text}{gap}{block}{line_end}"), summary)
}
