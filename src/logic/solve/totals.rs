//! What the search does about computed objects.
//!
//! Each gets its axiom at once. A count or a sum starts as a free number. Where a candidate gives it a
//! wrong value, the search peels off each item that counts, and at last asks what the rest is due to.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use typed_arena::Arena;

use super::candidate::Candidate;
use super::grounding::{Cell, Derivation, GroundKey, Grounding, ObjectId, StepId};
use super::linear::{Linear, Unknown};
use super::problem::Model;
use crate::base::budget::Stop;
use crate::logic::fol::{Bindings, FieldId, Formula, Int, Item, Total};
use crate::logic::proof::Attribute;

/// One count or sum, as far as it has been taken apart.
struct Tally {
    total: Total,
    object: ObjectId,
    whole: Unknown,
    peeled: Vec<ObjectId>,
    rest: Unknown,
    /// The step that names the rest.
    step: StepId,
}

/// A tally as it is in one candidate.
pub(super) struct Audit<'b> {
    claimed: Int,
    actual: Int,
    items: Vec<Item<'b>>,
}

impl Audit<'_> {
    pub fn is_wrong(&self) -> bool {
        self.claimed != self.actual
    }
}

pub(super) struct Totals<'f> {
    lemmas: &'f Arena<Formula>,
    tallies: Vec<Tally>,
    /// So many objects have been looked at for an axiom.
    defined: usize,
    compared: FxHashSet<(usize, usize)>,
}

impl<'f> Totals<'f> {
    pub fn new(lemmas: &'f Arena<Formula>) -> Self {
        Totals { lemmas, tallies: Vec::new(), defined: 0, compared: FxHashSet::default() }
    }

    /// Adds the axiom of each computed object that is new.
    pub fn define(&mut self, grounding: &mut Grounding<'f>) {
        let signature = grounding.signature;
        while let Some(class) = grounding.objects.get(self.defined).map(|it| it.class) {
            let object = ObjectId::new(self.defined);
            self.defined += 1;
            let Some(definition) = &signature[class].definition else { continue };
            // A carrier has no cell.
            if grounding.objects[object.index()].cells.is_empty() {
                continue;
            }
            let (step, scope) = (
                grounding.step(Derivation::Define(object)),
                grounding.bind(definition.own, object, None),
            );
            grounding.assert(&definition.axiom, &[], scope, step);
            if let Some(total) = signature.total(class)
                && let Cell::Integer(whole) =
                    *grounding.cell(object, Attribute::Field(FieldId::new(0)))
            {
                self.tallies.push(Tally {
                    total,
                    object,
                    whole,
                    peeled: Vec::new(),
                    rest: whole,
                    step,
                });
            }
        }
    }

