//! Turns formulas into clauses: an over-approximation that grows by instantiation.
//!
//! An existential gets a fresh object. A universal is only noted, and is instantiated when the
//! search asks. Every step is recorded, so that a refutation can be written out as a proof.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::linear::{LARGEST, Linear, Unknown};
use super::problem::{Clause, Literal, Problem};
use super::theory::Axiom;
use crate::base::ids::index_type;
use crate::logic::fol::{
    ClassId, End, FieldId, Formula, Lookup, Order, Quantified, Signature, Sort, Term, Var,
};
use crate::logic::proof::Attribute;

index_type!(ObjectId);
index_type!(StepId);
index_type!(ScopeId);

pub(super) type GroundKey = SmallVec<[Linear; 1]>;

/// The other literals of the clause that a formula is in. It must hold only if they are all false.
pub(super) type SideLiterals = SmallVec<[Literal; 4]>;

/// How a fact follows from earlier ones. `docs/proofs.md` has the rules.
#[derive(Clone, Copy, Debug)]
pub(super) enum Derivation {
    Input(usize),
    Finite(ClassId, End),
    Latest(ObjectId),
    Define(ObjectId),
    /// Holds the share, and the new rest.
    Peel(StepId, ObjectId, Unknown),
    /// This and the next end with an object whose keys are a fresh item.
    Further(StepId, ObjectId),
    Compare(ObjectId, ObjectId, ObjectId),
    Split(StepId, usize),
    /// Names the parts of a disjunction that are not literals. The number says how many there are.
    Name(StepId, usize),
    /// Expands one of the names of a `Name` step, given by its position.
    Unfold(StepId, usize),
    Exists(StepId, ObjectId),
    /// The object of an `Exists` step is present.
    Present(StepId),
    Forall(StepId, ObjectId),
    /// If the keys are equal, then what is true (or how large a field is) carries over from the
    /// first object to the second.
    Agree(ObjectId, ObjectId, Attribute),
    Bound(ObjectId, FieldId, End),
}

#[derive(Clone, Debug)]
pub(super) enum Cell {
    /// `denied` says whether any clause relies on its being false.
    Boolean {
        literal: Literal,
        denied: bool,
    },
    Integer(Unknown),
}

/// The instantiation that first mentioned an object.
#[derive(Clone, Copy)]
pub(super) struct Parent<'f> {
    pub quantified: &'f Quantified,
    pub object: ObjectId,
}

pub(super) struct Object<'f> {
    pub class: ClassId,
    pub key: GroundKey,
    /// Only the attributes that some formula reads.
    pub cells: SmallVec<[(Attribute, Cell); 2]>,
    pub parent: Option<Parent<'f>>,
    /// How many instantiations lie between the goal and this object.
    pub generation: usize,
}

impl Object<'_> {
    /// Whether some clause needs the object to be present, and no clause needs it to be absent.
    pub fn is_only_called_for(&self) -> bool {
        let mut cells = self.cells.iter();
        cells.any(|it| matches!(it, (Attribute::Presence, Cell::Boolean { denied: false, .. })))
    }

    pub fn presence(&self) -> Option<Literal> {
        self.cells.iter().find_map(|cell| match cell {
            (Attribute::Presence, Cell::Boolean { literal, .. }) => Some(*literal),
            _ => None,
        })
    }
}

/// A universal formula that has been derived, and that the search may instantiate on objects.
#[derive(Clone)]
pub(super) struct Universal<'f> {
    pub quantified: &'f Quantified,
    pub side: SideLiterals,
    pub scope: Option<ScopeId>,
    pub step: StepId,
}

struct Scope {
    var: Var,
    object: ObjectId,
    outer: Option<ScopeId>,
}

pub(super) struct Grounding<'f> {
    pub signature: &'f Signature,
    pub problem: Problem,
    pub objects: Vec<Object<'f>>,
    pub universals: Vec<Universal<'f>>,
    pub steps: Vec<Derivation>,
    /// For each input that is in use, the assumption that switches it on.
    pub selectors: Vec<(usize, Literal)>,
    /// Set once a number has grown too large. The clauses mean nothing from then on.
    pub has_overflowed: bool,
    inputs: FxHashMap<usize, (Literal, StepId)>,
    object_ids: FxHashMap<(ClassId, GroundKey), ObjectId>,
    scopes: Vec<Scope>,
    /// The instantiation under way.
    parent: Option<Parent<'f>>,
}

