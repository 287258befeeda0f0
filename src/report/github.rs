//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use std::fmt::Write;

use super::{FileReport, text};
use crate::analysis::explain::{Detail, Diagnosis, Kind};
use crate::base::escape::visible;

pub(crate) fn render(files: &[FileReport], detail: Detail) -> String {
    let told = files.iter().flat_map(|file| {
        file.all_told(detail).into_iter().map(move |diagnosis| annotation(file, &diagnosis))
    });
    told.collect()
}

fn annotation(file: &FileReport, diagnosis: &Diagnosis) -> String {
    let level = match diagnosis.kind {
        Kind::Error | Kind::Issue => "error",
        Kind::Warning | Kind::Unknown => "warning",
        Kind::Ok | Kind::Note => "notice",
    };
    let path = visible(file.path.strip_prefix("./").unwrap_or(&file.path));
    let mut line = format!("::{level} file={}", property(&path));
    if let Some([start, end]) = diagnosis.main_mark().and_then(|mark| file.place(mark.span)) {
        let _ = write!(line, ",line={},endLine={}", start.line, end.line);
        // GitHub takes columns only within one line.
        if start.line == end.line {
            let _ = write!(line, ",col={},endColumn={}", start.column, end.column);
        }
    }
    let title = property(&format!("wfcheck ({})", diagnosis.code));
    format!("{line},title={title}::{}\n", data(&text::plain(diagnosis)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
