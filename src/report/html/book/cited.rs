//! The findings and warnings, open or accepted, in which each item takes part.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Link;
use crate::base::source::Span;
use crate::report::html::card::{Card, Series};
use crate::report::html::sign_off::Accepted;
use crate::sleec::spec::Spec;
use crate::sleec::syntax::tree::Tree;

pub(super) struct Cited {
    /// In the order of the page: a link whose detail is the finding's kind, and its title.
    findings: Vec<(Link, String)>,
    /// For each item, its places in `findings`.
    by_item: FxHashMap<Span, Vec<usize>>,
}

impl Cited {
    pub fn new(
        file: &str,
        spec: &Spec,
        tree: &Tree,
        cards: &[Card],
        accepted: &[Accepted],
    ) -> Self {
        let items = tree.items().map(|(_, it)| it.span).collect_vec();
        let item_at = |span: Span| {
            let next = items.partition_point(|it| it.end <= span.start);
            items.get(next).copied().filter(|it| it.contains(span))
        };
        let mut cited = Cited { findings: Vec::new(), by_item: FxHashMap::default() };
        let mut add = |link, title, spans: Vec<Span>| {
            for item in spans.into_iter().filter_map(item_at).unique() {
                cited.by_item.entry(item).or_default().push(cited.findings.len());
            }
            cited.findings.push((link, title));
        };
        for card in cards {
            let (class, detail) = match card.reference.series {
                Series::Finding => ("bad", card.kinds().to_lowercase()),
                Series::Warning => ("doubtful", String::new()),
                Series::Explanation => continue,
            };
            let link =
                Link { target: card.reference.id(), class, text: card.reference.label(), detail };
            let subjects = card.subjects.iter().map(|it| it.item(spec).span);
            add(link, card.title.clone(), subjects.chain(card.places.iter().copied()).collect());
        }
        for (number, it) in (1..).zip(accepted) {
            let (target, detail) = (format!("{file}-accepted{number}"), it.kind.to_lowercase());
            let title = format!("{detail}: {}", it.places.iter().map(|it| &it.name).join(", "));
            let link = Link { target, class: "doubtful", text: "Accepted".to_owned(), detail };
            add(link, title, it.places.iter().map(|it| it.span).collect());
        }
        cited
    }

    /// Those of one item, each with its kind.
    pub fn by_kind(&self, item: Span) -> Vec<Link> {
        self.of([item]).map(|(link, _)| link.clone()).collect()
    }

    /// Those of any of these items, each with its title.
    pub fn by_title(&self, items: impl IntoIterator<Item = Span>) -> Vec<(Link, String)> {
        let bare = |link: &Link| Link { detail: String::new(), ..link.clone() };
        self.of(items).map(|(link, title)| (bare(link), title.clone())).collect()
    }

    fn of(&self, items: impl IntoIterator<Item = Span>) -> impl Iterator<Item = &(Link, String)> {
        let places = items.into_iter().filter_map(|it| self.by_item.get(&it)).flatten();
        places.sorted().dedup().map(|&it| &self.findings[it])
    }
}
