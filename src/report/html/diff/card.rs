//! What became of one rule or relation.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use similar::DiffTag;

use crate::analysis::checks::{Implication, Link};
use crate::analysis::compare::{Comparison, Direction, Side, sides};
use crate::analysis::explain::revision::{self, Statement};
use crate::analysis::explain::{English, Remark, difference, redefinition};
use crate::analysis::repair::diff_lines;
use crate::report::html::card::{Example, capital, step};
use crate::report::html::chart::Drawing;
use crate::sleec::spec::RuleId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    /// For styles and links.
    pub key: &'static str,
    pub heading: &'static str,
    pub meaning: &'static str,
    /// How the title of a card ends.
    predicate: &'static str,
    /// Whether the summary counts it even if there is none.
    pub is_always_shown: bool,
}

impl Kind {
    const STRICTER: Kind = Kind {
        key: "stricter",
        heading: "Stricter",
        meaning: "The rule rules out something that was allowed.",
        predicate: "is stricter",
        is_always_shown: true,
    };
    const LAXER: Kind = Kind {
        key: "laxer",
        heading: "Laxer",
        meaning: "Something that the rule ruled out is now allowed.",
        predicate: "is laxer",
        is_always_shown: true,
    };
    const BOTH: Kind = Kind {
        key: "both",
        heading: "Stricter and laxer",
        meaning: "Each version allows something that the other rules out.",
        predicate: "is stricter in one way and laxer in another",
        is_always_shown: false,
    };
    const NEW: Kind = Kind {
        key: "added",
        heading: "New",
        meaning: "Only the new version has the rule or relation.",
        predicate: "is new",
        is_always_shown: true,
    };
    const GONE: Kind = Kind {
        key: "gone",
        heading: "Gone",
        meaning: "Only the old version had the rule or relation.",
        predicate: "is gone",
        is_always_shown: true,
    };
    const UNDECIDED: Kind = Kind {
        key: "undecided",
        heading: "Undecided",
        meaning: "The rule has changed, and a search for its effect was cut short.",
        predicate: "has changed, to an effect that is not fully known",
        is_always_shown: false,
    };
    const RESTATED: Kind = Kind {
        key: "restated",
        heading: "Changed to no effect",
        meaning: "Each version of the rule follows from the other file.",
        predicate: "has changed, to no effect",
        is_always_shown: false,
    };
    pub const ALL: [Kind; 7] = [
        Kind::STRICTER,
        Kind::LAXER,
        Kind::BOTH,
        Kind::NEW,
        Kind::GONE,
        Kind::UNDECIDED,
        Kind::RESTATED,
    ];
}

pub(super) struct Card {
    /// Counted from 1 through the whole page.
    pub number: usize,
    pub kind: Kind,
    pub title: String,
    pub wordings: Vec<Wording>,
    /// What has changed outside its own text.
    pub causes: Vec<String>,
    pub examples: Vec<Example>,
    pub notes: Vec<String>,
}

/// An item as one file has it.
pub(super) struct Wording {
    pub side: &'static str,
    pub label: &'static str,
    pub line: usize,
    /// The English in pieces, each with whether the other version lacks it.
    pub pieces: Vec<(bool, String)>,
    pub text: String,
    pub owners: Vec<String>,
    pub sources: Vec<String>,
    name: String,
}

/// What the comparison found for an item of one side.
struct Effect {
    /// Whether the other file allows something that it rules out. `None` if that is not known.
    differs: Option<bool>,
    example: Option<Example>,
    notes: Vec<String>,
}

impl Card {
    /// Those of both versions, since a rule may have changed hands.
    pub fn owners(&self) -> String {
        self.wordings.iter().rev().flat_map(|it| &it.owners).unique().join("; ")
    }
}

struct Teller<'c> {
    comparison: &'c Comparison<'c>,
    english: [English<'c>; 2],
    redefined: Vec<Statement>,
    effects: [FxHashMap<Link, Effect>; 2],
}

/// A card for each rule that is not as it was, and for each relation that only one file has.
pub(super) fn all(comparison: &Comparison) -> Vec<Card> {
    let mut teller = Teller {
        comparison,
        english: sides(|side| English::new(comparison.versions.spec(side))),
        redefined: redefinition::of_states_and_groups(comparison),
        effects: comparison.directions.each_ref().map(|it| effects(comparison, it)),
    };
    let mut cards = Vec::new();
    for pair in comparison.rules.all() {
        let links = pair.map(|it| it.map(|place| Link::Rule(RuleId::new(place))));
        let is_asked =
            |side: usize| links[side].is_some_and(|it| teller.effects[side].contains_key(&it));
        if is_asked(0) || is_asked(1) || !comparison.rules.is_same(pair) {
            cards.push(teller.card(links));
        }
    }
    for direction in &comparison.directions {
        for link in direction.answers.iter().map(|it| it.in_own).filter(|it| it.rule().is_none()) {
            cards.push(teller.card(sides(|side| (side == direction.side).then_some(link))));
        }
    }
    cards
}