    pub fn audit<'b>(
        &self,
        candidate: &Candidate,
        model: &Model,
        bindings: &mut Bindings<'b>,
    ) -> Result<Vec<Audit<'b>>, Stop> {
        let audit = |tally: &Tally| {
            let key = &candidate.keys[tally.object.index()];
            let items = candidate.structure.items(tally.total.class, key, bindings);
            let items = items.ok_or_else(|| bindings.stop())?;
            let actual = items
                .iter()
                .map(|it| it.value)
                .try_fold(0, Int::checked_add)
                .ok_or(Stop::Solver)?;
            Ok(Audit { claimed: model.unknowns[tally.whole.index()], actual, items })
        };
        self.tallies.iter().map(audit).collect()
    }

    /// Compares the totals that are in the wrong order, if one of them is among the first objects. That
    /// refutes with no need to count. Says whether it added anything.
    pub fn compare(
        &mut self,
        audits: &[Audit],
        first_objects: usize,
        grounding: &mut Grounding<'f>,
    ) -> bool {
        let before = self.compared.len();
        for (larger, smaller) in (0..audits.len()).cartesian_product(0..audits.len()) {
            let (first, second) = (&self.tallies[larger], &self.tallies[smaller]);
            if first.object.min(second.object).index() < first_objects
                && audits[larger].claimed > audits[smaller].claimed
                && audits[larger].actual <= audits[smaller].actual
                && let Some(lemma) = first.total.compare(second.total)
                && self.compared.insert((larger, smaller))
            {
                let item = fresh_item(first.total, grounding);
                let arguments = keys_of(&[first.object, second.object, item], grounding);
                let step = grounding.step(Derivation::Compare(first.object, second.object, item));
                self.assert(first.total, lemma, arguments, step, grounding);
            }
        }
        self.compared.len() > before
    }

    /// Peels each item that counts off each wrong total. Says whether there was one left to peel.
    pub fn peel_known(
        &mut self,
        audits: &[Audit],
        candidate: &Candidate,
        grounding: &mut Grounding<'f>,
    ) -> bool {
        let mut has_peeled = false;
        for (place, audit) in audits.iter().enumerate().filter(|it| it.1.is_wrong()) {
            let (object, class) = (self.tallies[place].object, self.tallies[place].total.class);
            let own = grounding.signature[class].definition.as_ref().map(|it| it.own);
            let peeled = self.tallies[place]
                .peeled
                .iter()
                .map(|it| &candidate.keys[it.index()])
                .collect_vec();
            for item in audit.items.iter().filter(|it| !peeled.contains(&&it.key)) {
                let outer = own.and_then(|own| grounding.bind(own, object, None));
                let scope = item.path.iter().fold(outer, |scope, &(it, place)| {
                    grounding.bind(it.var, candidate.representatives(it.class)[place], scope)
                });
                let share = grounding.look_up(item.share, scope);
                self.peel(place, share, grounding);
                has_peeled = true;
            }
        }
        has_peeled
    }

    /// Gives each wrong total whose rest is not 0 an item to which that may be due. Says whether any was.
    pub fn peel_fresh(
        &mut self,
        audits: &[Audit],
        model: &Model,
        grounding: &mut Grounding<'f>,
    ) -> bool {
        let has_rest = |(tally, audit): (&Tally, &Audit)| {
            audit.is_wrong() && model.unknowns[tally.rest.index()] != 0
        };
        let places = self.tallies.iter().zip(audits).positions(has_rest).collect_vec();
        for &place in &places {
            let tally = &self.tallies[place];
            let item = fresh_item(tally.total, grounding);
            let key = keys_of(&[tally.object, item], grounding);
            let share = grounding.object(tally.total.shares, key);
            let (lemma, arguments) =
                (tally.total.further_item(tally.peeled.len()), tally.arguments(share, grounding));
            let step = grounding.step(Derivation::Further(tally.step, item));
            self.assert(tally.total, lemma, arguments, step, grounding);
            self.peel(place, share, grounding);
        }
        !places.is_empty()
    }

    fn peel(&mut self, place: usize, share: ObjectId, grounding: &mut Grounding<'f>) {
        let (tally, rest) = (&self.tallies[place], grounding.problem.unknown());
        let mut arguments = tally.arguments(share, grounding);
        arguments.push(Linear::of(rest));
        let step = grounding.step(Derivation::Peel(tally.step, share, rest));
        self.assert(tally.total, tally.total.peel(tally.peeled.len()), arguments, step, grounding);
        let tally = &mut self.tallies[place];
        (tally.rest, tally.step) = (rest, step);
        tally.peeled.push(share);
    }

    fn assert(
        &self,
        total: Total,
        lemma: Formula,
        arguments: GroundKey,
        step: StepId,
        grounding: &mut Grounding<'f>,
    ) {
        let arguments = grounding.carrier(total.class, arguments);
        let scope = grounding.bind(Total::arguments(), arguments, None);
        grounding.assert(self.lemmas.alloc(lemma), &[], scope, step);
    }
}

impl Tally {
    /// The arguments of a lemma about its rest and one more share.
    fn arguments(&self, share: ObjectId, grounding: &Grounding) -> GroundKey {
        let mut arguments = keys_of(&[self.object], grounding);
        arguments.push(Linear::of(self.rest));
        for share in self.peeled.iter().chain([&share]) {
            arguments
                .extend(grounding.objects[share.index()].key[self.total.arity..].iter().cloned());
        }
        arguments
    }
}

fn keys_of(objects: &[ObjectId], grounding: &Grounding) -> GroundKey {
    objects.iter().flat_map(|it| grounding.objects[it.index()].key.iter().cloned()).collect()
}

fn fresh_item(total: Total, grounding: &mut Grounding) -> ObjectId {
    let key = (0..total.width).map(|_| Linear::of(grounding.problem.unknown())).collect();
    grounding.carrier(total.class, key)
}
