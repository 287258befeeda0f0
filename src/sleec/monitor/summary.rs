//! What a replay found: counts, and the first few of each kind.

use std::collections::BTreeMap;

use super::agenda::OpenFiring;
use super::coverage::Points;
use super::log::Outline;
use crate::base::ids::index_type;
use crate::sleec::obligation::{Failure, Obligation, Way};
use crate::sleec::spec::{DutyKind, EventId, MeasureId, RuleId, Spec};
use crate::sleec::trace::Time;

const MOST_KEPT: usize = 5;

/// The line of a firing in a state that was inserted. The lines of a log count from 1.
pub(crate) const NO_LINE: u64 = 0;

index_type!(
    /// A value of the column that `--per` names, in the order in which the log brings them.
    KeyId
);

pub(crate) struct Summary<'s> {
    pub outline: Outline,
    pub rules: Vec<Record<'s>>,
    pub concerns: Vec<Concern<'s>>,
    pub relations: Vec<Contradictions>,
    pub keys: Vec<Box<str>>,
    pub unread: Unread,
    pub exercised: Points,
}

/// For each measure for want of which a `becomes true` could not be read, the first line with that lack.
pub(crate) type Unread = BTreeMap<MeasureId, u64>;

pub(crate) struct Concern<'s> {
    pub facts: Vec<Record<'s>>,
    /// The furthest that it has come in any one run, and the keys for which it has come so far.
    pub standing: Standing,
    pub keys: Vec<KeyId>,
}

/// The counts and examples so far, over all runs.
#[derive(Clone)]
pub(super) struct Tally<'s> {
    /// For the rules, and then the facts of each concern.
    pub records: Vec<Record<'s>>,
    pub relations: Vec<Contradictions>,
    /// The first line at which a row for one key and another row gave one state two values.
    pub first_overwritten: Option<u64>,
    pub unread: Unread,
}

/// What has become of a firing, and is told for each key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fate {
    /// It broke its rule, or showed its fact.
    Decided,
    GaveWay,
    Unjudged,
}

/// The fates of the subjects in one run, and the subjects that it leaves open. Both are sorted.
pub(super) struct Ending {
    pub fates: Vec<(usize, Fate)>,
    pub open: Vec<usize>,
}

/// What became of the firings of a rule or a fact.
#[derive(Clone, Default)]
pub(crate) struct Record<'s> {
    pub fired: u64,
    /// How many broke the rule, or showed the fact.
    pub decided: u64,
    pub first_decided: Vec<Decision<'s>>,
    pub decided_keys: Vec<KeyId>,
    /// How many were pending, or undecided, when the log ended.
    pub open: u64,
    pub first_open: Vec<Pending<'s>>,
    pub open_keys: Vec<KeyId>,
    /// Whether `decided` and `open` may miss firings that were merged with others.
    pub is_lower_bound: bool,
    pub gave_way: Concessions,
    /// The firings of which the log cannot tell whether, or when, they gave way.
    pub unjudged: Concessions,
}

#[derive(Clone, Default)]
pub(crate) struct Concessions {
    /// How many there were for each higher rule.
    pub to: BTreeMap<RuleId, u64>,
    pub first: Vec<Concession>,
    pub keys: Vec<KeyId>,
}

/// The moment at which some firings gave way, or may have.
#[derive(Clone, Copy)]
pub(crate) struct Concession {
    pub key: Option<KeyId>,
    pub fired: (Time, u64),
    pub firings: u64,
    pub time: Time,
    /// `None` if the log has no state at that time.
    pub line: Option<u64>,
    pub ground: Ground,
}

/// A duty that failed, and the higher rule that stood in its way.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    pub kind: DutyKind,
    pub event: EventId,
    /// Whether it is a demand with no deadline.
    pub is_endless: bool,
    pub higher: RuleId,
    /// Whether that rule only may have stood in its way, with what follows its `if overridden`.
    pub is_in_doubt: bool,
}

impl Ground {
    pub(super) fn new(duty: &Obligation, higher: RuleId) -> Self {
        let (kind, is_endless) = (duty.polarity(), duty.is_demand() && duty.is_endless());
        Ground { kind, event: duty.event.id, is_endless, higher, is_in_doubt: false }
    }

