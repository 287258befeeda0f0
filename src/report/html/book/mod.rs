//! The rule book, for those who sign: each rule in plain English, with who answers for it, where it
//! comes from and how it ranks.

mod cited;
mod ranks;
mod sources;

use askama::Template;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::cited::Cited;
use self::ranks::Ranks;
use self::sources::Sources;
use super::card::{Card, capital};
use super::caveat;
use super::sign_off::{SignOff, comment};
use crate::analysis::explain::English;
use crate::base::source::Span;
use crate::base::wording::{count, list_in_full};
use crate::report::FileReport;
use crate::sleec::spec::{Item, Past, Ranked, RuleId, Spec, comment_above};
use crate::sleec::syntax::tree::Tree;
use crate::sleec::syntax::words::normalise;

pub(super) struct Book {
    /// How to read it.
    pub preface: String,
    pub chapters: Vec<Chapter>,
    /// Empty if no item has a source.
    pub sources: Vec<sources::Row>,
    /// The kinds of finding that were not looked for in every item.
    pub unchecked: String,
}

pub(super) struct Chapter {
    pub heading: &'static str,
    pub preface: &'static str,
    pub entries: Vec<Entry>,
}

/// One item of the file.
pub(super) struct Entry {
    span: Span,
    pub id: String,
    pub name: String,
    pub line: usize,
    /// How the table of sources refers to it.
    label: String,
    pub meaning: String,
    /// The rules of a group, which go on from `meaning`.
    pub members: Vec<Link>,
    pub comment: String,
    pub facts: Vec<Fact>,
}

/// A line beside an entry, such as its owners.
pub(super) struct Fact {
    pub label: &'static str,
    pub values: Vec<Link>,
    /// Whether each value has a line of its own, as those that may hold commas must.
    pub is_stacked: bool,
}

/// It is displayed as a link, or as plain text if it has no target.
#[derive(Clone, Default, Template)]
#[template(path = "link.html")]
pub(super) struct Link {
    target: String,
    class: &'static str,
    text: String,
    /// What follows in brackets.
    detail: String,
}

impl Link {
    fn plain(text: impl Into<String>) -> Self {
        Link { text: text.into(), ..Link::default() }
    }
}

/// Names items, and leads to their entries.
struct Linker<'r> {
    /// The id of the file.
    file: &'r str,
    spec: &'r Spec,
    english: English<'r>,
}

impl Linker<'_> {
    fn id(&self, item: Span) -> String {
        format!("{}-item{}", self.file, item.start)
    }

    fn item(&self, item: &Item) -> Link {
        Link { target: self.id(item.span), ..Link::plain(self.english.name(item)) }
    }

    fn rule(&self, rule: RuleId) -> Link {
        self.item(&self.spec[rule].item)
    }
}

struct Author<'r> {
    spec: &'r Spec,
    tree: &'r Tree,
    linker: &'r Linker<'r>,
    cited: Cited,
    sources: Sources<'r>,
}

impl Book {
    /// `None` for a file with errors, or with nothing to tell.
    pub fn of(file: &str, report: &FileReport, cards: &[Card], sign_off: &SignOff) -> Option<Self> {
        let (spec, tree) = (report.spec()?, &report.loaded.as_ref()?.tree);
        let linker = &Linker { file, spec, english: English::unabridged(spec) };
        let cited = Cited::new(file, spec, tree, cards, &sign_off.accepted);
        let author = Author { spec, tree, linker, cited, sources: Sources::new(file, spec) };
        let mut chapters =
            vec![author.rules(), author.priorities(), author.states(), author.relations()];
        chapters.push(author.others(&chapters));
        chapters.retain(|it| !it.entries.is_empty());
        let entries = || chapters.iter().flat_map(|it| &it.entries);
        let mut preface = format!(
            "The file has {}. Each sentence here is made from the text that is checked, with the \
             file's own names.",
            count(spec.rules.len(), "rule")
        );
        if entries().any(|it| !it.comment.is_empty()) {
            preface += " Words in italics are the authors' comments, which are not checked.";
        }
        let sources = author.sources.rows(entries(), &author.cited);
        let unchecked = caveat::unchecked(spec, &report.findings);
        (!chapters.is_empty()).then_some(Book { preface, chapters, sources, unchecked })
    }
}