fn effects(comparison: &Comparison, direction: &Direction) -> FxHashMap<Link, Effect> {
    let english = English::new(&direction.merged);
    let (told, charts) =
        (difference::diagnoses(direction), revision::charts(comparison, direction));
    let effects =
        itertools::izip!(&direction.answers, told, charts).map(|(answer, told, chart)| {
            let (differs, verdict) = match answer.implication {
                Implication::Fails { .. } => (Some(true), None),
                Implication::Holds(_) => {
                    (Some(false), Some(format!("{}. {}", told.title, told.story)))
                }
                Implication::Unknown(_) => (None, Some(format!("wfcheck {}.", told.title))),
            };
            let example = told.timeline.zip(chart).map(|(timeline, chart)| Example {
                heading: capital(timeline.heading),
                drawing: Drawing::of(&chart, &english),
                steps: timeline.rows.iter().map(step).collect(),
            });
            let lead = if example.is_some() { "In the example, " } else { "" };
            let remarks = told.remarks.iter().map(|(Remark::Note(it) | Remark::Help(it))| {
                format!("{}.", capital(&format!("{lead}{it}")))
            });
            let notes = verdict.map(|it| title(&it)).into_iter().chain(remarks).collect();
            (answer.in_own, Effect { differs, example, notes })
        });
    effects.collect()
}

/// A text that does not start with `the` starts with a name, whose case matters.
fn title(text: &str) -> String {
    if text.starts_with("the ") { capital(text) } else { text.to_owned() }
}

impl Teller<'_> {
    fn card(&mut self, links: [Option<Link>; 2]) -> Card {
        // A rule that was not asked about is one that the other file has in the same form.
        let effects = sides(|side| {
            let (link, other) = (side.of(links)?, side.other().name());
            Some(side.of(self.effects.each_mut()).remove(&link).unwrap_or_else(|| {
                let note = format!(
                    "The {other} file has a rule that says the same as this {} one.",
                    side.name()
                );
                Effect { differs: Some(false), example: None, notes: vec![note] }
            }))
        });
        let kind = match effects.each_ref().map(|it| it.as_ref().map(|it| it.differs)) {
            [None, _] => Kind::NEW,
            [_, None] => Kind::GONE,
            [Some(None), _] | [_, Some(None)] => Kind::UNDECIDED,
            [Some(Some(true)), Some(Some(true))] => Kind::BOTH,
            [Some(Some(true)), _] => Kind::LAXER,
            [_, Some(Some(true))] => Kind::STRICTER,
            _ => Kind::RESTATED,
        };
        let present = || sides(|side| Some((side, side.of(links)?))).into_iter().flatten();
        let mut wordings = present().map(|(side, link)| self.wording(side, link)).collect_vec();
        if let [old, new] = &mut wordings[..] {
            [old.pieces, new.pieces] = changed_words([&old.pieces[0].1, &new.pieces[0].1]);
        }
        let name = match &wordings[..] {
            [old, new] if old.name != new.name => format!("{}, formerly {},", new.name, old.name),
            all => all[0].name.clone(),
        };
        let causes =
            present().flat_map(|it| revision::causes(self.comparison, &self.redefined, it.0, it.1));
        // That the laxer version of a rule follows from the stricter one goes without saying.
        let is_plain = kind == Kind::STRICTER || kind == Kind::LAXER;
        let effects = effects.into_iter().flatten().filter(|it| !is_plain || it.example.is_some());
        let (examples, notes): (Vec<_>, Vec<_>) = effects.map(|it| (it.example, it.notes)).unzip();
        Card {
            number: 0,
            kind,
            title: title(&format!("{name} {}", kind.predicate)),
            wordings,
            causes: causes.map(|it| it.message).unique().collect(),
            examples: examples.into_iter().flatten().collect(),
            notes: notes.into_iter().flatten().unique().collect(),
        }
    }

    fn wording(&self, side: Side, link: Link) -> Wording {
        let (spec, english) =
            (self.comparison.versions.spec(side), side.of(self.english.each_ref()));
        let (name, words) = difference::item(spec, english, link);
        let (span, line) = match link {
            Link::Rule(rule) => (spec[rule].item.span, spec[rule].item.line),
            Link::Relation(id) => (spec[id].span, spec[id].line),
        };
        let attribution = spec.attribution(span);
        Wording {
            side: side.name(),
            label: side.of(["Before", "Now"]),
            line,
            pieces: vec![(false, words)],
            text: spec.source.slice(span).lines().map(str::trim).join("\n    "),
            owners: attribution.owners.clone(),
            sources: attribution.sources.clone(),
            name,
        }
    }
}

/// Two sentences in pieces, each with whether the other sentence lacks it.
fn changed_words(sentences: [&str; 2]) -> [Vec<(bool, String)>; 2] {
    let words = sentences.map(|it| it.split_inclusive(' ').collect_vec());
    let operations = diff_lines(&words[0], &words[1]);
    sides(|side| {
        let pieces = operations.iter().map(|it| {
            let own = &side.of(words.each_ref())[side.of([it.old_range(), it.new_range()])];
            (it.tag() != DiffTag::Equal, own.concat())
        });
        pieces.filter(|it| !it.1.is_empty()).collect()
    })
}