impl<'f> Grounding<'f> {
    pub fn new(signature: &'f Signature) -> Self {
        Grounding {
            signature,
            problem: Problem::default(),
            objects: Vec::new(),
            universals: Vec::new(),
            steps: Vec::new(),
            selectors: Vec::new(),
            has_overflowed: false,
            inputs: FxHashMap::default(),
            object_ids: FxHashMap::default(),
            scopes: Vec::new(),
            parent: None,
        }
    }

    pub fn add_input(&mut self, input: usize, formula: &'f Formula) {
        let (selector, step) = self.input(input);
        self.assert(formula, &[!selector], None, step);
    }

    pub fn add_finiteness(&mut self, class: ClassId, end: End) {
        if let Some(axiom) = self.signature.finiteness(class, end) {
            let step = self.step(Derivation::Finite(class, end));
            self.assert(axiom, &[], None, step);
        }
    }

    /// Adds that a class has a last object up to a time, unless it has none by then.
    pub fn add_latest(&mut self, class: ClassId, time: Linear) {
        if let Some((var, axiom)) = self.signature.latest(class) {
            let mut key = GroundKey::from_elem(Linear::default(), self.signature[class].keys.len());
            key[0] = time;
            let limit = self.object(class, key);
            let (step, scope) =
                (self.step(Derivation::Latest(limit)), self.bind(*var, limit, None));
            self.assert(axiom, &[], scope, step);
        }
    }

    /// Each time up to which a universal holds of any object, as just before a window opens.
    pub fn openings(&mut self, universal: usize) -> Vec<Linear> {
        let Universal { quantified, scope, .. } = self.universals[universal];
        let Formula::Or(parts) = &quantified.body else { return Vec::new() };
        let mut openings = Vec::new();
        for part in parts {
            if let Formula::Compare(sides, order, _) = part
                && sides.0 == Term::Key(quantified.var, 0)
                && !sides.1.mentions(quantified.var)
            {
                let before = Linear::constant((*order == Order::Less).into());
                openings.push(self.term(&sides.1, scope).plus(-1, &before));
            }
        }
        openings
    }

    pub fn instantiate_axiom(&mut self, axiom: Axiom<'f>, object: ObjectId) {
        let (selector, mut step) = self.input(axiom.input);
        if let Some(part) = axiom.part {
            step = self.step(Derivation::Split(step, part));
        }
        let side = SideLiterals::from_slice(&[!selector]);
        self.instantiate(
            Universal { quantified: axiom.quantified, side, scope: None, step },
            object,
        );
    }

    pub fn instantiate(&mut self, universal: Universal<'f>, object: ObjectId) {
        let Universal { quantified, mut side, scope, step } = universal;
        side.push(self.boolean(object, Attribute::Presence, false));
        let scope = self.bind(quantified.var, object, scope);
        let step = self.step(Derivation::Forall(step, object));
        self.parent = Some(Parent { quantified, object });
        self.assert(&quantified.body, &side, scope, step);
        self.parent = None;
    }

    /// Says that an attribute carries over from one object to another whose keys are equal.
    pub fn agree(&mut self, from: ObjectId, to: ObjectId, attribute: Attribute) {
        let mut clause = Clause::new();
        match (self.cell(from, attribute).clone(), self.cell(to, attribute).clone()) {
            (Cell::Integer(from), Cell::Integer(to)) => {
                clause.push(self.problem.at_most(&Linear::of(from), &Linear::of(to)));
            }
            _ => clause
                .extend([self.boolean(from, attribute, false), self.boolean(to, attribute, true)]),
        }
        clause.extend(self.key_differences(from, to));
        self.step(Derivation::Agree(from, to, attribute));
        self.problem.add(clause);
    }

    /// A fresh literal that is true only if `other` is present and has the keys of `object`.
    pub fn equals_present(&mut self, object: ObjectId, other: ObjectId) -> Literal {
        let (equal, present) = (self.problem.boolean(), self.objects[other.index()].presence());
        let same_keys = self.key_differences(object, other).into_iter().map(|differs| !differs);
        for consequence in same_keys.chain(present) {
            self.problem.add([!equal, consequence]);
        }
        equal
    }

