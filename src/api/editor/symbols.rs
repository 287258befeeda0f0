//! Every name in a file and what it refers to, whether or not the file has errors.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::source::{Source, Span};
use crate::sleec::spec::{Allow, Loaded, read_allows};
use crate::sleec::syntax::mentions::Place;
use crate::sleec::syntax::tokens::{Bracket, Token, TokenKind, code_tokens};
use crate::sleec::syntax::tree::{Item, ItemKind, MeasureType};
use crate::sleec::syntax::words::{Word, normalise};

/// What a name, a word, an entry of the outline or a completion is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Event,
    /// Also a state, which is read like one.
    Measure,
    Constant,
    Level,
    /// A rule, a group, a concern or a purpose.
    Statement,
    Relation,
    Block,
    Keyword,
    Number,
    Comment,
    Snippet,
}

pub(super) struct Symbol {
    pub kind: Kind,
    pub name: String,
    pub span: Span,
    /// The item that defines it.
    pub item: Span,
    /// Whether it is a state, or a Boolean or scale measure.
    pub is_qualitative: bool,
    /// Whether it is a rule or a group, which a priority can name.
    pub is_rankable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub span: Span,
    /// Its place in [`Symbols::all`]. `None` for an undeclared name.
    pub symbol: Option<usize>,
}

#[derive(Default)]
pub(super) struct Symbols {
    /// In file order, so a scale's levels follow its measure.
    pub all: Vec<Symbol>,
    /// Definitions and mentions, in file order.
    pub occurrences: Vec<Occurrence>,
    /// The file without its comments.
    pub tokens: Vec<Token>,
    first: FxHashMap<(Kind, String), usize>,
}

impl Symbols {
    pub fn of(loaded: &Loaded) -> Self {
        let source = &loaded.source;
        let tokens = code_tokens(source.text(), Span::new(0, source.text().len())).collect();
        let mut symbols = Symbols { tokens, ..Symbols::default() };
        loaded.tree.items().for_each(|(_, item)| symbols.define(source, item));
        for mention in loaded.tree.items().flat_map(|(_, item)| item.mentions()) {
            let name = source.slice(mention.span);
            let symbol = match mention.place {
                Place::Event => symbols.find(Kind::Event, name),
                Place::Value => symbols.value(source, mention.span),
            };
            symbols.occurrences.push(Occurrence { span: mention.span, symbol });
        }
        symbols.mention_ranked(loaded);
        read_allows(&loaded.tree, source).0.iter().for_each(|it| symbols.mention_rules(source, it));
        symbols.occurrences.sort_by_key(|occurrence| occurrence.span);
        symbols.occurrences.dedup_by_key(|occurrence| occurrence.span);
        symbols
    }

    fn define(&mut self, source: &Source, item: &Item) {
        let (kind, levels) = match &item.kind {
            ItemKind::Event { .. } => (Kind::Event, &[][..]),
            ItemKind::Measure { kind: MeasureType::Scale(levels), .. } => {
                (Kind::Measure, &levels[..])
            }
            ItemKind::Measure { .. } | ItemKind::Fluent(_) => (Kind::Measure, &[][..]),
            ItemKind::Constant { .. } => (Kind::Constant, &[][..]),
            _ => (Kind::Statement, &[][..]),
        };
        let is_qualitative = matches!(
            item.kind,
            ItemKind::Fluent(_)
                | ItemKind::Measure { kind: MeasureType::Boolean | MeasureType::Scale(_), .. }
        );
        let is_rankable = matches!(item.kind, ItemKind::Rule(_) | ItemKind::Group { .. });
        let own = item.name().map(|span| (kind, span));
        let names = own.into_iter().chain(levels.iter().map(|&span| (Kind::Level, span)));
        // A repeated definition is one more mention of the first, and so is each of its levels.
        let first = own.and_then(|(kind, span)| self.find(kind, source.slice(span)));
        let mut earlier = first.filter(|_| kind != Kind::Statement).map(|first| first..);
        for (kind, span) in names {
            let name = normalise(source.slice(span)).into_owned();
            let is_same =
                |&it: &usize| self.all.get(it).is_some_and(|it| it.kind == kind && it.name == name);
            if let Some(same) = earlier.as_mut().and_then(Iterator::next).filter(is_same) {
                self.occurrences.push(Occurrence { span, symbol: Some(same) });
                continue;
            }
            self.first.entry((kind, name.clone())).or_insert(self.all.len());
            self.occurrences.push(Occurrence { span, symbol: Some(self.all.len()) });
            self.all.push(Symbol {
                kind,
                name,
                span,
                item: item.span,
                is_qualitative,
                is_rankable,
            });
        }
    }

