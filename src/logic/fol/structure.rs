//! A finite set of objects, and the truth of a formula in it.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Aggregate, ClassId, Definition, FieldId, Formula, Int, Lookup, Meaning, Operator, Order,
    Quantified, Signature, Term, Var,
};
use crate::base::budget::{Budget, Stop};

/// The values of an object's keys.
pub(crate) type Key = SmallVec<[Int; 1]>;

/// The budget is looked at once in so many objects that a quantifier is tried on.
const TRIES_PER_LOOK: u32 = 1 << 10;

/// What an evaluation carries along.
pub(crate) struct Bindings<'b> {
    /// The objects that variables stand for, innermost last.
    pub objects: Vec<(Var, Key)>,
    signature: &'b Signature,
    budget: &'b Budget<'b>,
    tries: u32,
}

impl<'b> Bindings<'b> {
    pub fn new(signature: &'b Signature, budget: &'b Budget) -> Self {
        Bindings { objects: Vec::new(), signature, budget, tries: 0 }
    }

    /// Evaluates something with a variable bound.
    fn with<T>(
        &mut self,
        var: Var,
        key: &Key,
        work: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        self.tries = self.tries.wrapping_add(1);
        if self.tries.is_multiple_of(TRIES_PER_LOOK) {
            self.budget.effort.count_steps(TRIES_PER_LOOK as usize / 4);
            self.budget.check().ok()?;
        }
        self.objects.push((var, Key::from_slice(key)));
        let outcome = work(self);
        self.objects.pop();
        outcome
    }

    /// Why an evaluation gave no result.
    pub fn stop(&self) -> Stop {
        self.budget.check().err().unwrap_or(Stop::Solver)
    }
}

/// A share that counts, with where the aggregate's formula finds it.
pub(crate) struct Item<'f> {
    pub key: Key,
    pub value: Int,
    pub share: &'f Lookup,
    /// The quantifiers round `share`, each with the place of its object among those of its class.
    pub path: Vec<(&'f Quantified, usize)>,
}

#[derive(Clone, Debug, Default)]
struct Row {
    present: bool,
    /// A field that is left out is 0, which is also false.
    fields: SmallVec<[(FieldId, Int); 2]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Structure {
    rows: FxHashMap<(ClassId, Key), Row>,
    present: FxHashMap<ClassId, SmallVec<[Key; 1]>>,
    /// The classes with a present object, in the order in which they got one.
    inhabited: Vec<ClassId>,
}

impl Structure {
    pub fn insert(&mut self, class: ClassId, key: &Key) {
        let row = self.rows.entry((class, key.clone())).or_default();
        if !std::mem::replace(&mut row.present, true) {
            let keys = self.present.entry(class).or_default();
            if keys.is_empty() {
                self.inhabited.push(class);
            }
            keys.push(key.clone());
        }
    }

    /// Gives a field its value, unless it has one.
    pub fn set(&mut self, class: ClassId, key: &Key, field: FieldId, value: Int) {
        self.rows.entry((class, key.clone())).or_default().fields.push((field, value));
    }

    /// Forgets the values that a search gave to computed fields, so that they are worked out anew.
    pub fn forget_computed(&mut self, signature: &Signature) {
        self.rows.retain(|(class, _), _| signature[*class].definition.is_none());
    }

    pub fn inhabited(&self) -> &[ClassId] {
        &self.inhabited
    }

    pub fn objects(&self, class: ClassId) -> &[Key] {
        self.present.get(&class).map_or(&[], |keys| keys)
    }

    pub fn fields(&self, class: ClassId, key: &Key) -> &[(FieldId, Int)] {
        self.rows.get(&(class, key.clone())).map_or(&[], |row| &row.fields)
    }

    /// The absent objects that have a field other than 0, in no order.
    pub fn absent_with_values(&self) -> impl Iterator<Item = (ClassId, &Key)> {
        let has_value = |row: &Row| row.fields.iter().any(|&(_, value)| value != 0);
        let rows = self.rows.iter().filter(move |(_, row)| !row.present && has_value(row));
        rows.map(|((class, key), _)| (*class, key))
    }

    /// How many objects are present.
    pub fn volume(&self) -> usize {
        self.present.values().map(SmallVec::len).sum()
    }

    /// `None` if arithmetic overflows, or the budget runs out.
    pub fn holds(&self, formula: &Formula, bindings: &mut Bindings) -> Option<bool> {
        Some(match formula {
            Formula::Constant(value) => *value,
            Formula::Present(lookup, _) => self
                .rows
                .get(&(lookup.class, self.key(lookup, bindings)?))
                .is_some_and(|row| row.present),
            Formula::Flag(lookup, field, _) => self.field(lookup, *field, bindings)? != 0,
            Formula::Compare(sides, order, _) => {
                let (left, right) =
                    (self.value(&sides.0, bindings)?, self.value(&sides.1, bindings)?);
                match order {
                    Order::Less => left < right,
                    Order::AtMost => left <= right,
                    Order::Equal => left == right,
                }
            }
            Formula::Not(inner) => !self.holds(inner, bindings)?,
            Formula::And(parts) => !self.some_part_is(false, parts, bindings)?,
            Formula::Or(parts) => self.some_part_is(true, parts, bindings)?,
            Formula::Forall(quantified) => !self.some_instance_is(false, quantified, bindings)?,
            Formula::Exists(quantified) => self.some_instance_is(true, quantified, bindings)?,
        })
    }

