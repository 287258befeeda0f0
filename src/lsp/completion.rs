//! The completions for a place: names, keywords and skeletons.

use itertools::Itertools;
use lsp_types::{CompletionItem, CompletionItemKind, InsertTextFormat};

use super::document::Document;
use super::place::{self, Next};
use super::symbols::{Sort, Symbol};
use crate::base::diagnostic::clip;
use crate::base::escape::visible;
use crate::sleec::syntax::tokens::{TokenKind, tokens};
use crate::sleec::syntax::words::{BlockKind, UNITS};

pub(super) fn at(document: &Document, offset: u32, has_snippets: bool) -> Vec<CompletionItem> {
    let (source, symbols) = (document.source(), &document.symbols);
    let started = tokens(source.text(), document.whole()).take_while(|it| it.span.start < offset);
    let mut before = &symbols.tokens[..symbols.tokens.partition_point(|it| it.span.start < offset)];
    if let Some(last) = started.last().filter(|last| offset <= last.span.end) {
        match last.kind {
            TokenKind::Comment
                if offset == last.span.end && source.slice(last.span).starts_with("/*") => {}
            TokenKind::Comment | TokenKind::UnclosedComment | TokenKind::Number => {
                return Vec::new();
            }
            // This is the word being typed.
            TokenKind::Word(_) => before = &before[..before.len() - 1],
            _ => {}
        }
    }
    let name = |symbol: &Symbol| name(document, symbol);
    let names = |is_wanted: &dyn Fn(&Symbol) -> bool| {
        symbols.all.iter().filter(|it| is_wanted(it)).map(name).collect_vec()
    };
    let skeleton = |label: &str, body: &str| skeleton(label, body, has_snippets);
    let items = place::next(document, before).into_iter().flat_map(|next| match next {
        Next::Words(words) => words.iter().map(|word| keyword(word)).collect(),
        Next::Names(sort) => names(&|it| it.sort == sort),
        Next::Numbers => {
            names(&|it| matches!(it.sort, Sort::Measure | Sort::Constant) && !it.is_qualitative)
        }
        Next::Levels(measure) => symbols.levels(measure).map(|it| name(&symbols.all[it])).collect(),
        Next::Units => UNITS.iter().map(|(spellings, _)| keyword(spellings[0])).collect(),
        Next::Item(block) => {
            let items = skeletons(block).iter().map(|(label, body)| skeleton(label, body));
            items.chain([keyword(block.end_word())]).collect()
        }
        Next::Block => Vec::from(BlockKind::ALL.map(|block| {
            let (start, end) = (block.start_word(), block.end_word());
            skeleton(start, &format!("{start}\n\t${{0:}}\n{end}"))
        })),
    });
    // Editors would otherwise sort by label, and a scale's levels have an order.
    let items = items.unique_by(|item| item.label.clone()).enumerate();
    items.map(|(rank, it)| CompletionItem { sort_text: Some(format!("{rank:06}")), ..it }).collect()
}

fn skeletons(block: BlockKind) -> &'static [(&'static str, &'static str)] {
    match block {
        BlockKind::Definitions => &[
            ("event", "event ${1:Name}"),
            ("measure", "measure ${1:name}: ${2:boolean}"),
            ("measure with a scale", "measure ${1:name}: scale(${2:low, medium, high})"),
            ("constant", "constant ${1:NAME} = ${2:1}"),
        ],
        BlockKind::Rules => &[
            ("rule", "${1:Name} when ${2:Trigger} then ${3:Response}"),
            (
                "rule with a deadline",
                "${1:Name} when ${2:Trigger} then ${3:Response} within ${4:5} ${5:minutes}",
            ),
            ("guard", "${1:Name} never ${2:Event} when ${3:condition}"),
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

fn item(label: &str, kind: CompletionItemKind) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), ..CompletionItem::default() }
}

fn keyword(word: &str) -> CompletionItem {
    item(word, CompletionItemKind::KEYWORD)
}

fn name(document: &Document, symbol: &Symbol) -> CompletionItem {
    let kind = match symbol.sort {
        Sort::Event => CompletionItemKind::EVENT,
        Sort::Constant => CompletionItemKind::CONSTANT,
        Sort::Level => CompletionItemKind::ENUM_MEMBER,
        Sort::Measure | Sort::Statement => CompletionItemKind::VARIABLE,
    };
    let detail = Some(visible(&clip(document.source().slice(symbol.item))));
    CompletionItem { detail, ..item(&symbol.name, kind) }
}

fn skeleton(label: &str, body: &str, has_snippets: bool) -> CompletionItem {
    let parts = body.split(['$', '}']);
    let filled =
        parts.map(|part| part.strip_prefix('{').map_or(part, |field| &field["1:".len()..]));
    let (text, format) = match has_snippets {
        true => (body.replace("${0:}", "$0"), InsertTextFormat::SNIPPET),
        false => (filled.collect(), InsertTextFormat::PLAIN_TEXT),
    };
    let item = item(label, CompletionItemKind::SNIPPET);
    CompletionItem { insert_text: Some(text), insert_text_format: Some(format), ..item }
}