    /// Records the names in groups and priorities. One that several rules have refers to the first.
    fn mention_ranked(&mut self, loaded: &Loaded) {
        let rankable = self.all.iter().enumerate().filter(|(_, it)| it.is_rankable);
        let first: FxHashMap<_, _> = rankable.rev().map(|(place, it)| (&*it.name, place)).collect();
        for span in loaded.tree.items().flat_map(|(_, item)| item.ranked_names()) {
            let symbol = first.get(&*normalise(loaded.source.slice(span))).copied();
            self.occurrences.push(Occurrence { span, symbol });
        }
    }

    /// Records the rule names that follow `with` in an allow comment.
    fn mention_rules(&mut self, source: &Source, allow: &Allow) {
        let mut start = allow.span.start as usize;
        let is_gap = |c: char| c.is_whitespace() || "(),".contains(c);
        for piece in source.slice(allow.span).split_inclusive(is_gap) {
            let word = piece.trim_end_matches(is_gap);
            if allow.with.iter().any(|name| *name == normalise(word)) {
                let span = Span::new(start, start + word.len());
                self.occurrences
                    .push(Occurrence { span, symbol: self.find(Kind::Statement, word) });
            }
            start += piece.len();
        }
    }

    /// Resolves a name as the checks do. It is a measure, or else a constant, or else a level of
    /// the measure that it is compared with, or else a level of any scale.
    fn value(&self, source: &Source, span: Span) -> Option<usize> {
        let name = normalise(source.slice(span));
        let own_level = || {
            let measure = self.find(Kind::Measure, source.slice(self.other_side(span)?))?;
            self.levels(measure).find(|&level| self.all[level].name == name)
        };
        (self.find(Kind::Measure, &name).or_else(|| self.find(Kind::Constant, &name)))
            .or_else(own_level)
            .or_else(|| self.find(Kind::Level, &name))
    }

    /// The operand that the name at `span` is compared with.
    pub fn other_side(&self, span: Span) -> Option<Span> {
        let at = self.tokens.partition_point(|token| token.span.start < span.start);
        across_comparison(self.tokens[..at].iter().rev())
            .or_else(|| across_comparison(self.tokens.iter().skip(at + 1)))
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<usize> {
        self.first.get(&(kind, normalise(name).into_owned())).copied()
    }

    pub fn levels(&self, measure: usize) -> impl Iterator<Item = usize> {
        (measure + 1..self.all.len()).take_while(|&next| self.all[next].kind == Kind::Level)
    }

    /// The name that holds `offset`, or ends there.
    pub fn at(&self, offset: u32) -> Option<Occurrence> {
        let started = self.occurrences.partition_point(|it| it.span.start <= offset);
        self.occurrences[..started].last().filter(|it| offset <= it.span.end).copied()
    }

    pub fn spans_of(&self, symbol: usize) -> impl Iterator<Item = Span> {
        self.occurrences.iter().filter(move |it| it.symbol == Some(symbol)).map(|it| it.span)
    }
}

/// If the tokens start with a comparison operator, this is the operand that follows it.
pub(super) fn across_comparison<'t>(tokens: impl Iterator<Item = &'t Token>) -> Option<Span> {
    let mut has_compared = false;
    for token in tokens {
        match token.kind {
            TokenKind::Symbol('<' | '>' | '=' | '!' | '≤' | '≥' | '≠') => has_compared = true,
            TokenKind::Open(Bracket::Round | Bracket::Curly) | TokenKind::Close(_) => {}
            TokenKind::Word(Word::Block(_)) => return None,
            _ => return has_compared.then_some(token.span),
        }
    }
    None
}
