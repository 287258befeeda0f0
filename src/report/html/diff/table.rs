//! The changes that need no example, each as a name with what it was and what it is now.

use itertools::Itertools;

use crate::analysis::compare::{Comparison, Partners, Side, Sort, sides};
use crate::analysis::explain::{English, redefinition};
use crate::report::html::card::capital;
use crate::sleec::spec::{Behaviour, Item, Spec, allows_at};

pub(super) struct Table {
    pub id: &'static str,
    pub heading: &'static str,
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    pub name: String,
    pub noun: &'static str,
    /// What it was, and what it is.
    pub cells: [Cell; 2],
}

pub(super) struct Cell {
    pub side: &'static str,
    pub label: &'static str,
    /// The line and the words, if that file has the item.
    pub entry: Option<(usize, String)>,
}

impl Row {
    fn new(name: &str, sort: Sort, entries: [Option<(usize, String)>; 2]) -> Self {
        let cell = |side: Side| Cell {
            side: side.name(),
            label: side.of(["Before", "Now"]),
            entry: side.of(entries.each_ref()).clone(),
        };
        Row { name: name.to_owned(), noun: sort.noun(), cells: sides(cell) }
    }
}

type Behaviours = fn(&Spec) -> &[Behaviour];

/// The tables that have rows.
pub(super) fn all(comparison: &Comparison) -> Vec<Table> {
    let specs = comparison.versions.specs.each_ref();
    let english = specs.map(English::new);
    let definitions = redefinition::all(comparison).into_iter().filter_map(|it| {
        let sort = it.versions.iter().flatten().last()?.sort;
        let entries = it.versions.map(|it| it.map(|it| (it.line, capital(&it.words))));
        Some(Row::new(&it.name, sort, entries))
    });
    let rules = specs.map(|spec| spec.rules.iter().map(|it| &it.item).collect());
    let mut particulars = changed_particulars(Sort::Rule, &comparison.rules, specs, rules);
    let mut behaviours = Vec::new();
    let lists: [(_, Behaviours); 2] =
        [(Sort::Concern, |it| &it.concerns), (Sort::Purpose, |it| &it.purposes)];
    for (sort, list) in lists {
        let partners = comparison.behaviours(sort, list);
        for pair in partners.all().into_iter().filter(|&it| !partners.is_same(it)) {
            let own = sides(|side| Some(&list(side.of(specs))[side.of(pair)?]));
            let entries = sides(|side| {
                let (it, spec) = (side.of(own)?, side.of(specs));
                let words = side.of(english.each_ref()).behaviour(it);
                Some((it.item.line, format!("{words}.{}", particulars_of(spec, &it.item))))
            });
            behaviours.extend(
                own.iter().flatten().last().map(|it| Row::new(&it.item.name, sort, entries)),
            );
        }
        let items = specs.map(|spec| list(spec).iter().map(|it| &it.item).collect());
        particulars.extend(changed_particulars(sort, &partners, specs, items));
    }
    let tables = [
        ("definitions", "Definitions", definitions.collect()),
        ("behaviours", "Concerns and purposes", behaviours),
        ("particulars", "Names, owners, sources and accepted findings", particulars),
    ];
    let tables = tables.into_iter().map(|(id, heading, rows)| Table { id, heading, rows });
    tables.filter(|it| !it.rows.is_empty()).collect()
}

/// A row for each item of both files that has another name, or other comments for wfcheck.
fn changed_particulars(
    sort: Sort,
    partners: &Partners,
    specs: [&Spec; 2],
    items: [Vec<&Item>; 2],
) -> Vec<Row> {
    let row = |[old, new]: [Option<usize>; 2]| {
        let own = [items[0][old?], items[1][new?]];
        let words = sides(|side| {
            format!("Called {}.{}", side.of(own).name, particulars_of(side.of(specs), side.of(own)))
        });
        let entries = sides(|side| Some((side.of(own).line, side.of(words.each_ref()).clone())));
        (words[0] != words[1]).then(|| Row::new(&own[1].name, sort, entries))
    };
    partners.all().into_iter().filter_map(row).collect()
}

/// A sentence for each owner, source and `allow` of an item, each with a space before it.
fn particulars_of(spec: &Spec, item: &Item) -> String {
    let attribution = spec.attribution(item.span);
    let owners = attribution.owners.iter().map(|it| format!("Owner: {it}"));
    let sources = attribution.sources.iter().map(|it| format!("Source: {it}"));
    let allows = allows_at(&spec.allows, item.span.start).map(|(_, it)| {
        let with = if it.with.is_empty() {
            String::new()
        } else {
            format!(" with {}", it.with.join(", "))
        };
        let reason = if it.reason.is_empty() { "no reason is given" } else { &it.reason };
        format!("Accepted ({}{with}): {reason}", it.kind)
    });
    owners.chain(sources).chain(allows).map(|it| format!(" {}.", it.trim_end_matches('.'))).join("")
}