    /// Literals of which one is true just when the keys of two objects differ.
    pub fn key_differences(&mut self, a: ObjectId, b: ObjectId) -> Clause {
        let pairs = self.objects[a.index()].key.iter().zip(&self.objects[b.index()].key);
        pairs.flat_map(|(a, b)| [self.problem.less(a, b), self.problem.less(b, a)]).collect()
    }

    /// The variables in a scope with their objects, innermost first.
    pub fn bound_in(&self, scope: Option<ScopeId>) -> impl Iterator<Item = (Var, ObjectId)> {
        std::iter::successors(scope, |inner| self.scopes[inner.index()].outer)
            .map(|scope| (self.scopes[scope.index()].var, self.scopes[scope.index()].object))
    }

    fn input(&mut self, input: usize) -> (Literal, StepId) {
        if let Some(&known) = self.inputs.get(&input) {
            return known;
        }
        let new = (self.problem.boolean(), self.step(Derivation::Input(input)));
        self.selectors.push((input, new.0));
        self.inputs.insert(input, new);
        new
    }

    pub fn step(&mut self, derivation: Derivation) -> StepId {
        self.steps.push(derivation);
        StepId::new(self.steps.len() - 1)
    }

    pub fn bind(&mut self, var: Var, object: ObjectId, outer: Option<ScopeId>) -> Option<ScopeId> {
        self.scopes.push(Scope { var, object, outer });
        Some(ScopeId::new(self.scopes.len() - 1))
    }

    /// Grounds the fact that `step` derives: one of the side literals holds, or the formula does.
    pub fn assert(
        &mut self,
        formula: &'f Formula,
        side: &[Literal],
        scope: Option<ScopeId>,
        step: StepId,
    ) {
        match formula {
            Formula::And(parts) => {
                for (place, part) in parts.iter().enumerate() {
                    let step = self.step(Derivation::Split(step, place));
                    self.assert(part, side, scope, step);
                }
            }
            Formula::Or(parts) => self.assert_any(parts, side, scope, step),
            Formula::Forall(quantified) => {
                self.universals.push(Universal { quantified, side: side.into(), scope, step });
            }
            Formula::Exists(quantified) => {
                let keys = &self.signature[quantified.class].keys;
                let key = keys.iter().map(|_| Linear::of(self.problem.unknown())).collect();
                let object = self.object(quantified.class, key);
                let step = self.step(Derivation::Exists(step, object));
                self.step(Derivation::Present(step));
                let present = self.boolean(object, Attribute::Presence, true);
                self.problem.add(side.iter().copied().chain([present]));
                let scope = self.bind(quantified.var, object, scope);
                self.assert(&quantified.body, side, scope, step);
            }
            _ => self.assert_any(std::slice::from_ref(formula), side, scope, step),
        }
    }

    fn assert_any(
        &mut self,
        parts: &'f [Formula],
        side: &[Literal],
        scope: Option<ScopeId>,
        step: StepId,
    ) {
        let mut clause = Clause::from_slice(side);
        let mut named: SmallVec<[(Literal, &Formula); 4]> = SmallVec::new();
        for part in parts {
            let literal = self.literal(part, true, scope).unwrap_or_else(|| {
                named.push((self.problem.boolean(), part));
                named[named.len() - 1].0
            });
            clause.push(literal);
        }
        if !self.problem.add(clause) || named.is_empty() {
            return;
        }
        let naming = self.step(Derivation::Name(step, named.len()));
        for (place, (name, part)) in named.into_iter().enumerate() {
            let step = self.step(Derivation::Unfold(naming, place));
            self.assert(part, &[!name], scope, step);
        }
    }

    /// `None` for a formula that is not a literal.
    fn literal(
        &mut self,
        formula: &Formula,
        positive: bool,
        scope: Option<ScopeId>,
    ) -> Option<Literal> {
        Some(match formula {
            Formula::Constant(value) => Literal::TRUE.signed(*value == positive),
            Formula::Not(atom) => return self.literal(atom, !positive, scope),
            Formula::Present(lookup, _) => {
                let object = self.look_up(lookup, scope);
                self.boolean(object, Attribute::Presence, positive)
            }
            Formula::Flag(lookup, field, _) => {
                let object = self.look_up(lookup, scope);
                self.boolean(object, Attribute::Field(*field), positive)
            }
            Formula::Compare(sides, order, _) => {
                let (left, right) = (self.term(&sides.0, scope), self.term(&sides.1, scope));
                let literal = match order {
                    Order::Less => self.problem.less(&left, &right),
                    Order::AtMost => self.problem.at_most(&left, &right),
                    Order::Equal => unreachable!("normal form has no equations"),
                };
                literal.signed(positive)
            }
            _ => return None,
        })
    }