    pub(super) fn in_doubt(duty: &Obligation, higher: RuleId) -> Self {
        Ground { is_in_doubt: true, ..Ground::new(duty, higher) }
    }
}

/// The moment at which some firings broke their rule, or showed their fact.
#[derive(Clone, Copy)]
pub(crate) struct Decision<'s> {
    pub key: Option<KeyId>,
    /// The time and line of the first of the firings that it is about.
    pub fired: (Time, u64),
    pub firings: u64,
    pub time: Time,
    /// `None` if the log has no state at that time.
    pub line: Option<u64>,
    /// `None` for a fact.
    pub failure: Option<Failure<'s>>,
    /// Whether what failed follows `if overridden`.
    pub has_given_way: bool,
}

/// Firings that were open when the log ended.
#[derive(Clone)]
pub(crate) struct Pending<'s> {
    pub key: Option<KeyId>,
    pub fired: (Time, u64),
    pub firings: u64,
    pub ways: Vec<Way<'s>>,
}

/// The states that contradict a relation.
#[derive(Clone, Default)]
pub(crate) struct Contradictions {
    pub count: u64,
    pub first: Vec<Contradiction>,
}

#[derive(Clone, Copy)]
pub(crate) struct Contradiction {
    pub key: Option<KeyId>,
    /// Its time and line.
    pub place: (Time, u64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Absent,
    /// Whether it occurs depends on a window that is still open.
    Undecided,
    Occurred,
}

impl<'s> Summary<'s> {
    /// `runs` has the ending of each run, with the keys that share it.
    pub(super) fn new<'r>(
        spec: &Spec,
        mut outline: Outline,
        tally: Tally<'s>,
        runs: impl IntoIterator<Item = (&'r [KeyId], &'r Ending)>,
        keys: Vec<Box<str>>,
    ) -> Self {
        let Tally { records: mut rules, relations, first_overwritten, unread } = tally;
        outline.first_overwritten =
            outline.first_overwritten.into_iter().chain(first_overwritten).min();
        let mut facts = rules.split_off(spec.rules.len()).into_iter();
        let mut concerns = Vec::from_iter(spec.concerns.iter().map(|concern| Concern {
            facts: facts.by_ref().take(concern.facts.len()).collect(),
            standing: Standing::Absent,
            keys: Vec::new(),
        }));
        for (keys, ending) in runs {
            for &(rule, fate) in ending.fates.iter().filter(|it| it.0 < spec.rules.len()) {
                rules[rule].keys_with(fate).extend(keys);
            }
            for &rule in ending.open.iter().filter(|&&it| it < spec.rules.len()) {
                rules[rule].open_keys.extend(keys);
            }
            let mut subjects = spec.rules.len()..;
            for concern in &mut concerns {
                let facts = subjects.by_ref().take(concern.facts.len());
                let standing = facts.fold(Standing::Occurred, |least, fact| {
                    Standing::min(least, ending.standing_of(fact))
                });
                if standing > concern.standing {
                    (concern.standing, concern.keys) = (standing, Vec::new());
                }
                if standing == concern.standing && standing != Standing::Absent {
                    concern.keys.extend(keys);
                }
            }
        }
        let of_rules = rules.iter_mut().flat_map(|it| {
            [&mut it.decided_keys, &mut it.open_keys, &mut it.gave_way.keys, &mut it.unjudged.keys]
        });
        of_rules.chain(concerns.iter_mut().map(|it| &mut it.keys)).for_each(|it| it.sort());
        Summary { outline, rules, concerns, relations, keys, unread, exercised: Points::default() }
    }
}

impl Ending {
    fn standing_of(&self, fact: usize) -> Standing {
        match (self.fates.binary_search(&(fact, Fate::Decided)), self.open.binary_search(&fact)) {
            (Ok(_), _) => Standing::Occurred,
            (_, Ok(_)) => Standing::Undecided,
            _ => Standing::Absent,
        }
    }
}

impl<'s> Tally<'s> {
    pub fn new(subjects: usize, relations: usize) -> Self {
        Tally {
            records: vec![Record::default(); subjects],
            relations: vec![Contradictions::default(); relations],
            first_overwritten: None,
            unread: Unread::new(),
        }
    }

    pub fn add_unread(&mut self, measure: MeasureId, line: u64) {
        let first = self.unread.entry(measure).or_insert(line);
        *first = line.min(*first);
    }

