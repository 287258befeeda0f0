//! Sets pieces of text in lines.

use std::borrow::Cow;

const WIDTH: usize = 100;
const INDENT: &str = "  ";

/// What comes before a piece. Where several are asked for, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    /// A space, or a new line if the text up to the next such place would not fit.
    Wrap,
    Line,
    BlankLine,
}

#[derive(Debug)]
pub(super) struct Piece<'a> {
    pub gap: Gap,
    /// The indentation, if it starts a line.
    pub depth: usize,
    pub text: Cow<'a, str>,
    pub is_comment: bool,
}

impl Piece<'_> {
    /// A comment counts as having no width, so that a long one does not wrap the code before it.
    fn width(&self) -> usize {
        match self.is_comment {
            true => 0,
            false => self.text.chars().count() + usize::from(self.gap != Gap::None),
        }
    }
}

pub(super) fn lay_out(pieces: &[Piece], line_end: &str) -> String {
    let mut text = String::new();
    let mut column = 0;
    for run in pieces.chunk_by(|_, next| next.gap < Gap::Wrap) {
        let width: usize = run.iter().map(Piece::width).sum();
        let first = &run[0];
        if text.is_empty() || first.gap > Gap::Wrap || column + width > WIDTH {
            let lines = if first.gap == Gap::BlankLine { 2 } else { 1 };
            text += &line_end.repeat(if text.is_empty() { 0 } else { lines });
            text += &INDENT.repeat(first.depth);
            column = (first.depth * INDENT.len() + width).saturating_sub(1);
        } else {
            text.push(' ');
            column += width;
        }
        text += &first.text;
        for piece in &run[1..] {
            text.extend((piece.gap == Gap::Space).then_some(' '));
            text += &piece.text;
        }
    }
    text + line_end
}

/// The file's first line end, which the formatter uses for every line.
pub(super) fn line_end_of(text: &str) -> &'static str {
    match text.find(['\n', '\r']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}
