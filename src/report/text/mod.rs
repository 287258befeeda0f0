//! `--format text`, in the manner of rustc.

pub(crate) mod diff;
mod excerpt;
mod layout;
pub(crate) mod scenarios;
mod summary;
mod timeline;

use itertools::Itertools;
pub(crate) use layout::{Layout, PROSE_WIDTH};

use super::{FileReport, Tally};
use crate::analysis::explain::{Detail, Diagnosis, Remark};
use crate::base::escape::visible;
use crate::base::workers;

/// Every file's diagnostics and findings, and then the summary line.
pub(crate) fn render(files: &[FileReport], detail: Detail, layout: &Layout) -> String {
    // The request errors have then said all that there is to say.
    if files.iter().all(|file| file.loaded.is_none()) {
        return String::new();
    }
    let told = workers::map(files, |file| (file.origin(), file.diagnoses(detail)));
    let text = workers::map(&told, |(origin, diagnoses)| {
        workers::map(diagnoses, |diagnosis| layout.diagnosis(diagnosis, *origin)).concat()
    });
    let summary = summary::of(&Tally::of(files), told.iter().flat_map(|it| &it.1));
    text.concat() + &layout.closing_line(&summary)
}

/// A diagnosis with no excerpt of the file, for a program that shows it at its place.
pub(crate) fn plain(diagnosis: &Diagnosis) -> String {
    let timelines = diagnosis.timeline.iter().chain(&diagnosis.more_timelines);
    let remarks = diagnosis.remarks.iter().map(|remark| match remark {
        Remark::Note(text) => format!("note: {text}"),
        Remark::Help(text) => format!("help: {text}"),
    });
    let parts = [&diagnosis.title[..]].into_iter().chain(diagnosis.story.lines()).map(visible);
    let rest = timelines.map(|it| timeline::lines(it, false)).chain(remarks);
    let rest = rest.map(|part| part.lines().map(visible).join("\n"));
    parts.filter(|part| !part.is_empty()).chain(rest).join("\n")
}

/// The errors in what was asked for. They are no results, so they belong on standard error.
pub(crate) fn render_request_errors(files: &[FileReport], layout: &Layout) -> String {
    let errors = files.iter().flat_map(|file| &file.request_errors);
    errors.map(|error| layout.diagnosis(&Diagnosis::from(error), None)).collect()
}
