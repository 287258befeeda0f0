//! The table from each source to its rules and their findings.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cited::Cited;
use super::{Entry, Link};
use crate::sleec::spec::Spec;

pub(in crate::report::html) struct Row {
    pub id: String,
    /// `None` in the last row, which has the rules with no source.
    pub source: Option<String>,
    pub rules: Vec<Link>,
    /// The items of other kinds.
    pub others: Vec<Link>,
    /// Each with its title.
    pub findings: Vec<(Link, String)>,
}

pub(super) struct Sources<'r> {
    file: &'r str,
    spec: &'r Spec,
    /// The place of each source in the table.
    places: FxHashMap<&'r str, usize>,
}

impl<'r> Sources<'r> {
    pub fn new(file: &'r str, spec: &'r Spec) -> Self {
        let all = spec.attributions.iter().flat_map(|it| &it.sources).map(String::as_str);
        let sorted = all.unique().sorted_by_cached_key(|it| natural_order(it));
        Sources { file, spec, places: sorted.zip(0..).collect() }
    }

    pub fn link(&self, source: &str) -> Link {
        Link { target: self.id(self.places[source]), ..Link::plain(source) }
    }

    fn id(&self, place: usize) -> String {
        format!("{}-cited{}", self.file, place + 1)
    }

    pub fn rows<'e>(&self, entries: impl Iterator<Item = &'e Entry>, cited: &Cited) -> Vec<Row> {
        if self.places.is_empty() {
            return Vec::new();
        }
        let rules: FxHashSet<_> = self.spec.rules.iter().map(|it| it.item.span).collect();
        let mut rows = vec![(None, Vec::new()); self.places.len() + 1];
        for entry in entries {
            let sources = &self.spec.attribution(entry.span).sources;
            for source in sources {
                let row = &mut rows[self.places[source.as_str()]];
                row.0 = Some(source);
                row.1.push(entry);
            }
            if sources.is_empty() && rules.contains(&entry.span) {
                rows[self.places.len()].1.push(entry);
            }
        }
        let row = |(place, (source, entries)): (usize, (Option<&String>, Vec<&Entry>))| {
            let link = |it: &&Entry| Link { target: it.id.clone(), ..Link::plain(&it.label) };
            let links = |is_rule| {
                entries.iter().filter(|it| rules.contains(&it.span) == is_rule).map(link).collect()
            };
            Row {
                id: self.id(place),
                source: source.cloned(),
                rules: links(true),
                others: links(false),
                findings: cited.by_title(entries.iter().map(|it| it.span)),
            }
        };
        rows.into_iter().enumerate().filter(|(_, it)| !it.1.is_empty()).map(row).collect()
    }
}

/// A key that ignores case, and by which `Art. 9` comes before `Art. 17`.
fn natural_order(text: &str) -> Vec<(bool, usize, String)> {
    let runs = text.chars().flat_map(char::to_lowercase).chunk_by(char::is_ascii_digit);
    let runs = runs.into_iter().map(|(is_number, run)| {
        let run = String::from_iter(run);
        (!is_number, if is_number { run.len() } else { 0 }, run)
    });
    runs.collect()
}
