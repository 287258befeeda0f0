//! The text of a file, whole or in excerpts, cut into pieces by how each is shown.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::card::{Card, Reference};
use crate::analysis::explain::Mark;
use crate::base::source::{Source, Span};
use crate::sleec::spec::Loaded;
use crate::sleec::syntax::tokens::{TokenKind, tokens};
use crate::sleec::syntax::tree::ItemKind;
use crate::sleec::syntax::words::{BlockKind, Word};

/// An excerpt shows no more than this. The whole text is a link away.
const MOST_LINES: usize = 40;
/// An excerpt shows the rest of a line, unless that has more bytes than this.
const MOST_AROUND: u32 = 200;
/// The words that join the clauses of a rule as reserved words do, and that may also be names.
const IN_PLACE: [&str; 15] = [
    "group",
    "overrides",
    "if",
    "overridden",
    "every",
    "immediately",
    "becomes",
    "at",
    "most",
    "happened",
    "count",
    "of",
    "in",
    "the",
    "last",
];

pub(super) struct Line {
    pub number: usize,
    pub runs: Vec<Run>,
    /// The cards that point here.
    pub cards: Vec<Reference>,
}

pub(super) struct Run {
    pub is_marked: bool,
    pub label: String,
    /// Each with its class, which is empty for plain text.
    pub pieces: Vec<(&'static str, String)>,
}

pub(super) struct Excerpt {
    /// The line of its first mark.
    pub line: usize,
    pub lines: Vec<Line>,
    pub is_cut: bool,
}

pub(super) struct Listing<'r> {
    source: &'r Source,
    /// Where a word of [`IN_PLACE`] is a keyword, in order.
    keywords: Vec<Span>,
}

impl<'r> Listing<'r> {
    pub fn new(Loaded { source, tree, .. }: &'r Loaded) -> Self {
        let mut keywords = Vec::new();
        let is_listed =
            |&word: &Span| IN_PLACE.iter().any(|it| it.eq_ignore_ascii_case(source.slice(word)));
        let items = tree.items().filter(|(block, it)| {
            *block != BlockKind::Definitions && !matches!(it.kind, ItemKind::Unread)
        });
        for (_, item) in items {
            let names = LazyCell::new(|| {
                let mentions = item.mentions().into_iter().map(|it| it.span);
                FxHashSet::from_iter(mentions.chain(item.name()).chain(item.ranked_names()))
            });
            let words = tokens(source.text(), item.span).map(|it| it.span).filter(is_listed);
            keywords.extend(words.filter(|it| !names.contains(it)));
        }
        Listing { source, keywords }
    }

    pub fn whole(&self, cards: &[Card]) -> Vec<Line> {
        let mut lines =
            self.lines(Span::new(0, self.source.text().trim_end().len()), &[], usize::MAX);
        for card in cards {
            for line in card.excerpts.iter().map(|it| it.line).unique() {
                // An error may point past the last line that has any text.
                while lines.len() < line {
                    lines.push(Line {
                        number: lines.len() + 1,
                        runs: Vec::new(),
                        cards: Vec::new(),
                    });
                }
                lines[line - 1].cards.push(card.reference.clone());
            }
        }
        lines
    }

    pub fn excerpts(&self, marks: &[Mark]) -> Vec<Excerpt> {
        let source = self.source;
        let excerpt = |context: Span| {
            let marks = marks.iter().filter(|it| it.context == context);
            let marks = marks.sorted_by_key(|it| it.span).collect_vec();
            let [first, last] = [context.start, context.end].map(|it| source.line_of(it));
            let (start, end) = (source.line_span(first).start, source.line_span(last).end);
            let near = |far: u32, own| if far.abs_diff(own) > MOST_AROUND { own } else { far };
            let shown =
                context.to(Span { start: near(start, context.start), end: near(end, context.end) });
            Excerpt {
                line: source.line_of(marks[0].span.start),
                lines: self.lines(shown, &marks, MOST_LINES),
                is_cut: last - first >= MOST_LINES,
            }
        };
        marks.iter().map(|mark| mark.context).unique().map(excerpt).collect()
    }

    /// The marks are in order. One that lies within another adds its label to that one's.
    fn lines(&self, shown: Span, marks: &[&Mark], most: usize) -> Vec<Line> {
        let source = self.source;
        let styled = tokens(source.text(), shown).filter_map(|token| match token.kind {
            TokenKind::Comment | TokenKind::UnclosedComment => Some((token.span, "c")),
            TokenKind::Word(Word::Reserved(_) | Word::Block(_)) => Some((token.span, "k")),
            TokenKind::Word(_) if self.keywords.binary_search(&token.span).is_ok() => {
                Some((token.span, "k"))
            }
            _ => None,
        });
        let styled = styled.collect_vec();
        let run = |start, end, is_marked, label| Run {
            is_marked,
            label,
            pieces: pieces(source, Span { start, end }, &styled),
        };
        let line = |number| {
            let whole = source.line_span(number);
            let (mut at, end) = (whole.start.max(shown.start), whole.end.min(shown.end));
            let mut runs: Vec<Run> = Vec::new();
            for mark in marks {
                let starts_here = source.line_of(mark.span.start) == number;
                let label = mark.label.clone().filter(|_| starts_here).unwrap_or_default();
                let (from, to) = (mark.span.start.min(end).max(at), mark.span.end.min(end));
                match runs.last_mut() {
                    Some(outer) if starts_here && to <= at => {
                        outer.label =
                            [&outer.label, &label].iter().filter(|it| !it.is_empty()).join("; ");
                    }
                    _ if starts_here || from < to => {
                        runs.push(run(at, from, false, String::new()));
                        at = to.max(from);
                        runs.push(run(from, at, true, label));
                    }
                    _ => {}
                }
            }
            runs.push(run(at, end.max(at), false, String::new()));
            Line { number, runs, cards: Vec::new() }
        };
        (source.line_of(shown.start)..=source.line_of(shown.end)).take(most).map(line).collect()
    }
}

fn pieces(
    source: &Source,
    span: Span,
    styled: &[(Span, &'static str)],
) -> Vec<(&'static str, String)> {
    let (mut pieces, mut at) = (Vec::new(), span.start);
    let mut take = |class, end: u32| {
        if at < end {
            pieces.push((class, source.slice(Span { start: at, end }).to_owned()));
            at = end;
        }
    };
    let rest = &styled[styled.partition_point(|(it, _)| it.end <= span.start)..];
    for &(token, class) in rest.iter().take_while(|(it, _)| it.start < span.end) {
        take("", token.start);
        take(class, token.end.min(span.end));
    }
    take("", span.end);
    pieces
}
