//! A finite set of objects, and the truth of a formula in it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ClassId, FieldId, Formula, Int, Lookup, Order, Quantified, Term, Var};
use crate::base::budget::{Budget, Stop};

/// The values of an object's keys.
pub(crate) type Key = SmallVec<[Int; 1]>;

/// The budget is looked at once in so many quantifiers.
const QUANTIFIERS_PER_LOOK: u32 = 1 << 10;

/// What an evaluation carries along.
pub(crate) struct Bindings<'b> {
    /// The objects that variables stand for, innermost last.
    pub objects: Vec<(Var, Key)>,
    budget: &'b Budget<'b>,
    quantifiers: u32,
}

impl<'b> Bindings<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Bindings { objects: Vec::new(), budget, quantifiers: 0 }
    }

    /// Why an evaluation gave no result.
    pub fn stop(&self) -> Stop {
        self.budget.check().err().unwrap_or(Stop::Solver)
    }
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
            Formula::Present(lookup, _) => {
                self.row(lookup, bindings)?.is_some_and(|row| row.present)
            }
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
        bindings.objects.push((quantified.var, key.clone()));
        let truth = self.holds(&quantified.body, bindings);
        bindings.objects.pop();
        truth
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
        bindings.quantifiers = bindings.quantifiers.wrapping_add(1);
        if bindings.quantifiers.is_multiple_of(QUANTIFIERS_PER_LOOK) {
            bindings.budget.check().ok()?;
        }
        for key in self.objects(quantified.class) {
            if self.holds_for(quantified, key, bindings)? == wanted {
                return Some(true);
            }
        }
        Some(false)
    }

    fn row(&self, lookup: &Lookup, bindings: &Bindings) -> Option<Option<&Row>> {
        let key =
            lookup.key.iter().map(|term| self.value(term, bindings)).collect::<Option<Key>>()?;
        Some(self.rows.get(&(lookup.class, key)))
    }

    fn field(&self, lookup: &Lookup, field: FieldId, bindings: &Bindings) -> Option<Int> {
        let fields = self.row(lookup, bindings)?.map_or(&[][..], |row| &row.fields);
        Some(fields.iter().find(|(id, _)| *id == field).map_or(0, |&(_, value)| value))
    }

    fn value(&self, term: &Term, bindings: &Bindings) -> Option<Int> {
        let fold = |parts: &[Term], start, step: fn(Int, Int) -> Option<Int>| {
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
