//! `--format text`, in the manner of rustc. `wording` says what to tell, and `layout` how it looks.

mod excerpt;
mod layout;
mod notice;
mod summary;
mod timeline;
mod wording;

pub(crate) use layout::Layout;
use notice::Notice;
use rayon::prelude::*;
use wording::Wording;

use super::{FileReport, Tally};

/// Every file's diagnostics and findings, and then the summary line.
pub(crate) fn render(files: &[FileReport], layout: &Layout) -> String {
    // The request errors have then said all that there is to say.
    if files.iter().all(|file| file.loaded.is_none()) {
        return String::new();
    }
    let told: String = files.par_iter().map(|file| render_file(file, layout)).collect();
    told + &layout.closing_line(&summary::of(&Tally::of(files)))
}

/// The errors in what was asked for. They are no results, so they belong on standard error.
pub(crate) fn render_request_errors(files: &[FileReport], layout: &Layout) -> String {
    let errors = files.iter().flat_map(|file| &file.request_errors);
    errors.map(|error| layout.notice(&Notice::from(error), None)).collect()
}

fn render_file(file: &FileReport, layout: &Layout) -> String {
    let Some(loaded) = &file.loaded else { return String::new() };
    let mut notices: Vec<_> = loaded.diagnostics.iter().map(Notice::from).collect();
    if let Some(spec) = &loaded.spec {
        notices.extend(Wording::new(spec).notices(&file.findings));
    }
    let origin = Some((file.path.as_str(), &loaded.source));
    notices.par_iter().map(|notice| layout.notice(notice, origin)).collect()
}
