//! Draws diagnoses. Every string passes through here, and is made harmless here.

use annotate_snippets::renderer::{AnsiColor, DEFAULT_EMPHASIS_STYLE, Style};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::excerpt::{Excerpt, excerpts};
use super::timeline;
use crate::analysis::explain::{Diagnosis, Kind, Remark};
use crate::base::escape::visible;
use crate::base::source::Source;
use crate::report::display_name;

/// Lines are cut before the renderer sees them, and output must not depend on the terminal.
const NO_WIDTH_LIMIT: usize = 1 << 20;
/// The most characters in one line of a title, label or footer.
const LONGEST_MESSAGE: usize = 1000;
/// By default, sentences are wrapped to this many columns.
pub(crate) const PROSE_WIDTH: usize = 88;

/// The look of text output, with colour or without.
pub(crate) struct Layout {
    renderer: Renderer,
    emphasis: Style,
    /// Whether timelines show side effects too.
    pub(super) is_verbose: bool,
    /// Whether the points that were never exercised are listed.
    pub lists_coverage: bool,
    width: usize,
}

impl Layout {
    pub fn new(colour: bool, is_verbose: bool, lists_coverage: bool, width: usize) -> Self {
        let (renderer, emphasis) = match colour {
            true => (Renderer::styled(), DEFAULT_EMPHASIS_STYLE),
            false => (Renderer::plain(), Style::new()),
        };
        let renderer = renderer.term_width(NO_WIDTH_LIMIT);
        Layout { renderer, emphasis, is_verbose, lists_coverage, width }
    }

    /// A diagnosis and a blank line. `origin` is the path and text of the file that it is about.
    pub fn diagnosis(&self, diagnosis: &Diagnosis, origin: Option<(&str, &Source)>) -> String {
        let title = level(diagnosis.kind).primary_title(line(&diagnosis.title)).id(diagnosis.code);
        let mut group = Group::with_title(title);
        let mut cut_places = Vec::new();
        if let Some((path, source)) = origin {
            let path = display_name(path);
            let mut excerpts = excerpts(source, &diagnosis.marks);
            excerpts.sort_by_key(|excerpt| !excerpt.marks.iter().any(|(mark, _)| mark.is_primary));
            if excerpts.is_empty() {
                group = group.element(Origin::path(path.clone()));
            }
            for excerpt in excerpts {
                let marks = excerpt.marks.iter().map(|(mark, _)| mark);
                let leading = marks.min_by_key(|mark| (!mark.is_primary, mark.span));
                if let Some(mark) = leading.filter(|_| excerpt.is_cut) {
                    let place = source.position(mark.span.start);
                    cut_places.push((format!("{path}:{}:", place.line), place.column));
                }
                group = group.element(snippet(excerpt, path.clone()));
            }
        }
        let timeline = diagnosis
            .timeline
            .iter()
            .chain(&diagnosis.more_timelines)
            .map(|it| timeline::lines(it, self.is_verbose));
        let timeline = timeline.map(|text| Level::NOTE.message(text.lines().map(line).join("\n")));
        let remarks = diagnosis.remarks.iter().map(|remark| match remark {
            Remark::Note(text) => Level::NOTE.message(self.prose(text, "")),
            Remark::Help(text) => Level::HELP.message(self.prose(text, "")),
        });
        let mut rendered = self.renderer.render(&[group.elements(timeline).elements(remarks)]);
        for (path_and_line, column) in cut_places {
            mend_column(&mut rendered, &path_and_line, column);
        }
        if !diagnosis.story.is_empty() {
            let after_title = rendered.find('\n').unwrap_or(rendered.len());
            rendered.insert_str(after_title, &format!("\n{}", self.prose(&diagnosis.story, "  ")));
        }
        rendered + "\n\n"
    }

    /// Wraps each line. The later lines of a list entry are indented past its dash.
    pub fn prose(&self, text: &str, indent: &str) -> String {
        let wrap = |text: &str| {
            let hanging = if text.starts_with("- ") { "  " } else { indent };
            let options = textwrap::Options::new(self.width).initial_indent(indent);
            let options = options.subsequent_indent(hanging).break_words(false);
            textwrap::fill(
                &line(text),
                options.word_splitter(textwrap::WordSplitter::NoHyphenation),
            )
        };
        text.lines().map(wrap).join("\n")
    }

    /// Wraps and indents a paragraph.
    pub fn paragraph(&self, text: &str) -> String {
        self.prose(text, "  ") + "\n"
    }

    /// A line of a unified diff, which must be harmless already.
    pub fn diff_line(&self, line: &str) -> String {
        let colour = match line.chars().next().filter(|_| self.emphasis != Style::new()) {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        format!("    {colour}{line}{colour:#}\n")
    }

    pub fn closing_line(&self, text: &str) -> String {
        format!("{0}{1}{0:#}\n", self.emphasis, line(text))
    }
}

fn snippet(excerpt: Excerpt, path: String) -> Snippet<'static, Annotation<'static>> {
    let annotations = excerpt.marks.iter().enumerate().map(|(place, (mark, range))| {
        let kind = if mark.is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
        // Neighbours on one line share a label, which keeps the ladder beneath it short.
        let is_shared = excerpt.marks.get(place + 1).is_some_and(|(next, after)| {
            let between = excerpt.text.get(range.end..after.start);
            next.label == mark.label && between.is_some_and(|text| !text.contains('\n'))
        });
        kind.span(range.clone()).label(mark.label.as_deref().filter(|_| !is_shared).map(line))
    });
    let annotations = annotations.collect_vec();
    let snippet = Snippet::source(excerpt.text).path(path).line_start(excerpt.first_line);
    snippet.fold(false).annotations(annotations)
}

/// The renderer counts a column in the text that it is given, which for a cut line is not the file's.
fn mend_column(rendered: &mut String, path_and_line: &str, column: usize) {
    if let Some(found) = rendered.find(path_and_line) {
        let start = found + path_and_line.len();
        let digits = rendered[start..].bytes().take_while(u8::is_ascii_digit).count();
        rendered.replace_range(start..start + digits, &column.to_string());
    }
}

fn level(kind: Kind) -> Level<'static> {
    match kind {
        Kind::Error => Level::ERROR,
        Kind::Warning => Level::WARNING,
        Kind::Issue => Level::ERROR.with_name("issue"),
        Kind::Unknown => Level::WARNING.with_name("undecided"),
        Kind::Ok => Level::NOTE.with_name("ok"),
        Kind::Note => Level::NOTE,
    }
}

fn line(text: &str) -> String {
    match text.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => visible(&text[..end]) + "…",
        None => visible(text),
    }
}
