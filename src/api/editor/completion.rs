//! The completions at the cursor: names, keywords and snippets.

use itertools::Itertools;
use serde::Serialize;

use super::context::{self, Next};
use super::document::Document;
use super::symbols::{Kind, Symbol};
use crate::base::diagnostic::clip;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::sleec::spec::read_attributions;
use crate::sleec::syntax::tokens::{TokenKind, is_line_end, tokens};
use crate::sleec::syntax::words::{BlockKind, UNITS};

#[derive(Serialize)]
pub(crate) struct Completion {
    pub label: String,
    pub kind: Kind,
    /// The definition of a name.
    pub detail: Option<String>,
    /// The text to insert, if it is not the label.
    pub text: Option<String>,
    /// The same text with fields to fill in, such as `${1:Name}`.
    pub snippet: Option<String>,
}

/// The completions in the order in which to show them.
pub(crate) fn completions(document: &Document, offset: u32) -> Vec<Completion> {
    let (source, symbols) = (document.source(), &document.symbols);
    let started = tokens(source.text(), document.whole()).take_while(|it| it.span.start < offset);
    let mut before = &symbols.tokens[..symbols.tokens.partition_point(|it| it.span.start < offset)];
    if let Some(last) = started.last().filter(|last| offset <= last.span.end) {
        match last.kind {
            TokenKind::Comment
                if offset == last.span.end && source.slice(last.span).starts_with("/*") => {}
            TokenKind::Comment | TokenKind::UnclosedComment => {
                return in_comment(document, source.slice(Span { end: offset, ..last.span }));
            }
            TokenKind::Number => return Vec::new(),
            // This is the word being typed.
            TokenKind::Word(_) => before = &before[..before.len() - 1],
            _ => {}
        }
    }
    let name = |symbol: &Symbol| name(document, symbol);
    let names = |is_wanted: &dyn Fn(&Symbol) -> bool| {
        symbols.all.iter().filter(|it| is_wanted(it)).map(name).collect_vec()
    };
    let items = context::next(document, before).into_iter().flat_map(|next| match next {
        Next::Words(words) => words.iter().map(|word| keyword(word)).collect(),
        Next::Names(kind) => names(&|it| it.kind == kind),
        Next::Ranked => names(&|it| it.is_rankable),
        Next::Numbers => {
            names(&|it| matches!(it.kind, Kind::Measure | Kind::Constant) && !it.is_qualitative)
        }
        Next::Levels(measure) => symbols.levels(measure).map(|it| name(&symbols.all[it])).collect(),
        Next::Units => UNITS.iter().map(|(spellings, _)| keyword(spellings[0])).collect(),
        Next::Item(block) => {
            let items = snippets(block).iter().map(|(label, body)| snippet(label, body));
            // A priority starts with the name of a rule or group.
            let ranked = names(&|it| it.is_rankable && block == BlockKind::Rules);
            items.chain([keyword(block.end_word())]).chain(ranked).collect()
        }
        Next::Block => Vec::from(BlockKind::ALL.map(|block| {
            let (start, end) = (block.start_word(), block.end_word());
            snippet(start, &format!("{start}\n\t${{0:}}\n{end}"))
        })),
    });
    items.unique_by(|item| item.label.clone()).collect()
}

/// What can follow `wfcheck:`, and after `source` or `owner` those that the file already has.
fn in_comment(document: &Document, typed: &str) -> Vec<Completion> {
    let line = typed.rsplit(is_line_end).next().unwrap_or_default().to_ascii_lowercase();
    let Some((_, directive)) = line.rsplit_once("wfcheck:") else { return Vec::new() };
    let all = read_attributions(&document.loaded.tree, document.source()).0;
    let known: Vec<_> = match directive.trim_start().split_once(' ') {
        None => return Vec::from(["source", "owner", "allow", "reading"].map(keyword)),
        // An editor replaces only the word at the cursor.
        Some((_, value)) if !value.trim_start().chars().all(char::is_alphanumeric) => Vec::new(),
        Some(("source", _)) => all.iter().flat_map(|it| &it.sources).collect(),
        Some(("owner", _)) => all.iter().flat_map(|it| &it.owners).collect(),
        Some(_) => Vec::new(),
    };
    let others = known.into_iter().unique().filter(|it| !typed.ends_with(*it));
    others.map(|it| keyword(&visible(it))).collect()
}

fn snippets(block: BlockKind) -> &'static [(&'static str, &'static str)] {
    match block {
        BlockKind::Definitions => &[
            ("event", "event ${1:Name}"),
            ("measure", "measure ${1:name}: ${2:boolean}"),
            ("measure with a scale", "measure ${1:name}: scale(${2:low, medium, high})"),
            ("constant", "constant ${1:NAME} = ${2:1}"),
            ("state", "state ${1:name}: from ${2:Start} until ${3:End}"),
        ],
        BlockKind::Rules => &[
            ("rule", "${1:Name} when ${2:Trigger} then ${3:Response}"),
            (
                "rule with a deadline",
                "${1:Name} when ${2:Trigger} then ${3:Response} within ${4:5} ${5:minutes}",
            ),
            ("guard", "${1:Name} never ${2:Event} when ${3:condition}"),
            ("guard on how often", "${1:Name} at most ${2:3} ${3:Event} within ${4:1} ${5:hours}"),
            ("rule on a change", "${1:Name} when ${2:condition} becomes true then ${3:Response}"),
            (
                "rule that repeats",
                "${1:Name} when ${2:Trigger} then ${3:Response} every ${4:1} ${5:years}",
            ),
            ("group", "group ${1:name}: ${2:Rule}, ${3:Other}"),
            ("priority", "${1:Higher} overrides ${2:Lower}"),
        ],
        BlockKind::Concerns => &[("concern", "${1:Name} when ${2:Trigger} then not ${3:Response}")],
        BlockKind::Purposes => &[("purpose", "${1:Name} exists ${2:Event} and ${3:condition}")],
        BlockKind::Relations => &[
            ("witness", "witness ${1:Event} ${2:Other}"),
            ("equal", "equal ${1:Event} ${2:Other}"),
            ("mutualExclusive", "mutualExclusive ${1:Event} ${2:Other}"),
            ("happenBefore", "happenBefore ${1:First} ${2:Second}"),
            ("includes", "includes ${1:Event} ${2:condition}"),
            ("forbid", "forbid ${1:Event} ${2:condition}"),
            ("causation", "causation ${1:Event} ${2:condition}"),
            ("measure", "measure ${1:invariant} ${2:condition}"),
            ("when", "when ${1:Start} then ${2:condition} until ${3:End}"),
        ],
    }
}

fn keyword(word: &str) -> Completion {
    let label = word.to_owned();
    Completion { label, kind: Kind::Keyword, detail: None, text: None, snippet: None }
}

fn name(document: &Document, symbol: &Symbol) -> Completion {
    let detail = Some(visible(&clip(document.source().slice(symbol.item))));
    Completion { kind: symbol.kind, detail, ..keyword(&symbol.name) }
}

fn snippet(label: &str, body: &str) -> Completion {
    let parts = body.split(['$', '}']);
    let filled =
        parts.map(|part| part.strip_prefix('{').map_or(part, |field| &field["1:".len()..]));
    let (text, snippet) = (Some(filled.collect()), Some(body.replace("${0:}", "$0")));
    Completion { kind: Kind::Snippet, text, snippet, ..keyword(label) }
}
