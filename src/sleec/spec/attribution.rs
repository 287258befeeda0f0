//! Comments that say where an item comes from and who answers for it: `// wfcheck: source GDPR
//! Art. 17(1)` and `// wfcheck: owner Data protection officer`. They change no verdict.

use std::collections::BTreeMap;

use itertools::{Either, Itertools};

use super::Spec;
use super::allow::{MARKER, item_of, no_item};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::{Source, Span};
use crate::base::suggest::nearest;
use crate::sleec::syntax::tokens::is_line_end;
use crate::sleec::syntax::tree::{Comment, Item, Tree};

const SOURCE: &str = "source";
const OWNER: &str = "owner";

/// The sources and owners of one item, each once and in the order of the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attribution {
    pub item: Span,
    /// A relation and a priority have none.
    pub name: Option<Span>,
    pub sources: Vec<String>,
    pub owners: Vec<String>,
    /// The `wfcheck:` before each source and owner.
    pub markers: Vec<Span>,
}

impl Attribution {
    /// That of the item with this span, which is empty if `all` has none for it.
    pub fn of(all: &[Attribution], item: Span) -> &Attribution {
        static NONE: Attribution = Attribution {
            item: Span { start: 0, end: 0 },
            name: None,
            sources: Vec::new(),
            owners: Vec::new(),
            markers: Vec::new(),
        };
        all.binary_search_by_key(&item, |it| it.item).map_or(&NONE, |place| &all[place])
    }
}

impl Spec {
    /// The sources and owners of an item of any kind.
    pub fn attribution(&self, item: Span) -> &Attribution {
        Attribution::of(&self.attributions, item)
    }
}

/// From one `wfcheck:` to the next, or to the end of its line.
struct Directive<'t> {
    span: Span,
    /// What stands on its line before the first `wfcheck:`, within the comment.
    lead: &'t str,
    word: &'t str,
    rest: &'t str,
}

/// The attributions of a file in the order of their items, and a warning for each that is not read.
pub(crate) fn read(tree: &Tree, source: &Source) -> (Vec<Attribution>, Vec<Diagnostic>) {
    let (mut found, mut warnings) = (BTreeMap::new(), Vec::new());
    for comment in &tree.comments {
        let lines = lines_of(comment, source);
        warnings.extend(lines.clone().filter_map(|line| misspelt_marker(line, source)));
        let directives = lines.flat_map(|line| directives(line, source)).collect_vec();
        if !directives.iter().any(|it| keyword_like(it.word).is_some()) {
            continue;
        }
        for (place, it) in directives.iter().enumerate() {
            let warning = |(message, help): (String, String)| {
                Diagnostic::new(Code::InvalidAllow, it.span, message).with_help(help)
            };
            let Some(keyword) = keyword_like(it.word) else {
                // An allow is read only at the start of a comment.
                let message = "only a source or an owner can follow another in one comment";
                let fault = (message.to_owned(), "give this a comment of its own".to_owned());
                warnings.extend((place > 0).then(|| warning(fault)));
                continue;
            };
            let item = || item_in_block(comment, tree, source).ok_or_else(no_item);
            match it.value(keyword).and_then(|value| Ok((value, item()?))) {
                Ok((value, item)) => {
                    let entry = found.entry(item.span).or_insert_with(|| Attribution {
                        item: item.span,
                        name: item.name(),
                        ..Attribution::default()
                    });
                    entry
                        .markers
                        .push(Span { end: it.span.start + MARKER.len() as u32, ..it.span });
                    if keyword == SOURCE { &mut entry.sources } else { &mut entry.owners }
                        .push(value);
                }
                Err(fault) => warnings.push(warning(fault)),
            }
        }
    }
    let each_once = |all: Vec<String>| all.into_iter().unique().collect();
    let found = found.into_values().map(|it| Attribution {
        sources: each_once(it.sources),
        owners: each_once(it.owners),
        ..it
    });
    (found.collect(), warnings)
}

/// Whether the text after `wfcheck:` is meant to give a source or an owner.
pub(super) fn is_meant(text: &str) -> bool {
    keyword_like(first_word(text).0).is_some()
}

fn keyword_like(word: &str) -> Option<&'static str> {
    nearest(word, [SOURCE, OWNER])
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()))
}

