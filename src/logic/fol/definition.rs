//! Classes whose fields are computed: quotients, counts, sums, minima and maxima.
//!
//! Their objects are never present. The keys of one are the arguments of a function, and its field
//! `value` is the result. A formula reads that like any other field. `docs/fol.md` has the axioms.

use std::ops::Range;

use super::{
    Class, ClassId, Field, FieldId, Formula, Int, Lookup, Origin, Quantified, Signature, Sort,
    Term, Var,
};

const NONE: Origin = Origin::NONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Count,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    /// The one free variable of its formulas. It stands for the object that is defined.
    pub own: Var,
    pub meaning: Meaning,
    /// What holds of each object, in normal form. Of a count or a sum, that is far from all.
    pub axiom: Formula,
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    /// The key divided by this, rounded towards 0.
    Quotient(Int),
    /// What one *item* adds to an aggregate. The keys are the aggregate's, and then the item's.
    Share {
        counts: Formula,
        value: Term,
    },
    Aggregate(Aggregate),
}

/// An operator over the shares that count. Where none does, its value is 0.
#[derive(Clone, Debug)]
pub(crate) struct Aggregate {
    pub operator: Operator,
    pub shares: ClassId,
    /// Says that some share counts. It is made of `exists`, `or` and [`Lookup::counts`] alone, and
    /// names every share that counts, which makes them finitely many.
    pub items: Formula,
}

impl Lookup {
    /// The value of a computed object. That of a share is 0 unless it counts.
    pub fn value(self) -> Term {
        Term::Field(self, FieldId::new(0))
    }

    /// Whether a share counts.
    pub fn counts(self) -> Formula {
        Formula::Flag(self, FieldId::new(1), NONE)
    }
}

impl Operator {
    /// Whether it adds its shares up.
    pub fn is_total(self) -> bool {
        matches!(self, Operator::Count | Operator::Sum)
    }
}

fn keys(var: Var, places: Range<usize>) -> impl Iterator<Item = Term> + Clone {
    places.map(move |place| Term::Key(var, place as u32))
}

fn zero() -> Term {
    Term::Constant(0)
}

/// Says that some share that counts passes a test.
fn some_share(items: &Formula, test: &impl Fn(Term) -> Formula) -> Formula {
    match items {
        Formula::Flag(share, ..) => Formula::all([items.clone(), test(share.clone().value())]),
        Formula::Or(parts) => Formula::any(parts.iter().map(|it| some_share(it, test))),
        Formula::Exists(it) => {
            let (var, class, body) = (it.var, it.class, some_share(&it.body, test));
            Formula::Exists(Box::new(Quantified { var, class, body, origin: NONE }))
        }
        _ => Formula::FALSE,
    }
}

/// True of any number. It has the search try 0 first.
fn zero_if_it_can(number: Term) -> Formula {
    let (below, above) = (number.clone().less(zero(), NONE), zero().less(number.clone(), NONE));
    Formula::any([number.equal(zero(), NONE), above, below])
}

impl Signature {
    /// Adds a class with so many keys. Its name is made to differ from all others.
    pub fn define(
        &mut self,
        mut name: String,
        arity: usize,
        own: Var,
        meaning: Meaning,
    ) -> ClassId {
        while self.classes.iter().any(|it| it.name == name) {
            name.push('_');
        }
        let object =
            Lookup { class: ClassId::new(self.classes.len()), key: keys(own, 0..arity).collect() };
        let axiom = axiom(object, &meaning).normal();
        let field = |name: &str, sort| Field { name: name.to_owned(), sort };
        let fields = vec![field("value", Sort::Integer), field("counts", Sort::Boolean)];
        let mut class = Class::new(name, &vec![""; arity], fields);
        class.definition = Some(Box::new(Definition { own, meaning, axiom }));
        self.add(class)
    }

    /// `None` unless the class is a count or a sum.
    pub fn total(&self, class: ClassId) -> Option<Total> {
        let Meaning::Aggregate(Aggregate { operator, shares, .. }) =
            self[class].definition.as_ref()?.meaning
        else {
            return None;
        };
        let arity = self[class].keys.len();
        let width = self[shares].keys.len() - arity;
        operator.is_total().then_some(Total {
            class,
            shares,
            arity,
            width,
            is_count: operator == Operator::Count,
        })
    }
}

