//! Lists and counts in English.

use std::fmt::Display;

use itertools::Itertools;

/// The most entries of a list that a sentence spells out.
pub(crate) const MOST_LISTED: usize = 8;

/// Such as `a, b and c`. A long list ends in how many more there are.
pub(crate) fn list<T: Display>(entries: impl IntoIterator<Item = T>, joint: &str) -> String {
    let mut entries = entries.into_iter();
    let mut named = entries.by_ref().take(MOST_LISTED).map(|it| it.to_string()).collect_vec();
    match entries.count() {
        0 => {}
        more => named.push(format!("{more} more")),
    }
    list_in_full(named, joint)
}

/// Like a [`list`], however long it is.
pub(crate) fn list_in_full(entries: impl IntoIterator<Item = String>, joint: &str) -> String {
    let named = Vec::from_iter(entries);
    match named.split_last() {
        Some((last, most)) if !most.is_empty() => format!("{} {joint} {last}", most.join(", ")),
        _ => named.concat(),
    }
}

/// Such as `a or b or c`, and no longer than a [`list`].
pub(crate) fn joined(mut entries: impl Iterator<Item = String>, joint: &str) -> String {
    let named = entries.by_ref().take(MOST_LISTED).join(&format!(" {joint} "));
    match entries.count() {
        0 => named,
        more => format!("{named} {joint} {more} more"),
    }
}

/// Such as `1 rule` or `2 rules`.
pub(crate) fn count<N: Display + From<u8> + PartialEq>(number: N, noun: &str) -> String {
    format!("{number} {noun}{}", if number == N::from(1) { "" } else { "s" })
}