    fn term(&mut self, term: &Term, scope: Option<ScopeId>) -> Linear {
        match term {
            Term::Constant(value) => Linear::constant(*value),
            Term::Key(var, place) => {
                let bound = self.bound_in(scope).find(|(bound, _)| bound == var);
                let (_, object) = bound.expect("inputs have no free variables");
                self.objects[object.index()].key[*place as usize].clone()
            }
            Term::Field(lookup, field) => {
                let object = self.look_up(lookup, scope);
                match self.cell(object, Attribute::Field(*field)) {
                    Cell::Integer(unknown) => Linear::of(*unknown),
                    Cell::Boolean { .. } => unreachable!("inputs are well sorted"),
                }
            }
            Term::Sum(parts) => parts.iter().fold(Linear::default(), |sum, part| {
                let sum = sum.plus(1, &self.term(part, scope));
                self.has_overflowed |= sum.magnitude() > LARGEST;
                if self.has_overflowed { Linear::default() } else { sum }
            }),
            Term::Product(parts) => parts.iter().fold(Linear::constant(1), |product, part| {
                let factor = self.term(part, scope);
                self.has_overflowed |=
                    product.magnitude().saturating_mul(factor.magnitude()) > LARGEST;
                if self.has_overflowed {
                    Linear::default()
                } else {
                    self.problem.product(product, factor)
                }
            }),
        }
    }

    pub fn look_up(&mut self, lookup: &Lookup, scope: Option<ScopeId>) -> ObjectId {
        let key = lookup.key.iter().map(|term| self.term(term, scope)).collect();
        self.object(lookup.class, key)
    }

    pub fn object(&mut self, class: ClassId, key: GroundKey) -> ObjectId {
        *self.object_ids.entry((class, key)).or_insert_with_key(|(_, key)| {
            let parent = self.parent;
            let generation =
                parent.map_or(0, |parent| self.objects[parent.object.index()].generation + 1);
            self.objects.push(Object {
                class,
                key: key.clone(),
                cells: SmallVec::new(),
                parent,
                generation,
            });
            ObjectId::new(self.objects.len() - 1)
        })
    }

    /// An object that no formula can name, which only carries some terms to a variable.
    pub fn carrier(&mut self, class: ClassId, key: GroundKey) -> ObjectId {
        self.objects.push(Object {
            class,
            key,
            cells: SmallVec::new(),
            parent: None,
            generation: 0,
        });
        ObjectId::new(self.objects.len() - 1)
    }

    /// The literal that says that a Boolean attribute is true, or that it is false.
    pub fn boolean(&mut self, object: ObjectId, attribute: Attribute, positive: bool) -> Literal {
        match self.cell(object, attribute) {
            Cell::Boolean { literal, denied } => {
                *denied |= !positive;
                literal.signed(positive)
            }
            Cell::Integer(_) => unreachable!("inputs are well sorted"),
        }
    }

    pub fn cell(&mut self, object: ObjectId, attribute: Attribute) -> &mut Cell {
        let cells = &self.objects[object.index()].cells;
        let place = cells.iter().position(|(other, _)| *other == attribute).unwrap_or(cells.len());
        if place == cells.len() {
            let cell = self.new_cell(object, attribute);
            self.objects[object.index()].cells.push((attribute, cell));
        }
        &mut self.objects[object.index()].cells[place].1
    }

    fn new_cell(&mut self, object: ObjectId, attribute: Attribute) -> Cell {
        let fields = &self.signature[self.objects[object.index()].class].fields;
        let field = match attribute {
            Attribute::Field(field) if fields[field.index()].sort != Sort::Boolean => field,
            _ => return Cell::Boolean { literal: self.problem.boolean(), denied: false },
        };
        let unknown = self.problem.unknown();
        if let Sort::UpTo(most) = fields[field.index()].sort {
            let value = Linear::of(unknown);
            let bounds = [
                (End::First, self.problem.at_most(&Linear::constant(0), &value)),
                (End::Last, self.problem.at_most(&value, &Linear::constant(most))),
            ];
            for (end, bound) in bounds {
                self.step(Derivation::Bound(object, field, end));
                self.problem.add([bound]);
            }
        }
        Cell::Integer(unknown)
    }
}
