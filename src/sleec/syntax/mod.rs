//! From text to a tree with spans. Names and types are not looked at.
//!
//! A quick pass over the [`tokens`] cuts the text into items and enforces the limits. The grammar
//! then parses each item alone, so an error spoils no other item.

mod build;
mod expected;
mod explain;
mod grammar;
pub(crate) mod mentions;
mod nesting;
mod openings;
mod parse;
mod reparse;
mod split;
mod tk;
pub(crate) mod tokens;
pub(crate) mod tree;
pub(crate) mod words;

pub(crate) use explain::trigger_on_condition;
#[cfg(test)]
pub(crate) use grammar::accepts_file;
pub(crate) use parse::{parse, too_large};
pub(crate) use reparse::reparse;
pub(crate) use tk::has_only_tk_syntax;

/// The most definitions, rules, concerns, purposes and relations in one file, taken together.
pub(crate) const MAX_ITEMS: usize = 200_000;

/// The most words and symbols in one item. The grammar holds about 200 bytes for each.
pub(crate) const MAX_ITEM_TOKENS: usize = 500_000;