fn example(keyword: &str) -> String {
    let value = if keyword == SOURCE { "GDPR Art. 17(1)" } else { "Data protection officer" };
    format!("write it like `// {MARKER} {keyword} {value}`")
}

/// The lines of a comment, without the `*/` that ends it.
fn lines_of(comment: &Comment, source: &Source) -> impl Iterator<Item = Span> + Clone {
    let text = source.slice(comment.span);
    let text = if text.starts_with("/*") { text.strip_suffix("*/").unwrap_or(text) } else { text };
    // Only a comment in `/* */` has more than one line.
    let lines = match source.slice(comment.span).starts_with("//") {
        true => Either::Left(std::iter::once(text)),
        false => Either::Right(text.split_inclusive(is_line_end)),
    };
    lines.scan(comment.span.start as usize, |start, line| {
        let span = Span::new(*start, *start + line.trim_end().len());
        *start += line.len();
        Some(span)
    })
}

/// A line of a comment, from its first word on. A comment that is commented out keeps its `//`.
fn without_opening(line: &str) -> &str {
    line.trim_start()
        .trim_start_matches('/')
        .trim_start_matches(|c: char| c == '*' || c.is_whitespace())
}

fn directives(line: Span, source: &Source) -> Vec<Directive<'_>> {
    let text = source.slice(line);
    if !text.contains(':') {
        return Vec::new();
    }
    let starts = text.to_ascii_lowercase().match_indices(MARKER).map(|it| it.0).collect_vec();
    let lead = without_opening(&text[..starts.first().copied().unwrap_or(0)]);
    // A comment may quote a directive, to tell the reader how to write one.
    if lead.contains('`') {
        return Vec::new();
    }
    let directive = |(start, end): (usize, usize)| {
        let is_gap = |c: char| c.is_whitespace() || end < text.len() && "/;,".contains(c);
        let whole = text[start..end].trim_end_matches(is_gap);
        let (word, rest) = first_word(&whole[MARKER.len()..]);
        let start = line.start as usize + start;
        Directive { span: Span::new(start, start + whole.len()), lead, word, rest }
    };
    starts.into_iter().chain([text.len()]).tuple_windows().map(directive).collect()
}

impl Directive<'_> {
    /// The source or owner that it gives, or what is wrong and how to mend it.
    fn value(&self, keyword: &str) -> Result<String, (String, String)> {
        let value = self.rest.trim_start().trim_start_matches([':', '=']);
        let value = value.split_whitespace().join(" ");
        if !self.word.eq_ignore_ascii_case(keyword) {
            let message = format!("wfcheck does not know {}", quote(self.word));
            Err((message, format!("did you mean `{keyword}`?")))
        } else if !self.lead.is_empty() {
            let message = format!("this {keyword} is not read, because other text comes before it");
            Err((message, "give it a comment of its own".to_owned()))
        } else if value.is_empty() {
            Err((format!("this comment names no {keyword}"), example(keyword)))
        } else {
            Ok(value)
        }
    }
}

/// The warning for a line such as `// wfchek: source …` or `// wfcheck owner …`.
fn misspelt_marker(line: Span, source: &Source) -> Option<Diagnostic> {
    let text = without_opening(source.slice(line));
    let (marker, rest) = text.split_once(|c: char| c == ':' || c.is_whitespace())?;
    // The first letter rules out words such as `recheck`.
    let is_near = marker.starts_with(['w', 'W', 'f']) && nearest(marker, ["wfcheck"]).is_some();
    (is_near && !text.to_ascii_lowercase().starts_with(MARKER)).then_some(())?;
    let keyword = keyword_like(first_word(rest.trim_start().trim_start_matches(':')).0)?;
    let span = Span { start: line.end - text.len() as u32, ..line };
    let message = format!("this {keyword} is not read, because it does not start with `{MARKER}`");
    Some(Diagnostic::new(Code::InvalidAllow, span, message).with_help(example(keyword)))
}

/// A comment at the head of the file or at the foot of a block is not about the next block's item.
fn item_in_block<'t>(comment: &Comment, tree: &'t Tree, source: &Source) -> Option<&'t Item> {
    let has_begun = |start: Span| start.start < comment.span.start;
    let begun = tree.blocks.partition_point(|block| {
        block.start.or(block.items.first().map(|it| it.span)).or(block.end).is_none_or(has_begun)
    });
    item_of(comment, &tree.blocks[..begun].last()?.items, |it| it.span, source)
}