impl Author<'_> {
    fn rules(&self) -> Chapter {
        let (spec, linker, ranks) = (self.spec, self.linker, Ranks::new(self.linker));
        let attributions = || spec.rules.iter().map(|it| &it.item.attribution);
        // Where other rules have an owner or a source, a reader must see that this one has none.
        let expected = [
            attributions().any(|it| !it.owners.is_empty()),
            attributions().any(|it| !it.sources.is_empty()),
        ];
        let entry = |id: RuleId| {
            let item = &spec[id].item;
            let states = self.states_in(id).map(|it| linker.item(it)).collect();
            let [below, above] = ranks.of(id);
            let own = [("Overrides", below), ("Overridden by", above), ("Uses", states)];
            let entry =
                self.entry(item.span, Some(item.name_span), linker.english.rule(id), expected, own);
            Entry { label: linker.english.name(item), ..entry }
        };
        let preface = match spec.priorities.is_empty() {
            true => "",
            false => {
                "A rule gives way only where a rule that overrides it stands in its way. At all \
                 other times it holds in full."
            }
        };
        Chapter { heading: "Rules", preface, entries: spec.rule_ids().map(entry).collect() }
    }

    fn priorities(&self) -> Chapter {
        let spec = self.spec;
        let groups = spec.groups.iter().map(|group| Entry {
            members: group.rules.iter().map(|&it| self.linker.rule(it)).collect(),
            ..self.named(&group.item, format!("A group of {}:", count(group.rules.len(), "rule")))
        });
        let group_names: FxHashSet<_> = spec.groups.iter().map(|it| &it.item.name[..]).collect();
        let side = |names: &[Ranked]| {
            let names = names.iter().map(|it| normalise(spec.source.slice(it.span)));
            let named = names.map(|name| match group_names.contains(&*name) {
                true => format!("each rule of the group {name}"),
                false => name.into_owned(),
            });
            list_in_full(named, "and")
        };
        let priorities = spec.priorities.iter().map(|it| {
            let verb = if it.higher.len() == 1 { "overrides" } else { "override" };
            let says = format!("{} {verb} {}", side(&it.higher), side(&it.lower));
            let label = format!("the priority \"{says}\"");
            let says = if says.starts_with("each rule ") { capital(&says) } else { says };
            self.unnamed("Priority", it.span, says + ".", label)
        });
        Chapter {
            heading: "Priorities",
            preface: "If one rule overrides a second, and that a third, the first overrides the third too.",
            entries: groups.chain(priorities).sorted_by_key(|it| it.span).collect(),
        }
    }

    fn states(&self) -> Chapter {
        let (spec, linker) = (self.spec, self.linker);
        let uses = spec.rule_ids().flat_map(|id| self.states_in(id).map(move |it| (it.span, id)));
        let users: FxHashMap<Span, Vec<RuleId>> = uses.into_group_map().into_iter().collect();
        let entries = spec.fluents.iter().map(|state| {
            let Item { span, name_span, .. } = state.item;
            let users = users.get(&span).into_iter().flatten().map(|&it| linker.rule(it));
            let own = [("Used by", users.collect())];
            self.entry(span, Some(name_span), linker.english.fluent(state), [false; 2], own)
        });
        Chapter {
            heading: "States",
            preface: "A state records what has happened. An event that ends it prevails over one that starts it at the same moment.",
            entries: entries.collect(),
        }
    }

    fn relations(&self) -> Chapter {
        let entries = self.spec.relation_ids().map(|id| {
            let meaning = self.linker.english.given(&[id]).trim_start().to_owned();
            self.unnamed(
                "Relation",
                self.spec[id].span,
                meaning,
                self.linker.english.relation_name(id),
            )
        });
        Chapter {
            heading: "Relations",
            preface: "The checks assume these facts about the world. Nobody is obliged to keep them.",
            entries: entries.collect(),
        }
    }

    /// The definitions, concerns and purposes that have a source or an owner.
    fn others(&self, chapters: &[Chapter]) -> Chapter {
        let (spec, english) = (self.spec, &self.linker.english);
        let told: FxHashSet<_> =
            chapters.iter().flat_map(|it| &it.entries).map(|it| it.span).collect();
        let behaviours = [(&spec.concerns, "prevent"), (&spec.purposes, "allow")].into_iter();
        let behaviours: FxHashMap<_, _> = behaviours
            .flat_map(|(all, verb)| all.iter().map(move |it| (it.item.span, (it, verb))))
            .collect();
        let entries = spec.attributions.iter().filter(|it| !told.contains(&it.item)).map(|it| {
            let meaning = match behaviours.get(&it.item) {
                Some((it, verb)) => {
                    format!("The rules should {verb} this: {}.", english.behaviour(it))
                }
                None => format!("Defined as: {}", spec.source.slice(it.item)),
            };
            self.entry(it.item, it.name, meaning, [false; 2], [])
        });
        Chapter {
            heading: "Other items with a source or an owner",
            preface: "",
            entries: entries.collect(),
        }
    }

    fn states_in(&self, rule: RuleId) -> impl Iterator<Item = &Item> {
        let pasts = self.spec[rule].conditions().flat_map(|it| it.pasts());
        let states = pasts.filter_map(|it| match it {
            Past::Fluent(state) => Some(&state.item),
            _ => None,
        });
        states.unique_by(|it| it.span)
    }

    fn named(&self, item: &Item, meaning: String) -> Entry {
        self.entry(item.span, Some(item.name_span), meaning, [false; 2], [])
    }

    fn unnamed(&self, noun: &str, item: Span, meaning: String, label: String) -> Entry {
        Entry { name: noun.to_owned(), label, ..self.entry(item, None, meaning, [false; 2], []) }
    }

    /// `expected` says whether to point out that it has no owner, and that it has no source.
    fn entry<const N: usize>(
        &self,
        span: Span,
        name: Option<Span>,
        meaning: String,
        expected: [bool; 2],
        own: [(&'static str, Vec<Link>); N],
    ) -> Entry {
        let (source, attribution) = (&self.spec.source, self.spec.attribution(span));
        let stacked = |label, mut values: Vec<Link>, is_expected: bool| {
            if values.is_empty() && is_expected {
                values.push(Link { class: "caveat", ..Link::plain("None is named") });
            }
            Fact { label, values, is_stacked: true }
        };
        let owners = attribution.owners.iter().map(Link::plain).collect();
        let sources = attribution.sources.iter().map(|it| self.sources.link(it)).collect();
        let facts =
            [stacked("Owner", owners, expected[0]), stacked("Source", sources, expected[1])]
                .into_iter()
                .chain(own.map(|(label, values)| Fact { label, values, is_stacked: false }))
                .chain([stacked("See", self.cited.by_kind(span), false)]);
        let line = source.line_of(name.unwrap_or(span).start);
        let name = name.map(|it| normalise(source.slice(it)).into_owned()).unwrap_or_default();
        Entry {
            span,
            id: self.linker.id(span),
            label: name.clone(),
            name,
            line,
            meaning: meaning + self.spec.calendar_units([span]).note(),
            members: Vec::new(),
            comment: comment(source, comment_above(source, &self.tree.comments, span)),
            facts: facts.filter(|it| !it.values.is_empty()).collect(),
        }
    }
}