    /// Counts for a new key all that happened to its run before its first row.
    pub fn inherit(&mut self, past: &Tally<'s>, key: KeyId) {
        for (record, past) in self.records.iter_mut().zip(&past.records) {
            let decided = record.decided + past.decided;
            past.first_decided.iter().for_each(|&decision| record.add(decision, &[key]));
            (record.fired, record.decided) = (record.fired + past.fired, decided);
            record.is_lower_bound |= past.is_lower_bound;
            record.gave_way.inherit(&past.gave_way, key);
            record.unjudged.inherit(&past.unjudged, key);
        }
        past.unread.iter().for_each(|(&measure, &line)| self.add_unread(measure, line));
        for (found, past) in self.relations.iter_mut().zip(&past.relations) {
            let count = found.count + past.count;
            past.first.iter().for_each(|it| found.add(it.place, &[key]));
            found.count = count;
        }
    }
}

/// In these methods, `owners` are the keys for each of which it happened. Without `--per`, there
/// are none, and it counts once.
impl<'s> Record<'s> {
    fn keys_with(&mut self, fate: Fate) -> &mut Vec<KeyId> {
        match fate {
            Fate::Decided => &mut self.decided_keys,
            Fate::GaveWay => &mut self.gave_way.keys,
            Fate::Unjudged => &mut self.unjudged.keys,
        }
    }

    pub(super) fn add_firing(&mut self, owners: &[KeyId]) {
        self.fired += weight(owners);
    }

    pub(super) fn add(&mut self, decision: Decision<'s>, owners: &[KeyId]) {
        self.decided += decision.firings * weight(owners);
        let example = |key| Decision { key, ..decision };
        keep(&mut self.first_decided, owners, example, |it| (it.time, it.fired, it.key));
    }

    pub(super) fn add_open(&mut self, open: &OpenFiring<'s>, end: Time, owners: &[KeyId]) {
        let is_alike = i128::from(end) <= open.alike_until;
        let covered = if is_alike { open.covered } else { 0 };
        self.open += (open.firings + open.queue.len() + covered) * weight(owners);
        self.is_lower_bound |= !is_alike;
        let (fired, firings) = (open.fired, open.firings);
        let example = |key| Pending { key, fired, firings, ways: open.ways.clone() };
        keep(&mut self.first_open, owners, example, |it| (it.fired, it.key));
    }
}

impl Concessions {
    pub fn count(&self) -> u64 {
        self.to.values().sum()
    }

    pub(super) fn add(&mut self, concession: Concession, owners: &[KeyId]) {
        *self.to.entry(concession.ground.higher).or_default() +=
            concession.firings * weight(owners);
        self.keep(concession, owners);
    }

    fn inherit(&mut self, past: &Concessions, key: KeyId) {
        past.to.iter().for_each(|(&rule, count)| *self.to.entry(rule).or_default() += count);
        past.first.iter().for_each(|&concession| self.keep(concession, &[key]));
    }

    fn keep(&mut self, concession: Concession, owners: &[KeyId]) {
        let example = |key| Concession { key, ..concession };
        keep(&mut self.first, owners, example, |it| (it.time, it.fired, it.key));
    }
}

impl Contradictions {
    pub(super) fn add(&mut self, place: (Time, u64), owners: &[KeyId]) {
        self.count += weight(owners);
        keep(&mut self.first, owners, |key| Contradiction { key, place }, |it| (it.place, it.key));
    }
}

fn weight(owners: &[KeyId]) -> u64 {
    owners.len().max(1) as u64
}

/// Adds an example for each owner, if it is among the first. One run brings its examples in order,
/// and those of several runs are put in order by `rank`.
fn keep<T, R: Ord>(
    first: &mut Vec<T>,
    owners: &[KeyId],
    example: impl Fn(Option<KeyId>) -> T,
    rank: impl Fn(&T) -> R,
) {
    if owners.is_empty() && first.len() < MOST_KEPT {
        first.push(example(None));
    }
    for example in owners.iter().take(MOST_KEPT).map(|&key| example(Some(key))) {
        first.insert(first.partition_point(|it| rank(it) <= rank(&example)), example);
        first.truncate(MOST_KEPT);
    }
}