fn axiom(object: Lookup, meaning: &Meaning) -> Formula {
    let own = || object.clone().value();
    match meaning {
        &Meaning::Quotient(divisor) => {
            let dividend = || object.key[0].clone();
            let remainder = || dividend() + Term::Product(vec![Term::Constant(-divisor), own()]);
            let lies = |from, to| {
                [
                    Term::Constant(from).at_most(remainder(), NONE),
                    remainder().at_most(Term::Constant(to), NONE),
                ]
            };
            let (is_negative, most) = (dividend().less(zero(), NONE), divisor.abs() - 1);
            Formula::any([
                Formula::all([!is_negative.clone()].into_iter().chain(lies(0, most))),
                Formula::all([is_negative].into_iter().chain(lies(-most, 0))),
            ])
        }
        Meaning::Share { counts, value } => Formula::any([
            Formula::all([!object.clone().counts(), own().equal(zero(), NONE), !counts.clone()]),
            Formula::all([
                object.clone().counts(),
                own().equal(value.clone(), NONE),
                counts.clone(),
            ]),
        ]),
        Meaning::Aggregate(Aggregate { operator: Operator::Count, .. }) => {
            zero().at_most(own(), NONE)
        }
        Meaning::Aggregate(Aggregate { operator: Operator::Sum, .. }) => zero_if_it_can(own()),
        Meaning::Aggregate(Aggregate { operator, items, .. }) => {
            let is_beyond = |value: Term| match operator {
                Operator::Min => value.less(own(), NONE),
                _ => own().less(value, NONE),
            };
            let of_nothing = Formula::all([own().equal(zero(), NONE), !items.clone()]);
            let is_reached = some_share(items, &|value| value.equal(own(), NONE));
            Formula::all([Formula::any([of_nothing, is_reached]), !some_share(items, &is_beyond)])
        }
    }
}

/// A count or a sum. A proof takes it apart item by item, and calls what is left the *rest*.
///
/// Its lemmas are in normal form, and hold of every finite structure. They read their arguments as the
/// keys of the one variable [`Total::arguments`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Total {
    pub class: ClassId,
    pub shares: ClassId,
    /// How many keys the total has, and how many an item.
    pub arity: usize,
    pub width: usize,
    is_count: bool,
}

impl Total {
    pub fn arguments() -> Var {
        Var::new(0)
    }

    /// The arguments are the total's keys, a rest, `earlier` items and one more, and a new rest. The
    /// two rests differ by the share of the last item, unless that is one of the earlier ones.
    pub fn peel(self, earlier: usize) -> Formula {
        let (share, is_new) = self.last_item(earlier);
        let [old, new] =
            [self.arity, self.item(earlier).end].map(|it| Term::Key(Self::arguments(), it as u32));
        let adds = Formula::all([share.clone().counts(), is_new]);
        // A constant keeps the arithmetic of a count within differences.
        let (value, range) = match self.is_count {
            true => (Term::Constant(1), zero().at_most(new.clone(), NONE)),
            false => (share.value(), zero_if_it_can(new.clone())),
        };
        let link = Formula::any([
            Formula::all([!adds.clone(), old.clone().equal(new.clone(), NONE)]),
            Formula::all([adds, old.equal(new + value, NONE)]),
        ]);
        Formula::all([range, link]).normal()
    }

    /// The arguments are as for [`Self::peel`], with no new rest, and the last item fresh. A rest other
    /// than 0 is due to some further item whose share has the same sign.
    pub fn further_item(self, earlier: usize) -> Formula {
        let (share, is_new) = self.last_item(earlier);
        let both = [Term::Key(Self::arguments(), self.arity as u32), share.clone().value()];
        let have_one_sign = Formula::any([
            Formula::all(both.clone().map(|it| zero().less(it, NONE))),
            Formula::all(both.clone().map(|it| it.less(zero(), NONE))),
        ]);
        let [rest, _] = both;
        Formula::any([
            rest.equal(zero(), NONE),
            Formula::all([share.counts(), is_new, have_one_sign]),
        ])
        .normal()
    }

    /// The arguments are the keys of both totals and a fresh item. One total is larger than another
    /// only if some item has a larger share in it. `None` if their items differ in width.
    pub fn compare(self, other: Total) -> Option<Formula> {
        let (var, end) = (Self::arguments(), self.arity + other.arity);
        let values = |total: Total, places: Range<usize>| {
            let share = keys(var, places.clone()).chain(keys(var, end..end + self.width));
            let whole = Lookup { class: total.class, key: keys(var, places).collect() };
            (whole.value(), Lookup { class: total.shares, key: share.collect() }.value())
        };
        let (own, others) = (values(self, 0..self.arity), values(other, self.arity..end));
        (self.width == other.width)
            .then(|| Formula::any([own.0.at_most(others.0, NONE), others.1.less(own.1, NONE)]))
    }

    fn item(self, number: usize) -> Range<usize> {
        let start = self.arity + 1 + number * self.width;
        start..start + self.width
    }

    /// The share of the last item, and that it differs from the earlier ones.
    fn last_item(self, earlier: usize) -> (Lookup, Formula) {
        let item = |number| keys(Self::arguments(), self.item(number));
        let differs =
            |other| !Formula::all(item(other).zip(item(earlier)).map(|(a, b)| a.equal(b, NONE)));
        let key = keys(Self::arguments(), 0..self.arity).chain(item(earlier)).collect();
        (Lookup { class: self.shares, key }, Formula::all((0..earlier).map(differs)))
    }
}
