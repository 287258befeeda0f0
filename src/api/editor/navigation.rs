//! Going to a name's definition and mentions, and renaming it.

use super::document::{Document, Edit};
use super::symbols::Kind;
use crate::base::diagnostic::quote;
use crate::base::source::Span;
use crate::sleec::syntax::tokens::code_tokens;
use crate::sleec::syntax::tree::ItemKind;
use crate::sleec::syntax::words::normalise;

pub(crate) fn definition(document: &Document, offset: u32) -> Option<Span> {
    let symbols = &document.symbols;
    Some(symbols.all[symbols.at(offset)?.symbol?].span)
}

pub(crate) fn references(document: &Document, offset: u32, with_definition: bool) -> Vec<Span> {
    let symbols = &document.symbols;
    let Some(symbol) = symbols.at(offset).and_then(|it| it.symbol) else { return Vec::new() };
    let spans = symbols.spans_of(symbol);
    spans.filter(|&span| with_definition || span != symbols.all[symbol].span).collect()
}

pub(crate) fn name_at(document: &Document, offset: u32) -> Option<Span> {
    document.symbols.at(offset).filter(|it| it.symbol.is_some()).map(|it| it.span)
}

/// The edits that rename the name at `offset`. It refuses if they could change the meaning.
pub(crate) fn rename(document: &Document, offset: u32, new: &str) -> Result<Vec<Edit>, String> {
    let (symbols, source) = (&document.symbols, document.source());
    let symbol = symbols.at(offset).and_then(|it| it.symbol).ok_or("there is no name here")?;
    let old = &symbols.all[symbol];
    let namesakes = symbols.all.iter().filter(|it| it.is_rankable && it.name == old.name);
    let is_shared = old.is_rankable && namesakes.count() > 1;
    for (_, item) in document.loaded.tree.items() {
        let is_old = |&span: &Span| normalise(source.slice(span)) == old.name;
        if is_shared && item.ranked_names().iter().any(is_old) {
            let (line, name) = (source.line_of(item.span.start), quote(&old.name));
            return Err(format!(
                "line {line} means every rule that is called {name}: rename by hand"
            ));
        }
        let mut words = code_tokens(source.text(), item.span).map(|it| source.slice(it.span));
        if matches!(item.kind, ItemKind::Unread) && words.any(|word| normalise(word) == old.name) {
            let (line, name) = (source.line_of(item.span.start), quote(&old.name));
            return Err(format!("line {line} mentions {name} and has an error: mend that first"));
        }
    }
    let normal = normalise(new);
    let namesake = symbols.all.iter().find(|it| {
        let in_other_scale = [it.kind, old.kind] == [Kind::Level; 2] && it.item != old.item;
        it.name == normal && it.span != old.span && !in_other_scale
    });
    if let Some(namesake) = namesake {
        return Err(format!(
            "{} is taken, on line {}",
            quote(new),
            source.line_of(namesake.span.start)
        ));
    }
    let spans: Vec<Span> = symbols.spans_of(symbol).collect();
    let (mut text, mut copied) = (String::new(), 0);
    for span in &spans {
        text.extend([source.slice(Span { start: copied, end: span.start }), new]);
        copied = span.end;
    }
    text += &source.text()[copied as usize..];
    let after = Document::new(&text);
    let referents = |it: &Document| -> Vec<_> {
        it.symbols.occurrences.iter().map(|occurrence| occurrence.symbol).collect()
    };
    let errors = |it: &Document| it.loaded.diagnostics.iter().filter(|it| it.is_error()).count();
    if after.symbols.all.get(symbol).is_none_or(|it| it.name != normal) {
        return Err(format!("{} cannot be a name", quote(new)));
    }
    if referents(&after) != referents(document) || errors(&after) > errors(document) {
        return Err(format!("the name {} would change what the file means", quote(new)));
    }
    Ok(spans.into_iter().map(|span| Edit { span, text: new.to_owned() }).collect())
}
