//! The parser that pest derives from the grammar.

use pest::Parser;
use pest::iterators::Pair;

use super::words::BlockKind;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/sleec.pest"]
pub(super) struct Grammar;

pub(super) type Failure = crate::base::pairs::Failure<Rule>;

/// Parses all of `text`, which starts with a token, as one item of a block.
pub(super) fn item(block: BlockKind, text: &str) -> Result<Pair<'_, Rule>, Failure> {
    let entry = match block {
        BlockKind::Definitions => Rule::one_definition,
        BlockKind::Rules => Rule::one_rule,
        BlockKind::Concerns | BlockKind::Purposes => Rule::one_behaviour,
        BlockKind::Relations => Rule::one_relation,
    };
    Ok(Grammar::parse(entry, text)?.next().expect("every entry rule holds one item"))
}

/// Whether the grammar takes `text` whole, which is what cutting it into items must agree with.
#[cfg(test)]
pub(crate) fn accepts_file(text: &str) -> bool {
    Grammar::parse(Rule::file, text).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Span;
    use crate::sleec::syntax::tokens::{is_name_part, is_space, tokens};
    use crate::sleec::syntax::words::{RESERVED, UNITS};

    fn matches(rule: Rule, text: &str) -> bool {
        Grammar::parse(rule, text).is_ok_and(|pairs| pairs.as_str() == text)
    }

    #[test]
    fn the_tokens_and_the_grammar_agree_on_characters() {
        for c in ('\0'..='\u{3100}').chain('\u{FE00}'..='\u{FFFF}') {
            let blank = accepts_file(&c.to_string());
            assert_eq!(blank, is_space(c), "{c:?}");
            assert_eq!(matches(Rule::name, &format!("a{c}")), is_name_part(c), "{c:?}");
            let comment = format!("//{c}?");
            let first = tokens(&comment, Span::new(0, comment.len())).next().unwrap();
            assert_eq!(accepts_file(&comment), first.span.range().len() == comment.len(), "{c:?}");
        }
    }

    #[test]
    fn the_tokens_and_the_grammar_agree_on_words() {
        for (word, _) in RESERVED {
            assert!(matches(Rule::reserved, word), "{word}");
        }
        for word in UNITS.iter().flat_map(|(spellings, _)| *spellings) {
            assert!(matches(Rule::unit, word) && matches(Rule::name, word), "{word}");
        }
    }
}