    /// The truth of a quantifier's body for one object.
    pub fn holds_for(
        &self,
        quantified: &Quantified,
        key: &Key,
        bindings: &mut Bindings,
    ) -> Option<bool> {
        bindings.with(quantified.var, key, |it| self.holds(&quantified.body, it))
    }

    fn some_part_is(
        &self,
        wanted: bool,
        parts: &[Formula],
        bindings: &mut Bindings,
    ) -> Option<bool> {
        for part in parts {
            if self.holds(part, bindings)? == wanted {
                return Some(true);
            }
        }
        Some(false)
    }

    fn some_instance_is(
        &self,
        wanted: bool,
        quantified: &Quantified,
        bindings: &mut Bindings,
    ) -> Option<bool> {
        for key in self.objects(quantified.class) {
            if self.holds_for(quantified, key, bindings)? == wanted {
                return Some(true);
            }
        }
        Some(false)
    }

    fn key(&self, lookup: &Lookup, bindings: &mut Bindings) -> Option<Key> {
        let mut key = Key::new();
        for term in &lookup.key {
            key.push(self.value(term, bindings)?);
        }
        Some(key)
    }

    /// A field that has been given a value keeps it, even if its class is computed.
    fn field(&self, lookup: &Lookup, field: FieldId, bindings: &mut Bindings) -> Option<Int> {
        let (key, signature) = (self.key(lookup, bindings)?, bindings.signature);
        let given = self.fields(lookup.class, &key).iter().find(|it| it.0 == field);
        let (None, Some(Definition { own, meaning, .. })) =
            (given, signature[lookup.class].definition.as_deref())
        else {
            return Some(given.map_or(0, |it| it.1));
        };
        bindings.with(*own, &key, |bindings| match meaning {
            Meaning::Quotient(divisor) => key[0].checked_div(*divisor),
            Meaning::Share { counts, value } => match self.holds(counts, bindings)? {
                true if field.index() == 0 => self.value(value, bindings),
                counts => Some(counts.into()),
            },
            Meaning::Aggregate(Aggregate { operator, .. }) => {
                let items = self.items(lookup.class, &key, bindings)?;
                let mut values = items.iter().map(|it| it.value);
                match operator {
                    Operator::Count | Operator::Sum => values.try_fold(0, Int::checked_add),
                    Operator::Min => values.min().or(Some(0)),
                    Operator::Max => values.max().or(Some(0)),
                }
            }
        })
    }

    /// The shares of an aggregate that count, each once.
    pub fn items<'b>(
        &self,
        class: ClassId,
        key: &Key,
        bindings: &mut Bindings<'b>,
    ) -> Option<Vec<Item<'b>>> {
        let (signature, mut found) = (bindings.signature, Vec::new());
        if let Some(Definition { own, meaning: Meaning::Aggregate(it), .. }) =
            signature[class].definition.as_deref()
        {
            bindings
                .with(*own, key, |bindings| self.gather(&it.items, &[], bindings, &mut found))?;
        }
        Some(found.into_iter().unique_by(|it| it.key.clone()).collect())
    }

    fn gather<'f>(
        &self,
        items: &'f Formula,
        path: &[(&'f Quantified, usize)],
        bindings: &mut Bindings,
        found: &mut Vec<Item<'f>>,
    ) -> Option<()> {
        match items {
            Formula::Or(parts) => {
                parts.iter().try_for_each(|it| self.gather(it, path, bindings, found))
            }
            Formula::Exists(it) => {
                self.objects(it.class).iter().enumerate().try_for_each(|(place, key)| {
                    let path = [path, &[(&**it, place)]].concat();
                    bindings
                        .with(it.var, key, |bindings| self.gather(&it.body, &path, bindings, found))
                })
            }
            Formula::Flag(share, ..) if self.holds(items, bindings)? => {
                let (key, value) =
                    (self.key(share, bindings)?, self.field(share, FieldId::new(0), bindings)?);
                found.push(Item { key, value, share, path: path.to_vec() });
                Some(())
            }
            _ => Some(()),
        }
    }

    fn value(&self, term: &Term, bindings: &mut Bindings) -> Option<Int> {
        let mut fold = |parts: &[Term], start, step: fn(Int, Int) -> Option<Int>| {
            parts.iter().try_fold(start, |sum, part| step(sum, self.value(part, bindings)?))
        };
        match term {
            Term::Constant(value) => Some(*value),
            Term::Key(var, place) => {
                let (_, key) = bindings.objects.iter().rfind(|(bound, _)| bound == var)?;
                Some(key[*place as usize])
            }
            Term::Field(lookup, field) => self.field(lookup, *field, bindings),
            Term::Sum(parts) => fold(parts, 0, Int::checked_add),
            Term::Product(parts) => fold(parts, 1, Int::checked_mul),
        }
    }
}
