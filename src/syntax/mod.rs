//! From bytes to text, and from text to a tree with spans. Names and types are not looked at.
//!
//! A quick pass over the [`tokens`] cuts the text into items and enforces the limits. The grammar
//! then parses each item alone, so an error spoils no other item.

mod build;
mod encoding;
mod expected;
mod explain;
mod grammar;
pub(crate) mod mentions;
mod nesting;
pub(crate) mod pairs;
mod parse;
mod split;
pub(crate) mod tokens;
pub(crate) mod tree;
pub(crate) mod words;

pub(crate) use encoding::{Encoding, decode, mixed_encodings};
#[cfg(test)]
pub(crate) use grammar::accepts_file;
pub(crate) use parse::{parse, too_large};

/// The size of the largest file that is read.
pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;

/// The most definitions, rules, concerns, purposes and relations in one file, taken together.
pub(crate) const MAX_ITEMS: usize = 200_000;

/// The most levels of nesting in one item. It bounds the recursion of every later stage.
pub(crate) const MAX_NESTING: usize = 200;

/// The most words and symbols in one item. The grammar holds about 200 bytes for each.
pub(crate) const MAX_ITEM_TOKENS: usize = 500_000;
