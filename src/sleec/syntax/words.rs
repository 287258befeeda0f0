//! The words of the language, and the parts that they can play.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::tokens::is_joiner;
use crate::base::suggest::nearest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlockKind {
    Definitions,
    Rules,
    Concerns,
    Purposes,
    Relations,
}

impl BlockKind {
    pub const ALL: [BlockKind; 5] =
        [Self::Definitions, Self::Rules, Self::Concerns, Self::Purposes, Self::Relations];

    pub fn start_word(self) -> &'static str {
        ["def_start", "rule_start", "concern_start", "purpose_start", "relation_start"]
            [self as usize]
    }

    pub fn end_word(self) -> &'static str {
        ["def_end", "rule_end", "concern_end", "purpose_end", "relation_end"][self as usize]
    }

    /// What one of the block's items is called.
    pub fn item_noun(self) -> &'static str {
        ["definition", "rule", "concern", "purpose", "relation"][self as usize]
    }

    /// Whether an item starts with a name of the author's choosing, and not with a keyword.
    pub fn has_named_items(self) -> bool {
        matches!(self, Self::Rules | Self::Concerns | Self::Purposes)
    }
}

/// A word that starts or ends a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockWord {
    Start(BlockKind),
    End(BlockKind),
}

impl BlockWord {
    fn all() -> impl Iterator<Item = BlockWord> {
        BlockKind::ALL.into_iter().flat_map(|kind| [Self::Start(kind), Self::End(kind)])
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Start(kind) => kind.start_word(),
            Self::End(kind) => kind.end_word(),
        }
    }

    /// The block word that `text` was probably meant to be, as with `rules_begin` or `def end`.
    pub fn guess(text: &str) -> Option<BlockWord> {
        if text.len() > 24 || text.len() < "defend".len() {
            return None;
        }
        let text = text.to_ascii_lowercase();
        let has_any = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
        let named = BlockKind::ALL.into_iter().find(|kind| {
            kind.end_word().strip_suffix("_end").is_some_and(|stem| text.contains(stem))
        });
        match named {
            Some(kind) if has_any(&["start", "begin"]) => Some(Self::Start(kind)),
            Some(kind) if has_any(&["end", "stop", "finish"]) => Some(Self::End(kind)),
            _ if !text.contains('_') => None,
            _ => {
                let word = nearest(&text, Self::all().map(Self::as_str))?;
                Self::all().find(|candidate| candidate.as_str() == word)
            }
        }
    }
}

/// A word that is never a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reserved {
    When,
    Then,
    And,
    Or,
    Not,
    Unless,
    Within,
    Otherwise,
    Else,
    True,
    False,
}

pub(crate) const RESERVED: [(&str, Reserved); 11] = [
    ("when", Reserved::When),
    ("then", Reserved::Then),
    ("and", Reserved::And),
    ("or", Reserved::Or),
    ("not", Reserved::Not),
    ("unless", Reserved::Unless),
    ("within", Reserved::Within),
    ("otherwise", Reserved::Otherwise),
    ("else", Reserved::Else),
    ("true", Reserved::True),
    ("false", Reserved::False),
];

/// The spellings of each time unit, the usual one first, and its length in seconds.
pub(crate) const UNITS: [(&[&str], i64); 7] = [
    (&["seconds", "second", "secs", "sec", "s"], 1),
    (&["minutes", "minute", "mins", "min"], 60),
    (&["hours", "hour", "hrs", "hr", "h"], 3_600),
    (&["days", "day", "d"], 86_400),
    (&["weeks", "week"], 604_800),
    (&["months", "month"], 30 * 86_400),
    (&["years", "year"], 365 * 86_400),
];

pub(crate) fn unit_seconds(word: &str) -> Option<i64> {
    let spelt_so = |spelling: &&str| spelling.eq_ignore_ascii_case(word);
    UNITS.iter().find(|(spellings, _)| spellings.iter().any(spelt_so)).map(|&(_, seconds)| seconds)
}

/// Today's keyword for an older one.
pub(crate) fn modern_spelling(word: &str) -> Option<&'static str> {
    const OLDER: [(&str, &str); 5] = [
        ("coincide", "equal"),
        ("conflict", "mutualExclusive"),
        ("isContradictoryWith", "mutualExclusive"),
        ("negate", "opposite"),
        ("effect", "includes"),
    ];
    OLDER.iter().find(|(older, _)| older.eq_ignore_ascii_case(word)).map(|&(_, modern)| modern)
}

/// The part that a word can play. All but `Reserved` and `Block` may also be plain names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Name,
    Reserved(Reserved),
    Block(BlockWord),
    /// `event`, `measure` or `constant`.
    Definition,
    /// The first word of a relation, other than `measure` and `when`.
    Relation,
    Exists,
    While,
    /// Any other word that can carry on an item which is already whole, such as `eventually`.
    Link,
}

impl Word {
    pub fn of(text: &str) -> Word {
        let mut buffer = [0; "isContradictoryWith".len()];
        let Some(folded) = buffer.get_mut(..text.len()) else { return Word::Name };
        folded.copy_from_slice(text.as_bytes());
        folded.make_ascii_lowercase();
        let folded = &*folded;
        match folded {
            b"event" | b"measure" | b"constant" => Word::Definition,
            b"witness" | b"equal" | b"coincide" | b"happenbefore" => Word::Relation,
            b"mutualexclusive" | b"conflict" | b"iscontradictorywith" => Word::Relation,
            b"includes" | b"effect" | b"forbid" | b"causation" => Word::Relation,
            b"exists" => Word::Exists,
            b"while" => Word::While,
            b"eventually" | b"meanwhile" | b"until" | b"for" | b"as" => Word::Link,
            _ if folded.ends_with(b"_start") || folded.ends_with(b"_end") => BlockWord::all()
                .find(|word| word.as_str().as_bytes() == folded)
                .map_or(Word::Name, Word::Block),
            _ => RESERVED
                .iter()
                .find(|(word, _)| word.as_bytes() == folded)
                .map_or(Word::Name, |&(_, word)| Word::Reserved(word)),
        }
    }
}

/// The form in which names are compared: Unicode normal form C, without invisible joiners.
pub(crate) fn normalise(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(name.chars().filter(|&c| !is_joiner(c)).nfc().collect())
    }
}
