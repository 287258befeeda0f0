//! Reduced, ordered binary decision diagrams, whose every step counts against a limit on work.

use std::ops::BitOr;

use rustc_hash::FxHashMap;

use super::work::Work;

/// A Boolean function. Two are equal just when they are the same function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bdd(u32);

impl Bdd {
    pub const FALSE: Bdd = Bdd(0);
    pub const TRUE: Bdd = Bdd(1);
}

/// A set of kinds of variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Vars(u16);

impl Vars {
    /// The trace has no state in this second.
    pub const SKIP: Vars = Vars(1);
    /// An event is in a situation's last state before any are added. It comes just before the
    /// variable of the event itself.
    pub const GIVEN: Vars = Vars(2);
    pub const ENVIRONMENT_EVENTS: Vars = Vars(4);
    pub const SYSTEM_EVENTS: Vars = Vars(8);
    pub const ENVIRONMENT_MEASURES: Vars = Vars(16);
    pub const SYSTEM_MEASURES: Vars = Vars(32);
    /// A rule is in the set that is sought.
    pub const SELECTORS: Vars = Vars(64);
    /// Something is left of an earlier second.
    pub const PENDING: Vars = Vars(128);
    /// They follow from the past and the rest of the letter. They count as the system's, which answers
    /// last.
    pub const SIGNALS: Vars = Vars(256);

    pub const EVENTS: Vars = Vars(4 | 8);
    pub const MEASURES: Vars = Vars(16 | 32);
    pub const ENVIRONMENT: Vars = Vars(4 | 16);
    pub const SYSTEM: Vars = Vars(8 | 32 | 256);

    fn has(self, kind: Vars) -> bool {
        self.0 & kind.0 != 0
    }
}

impl BitOr for Vars {
    type Output = Vars;

    fn bitor(self, other: Vars) -> Vars {
        Vars(self.0 | other.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Branch {
    var: u32,
    low: Bdd,
    high: Bdd,
}

/// An operation on one diagram.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rewrite {
    Exists(Vars),
    Fix(u32, bool),
    Clear(Vars),
    AsGiven,
}

#[derive(Clone)]
pub(crate) struct Bdds<'w> {
    work: &'w Work<'w>,
    /// The kind of each variable, in their order.
    kinds: Vec<Vars>,
    branches: Vec<Branch>,
    unique: FxHashMap<Branch, Bdd>,
    choices: FxHashMap<(Bdd, Bdd, Bdd), Bdd>,
    rewrites: FxHashMap<(Bdd, Rewrite), Bdd>,
}

impl<'w> Bdds<'w> {
    pub fn new(work: &'w Work<'w>) -> Self {
        let leaf = |it| Branch { var: u32::MAX, low: it, high: it };
        Bdds {
            work,
            kinds: Vec::new(),
            branches: vec![leaf(Bdd::FALSE), leaf(Bdd::TRUE)],
            unique: FxHashMap::default(),
            choices: FxHashMap::default(),
            rewrites: FxHashMap::default(),
        }
    }

    /// Adds variables at the end of the order, and gives the first.
    pub fn declare(&mut self, kind: Vars, count: usize) -> u32 {
        self.kinds.extend(std::iter::repeat_n(kind, count));
        (self.kinds.len() - count) as u32
    }

    pub fn literal(&mut self, var: u32, value: bool) -> Bdd {
        self.branch(var, Bdd((!value).into()), Bdd(value.into()))
    }

    fn branch(&mut self, var: u32, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        *self.unique.entry(Branch { var, low, high }).or_insert_with_key(|&branch| {
            self.branches.push(branch);
            Bdd(self.branches.len() as u32 - 1)
        })
    }

    fn top(&self, f: Bdd) -> Branch {
        self.branches[f.0 as usize]
    }

    /// If-then-else, from which the other connectives are made.
    pub fn choose(&mut self, test: Bdd, then: Bdd, otherwise: Bdd) -> Bdd {
        match (test, then, otherwise) {
            (Bdd::TRUE, ..) => return then,
            (Bdd::FALSE, ..) => return otherwise,
            (_, Bdd::TRUE, Bdd::FALSE) => return test,
            _ if then == otherwise => return then,
            _ => {}
        }
        let key = (test, then, otherwise);
        if let Some(&known) = self.choices.get(&key) {
            return known;
        }
        if self.work.spend(1).is_err() {
            return Bdd::FALSE;
        }
        let var = self.top(test).var.min(self.top(then).var).min(self.top(otherwise).var);
        let halves = |it: Bdd| match self.top(it) {
            top if top.var == var => (top.low, top.high),
            _ => (it, it),
        };
        let (test, then, otherwise) = (halves(test), halves(then), halves(otherwise));
        let low = self.choose(test.0, then.0, otherwise.0);
        let high = self.choose(test.1, then.1, otherwise.1);
        let result = self.branch(var, low, high);
        self.choices.insert(key, result);
        result
    }

    pub fn not(&mut self, f: Bdd) -> Bdd {
        self.choose(f, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Bdd {
        if f == g { f } else { self.choose(Bdd(f.0.min(g.0)), Bdd(f.0.max(g.0)), Bdd::FALSE) }
    }

    pub fn or(&mut self, f: Bdd, g: Bdd) -> Bdd {
        if f == g { f } else { self.choose(Bdd(f.0.min(g.0)), Bdd::TRUE, Bdd(f.0.max(g.0))) }
    }

    pub fn and_not(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.choose(g, Bdd::FALSE, f)
    }

    pub fn implies(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.choose(f, g, Bdd::TRUE)
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Bdd>) -> Bdd {
        parts.into_iter().fold(Bdd::TRUE, |all, part| self.and(all, part))
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Bdd>) -> Bdd {
        parts.into_iter().fold(Bdd::FALSE, |any, part| self.or(any, part))
    }

    pub fn exists(&mut self, vars: Vars, f: Bdd) -> Bdd {
        self.rewrite(f, Rewrite::Exists(vars))
    }

    /// The function with one variable set to a value.
    pub fn fix(&mut self, f: Bdd, var: u32, value: bool) -> Bdd {
        self.rewrite(f, Rewrite::Fix(var, value))
    }

    /// The function with these variables set to false.
    pub fn clear(&mut self, vars: Vars, f: Bdd) -> Bdd {
        self.rewrite(f, Rewrite::Clear(vars))
    }

    /// A function of events, and of no `GIVEN` variable, as one of the events that are given.
    pub fn of_given(&mut self, f: Bdd) -> Bdd {
        self.rewrite(f, Rewrite::AsGiven)
    }

    fn rewrite(&mut self, f: Bdd, how: Rewrite) -> Bdd {
        let Branch { var, low, high } = self.top(f);
        let Some(&kind) = self.kinds.get(var as usize) else { return f };
        match how {
            Rewrite::Fix(fixed, _) if fixed < var => return f,
            Rewrite::Fix(fixed, value) if fixed == var => return if value { high } else { low },
            Rewrite::Clear(vars) if vars.has(kind) => return self.rewrite(low, how),
            _ => {}
        }
        if let Some(&known) = self.rewrites.get(&(f, how)) {
            return known;
        }
        if self.work.spend(1).is_err() {
            return Bdd::FALSE;
        }
        let (low, high) = (self.rewrite(low, how), self.rewrite(high, how));
        let result = match how {
            Rewrite::Exists(vars) if vars.has(kind) => self.or(low, high),
            Rewrite::AsGiven if Vars::EVENTS.has(kind) => self.branch(var - 1, low, high),
            _ => self.branch(var, low, high),
        };
        self.rewrites.insert((f, how), result);
        result
    }

    pub fn holds(&self, mut f: Bdd, values: &[bool]) -> bool {
        while let Some(&value) = values.get(self.top(f).var as usize) {
            f = if value { self.top(f).high } else { self.top(f).low };
        }
        f == Bdd::TRUE
    }

    /// That these variables have the values that they have here.
    pub fn cube(&mut self, vars: Vars, values: &[bool]) -> Bdd {
        let mut cube = Bdd::TRUE;
        for (var, &value) in values.iter().enumerate().rev() {
            if vars.has(self.kinds[var]) {
                let (low, high) = if value { (Bdd::FALSE, cube) } else { (cube, Bdd::FALSE) };
                cube = self.branch(var as u32, low, high);
            }
        }
        cube
    }

    /// How many diagrams and results are stored.
    pub fn size(&self) -> usize {
        self.branches.len() + self.choices.len() + self.rewrites.len()
    }

    /// A solution with the fewest events, and then with the fewest other variables set.
    pub fn simplest(&self, f: Bdd) -> Option<Vec<bool>> {
        self.cheapest(f, vec![false; self.kinds.len()], &|kind, _| match kind {
            _ if (Vars::EVENTS | Vars::GIVEN).has(kind) => EVENT_COST,
            _ => u32::from(kind != Vars::SIGNALS),
        })
    }

    /// The solution that the system reaches from a letter with the fewest further events, and then with
    /// the least change to its measures.
    pub fn nearest(&self, f: Bdd, letter: &[bool]) -> Option<Vec<bool>> {
        self.cheapest(f, letter.to_vec(), &|kind, value| match kind {
            Vars::SYSTEM_EVENTS if !value => EVENT_COST,
            Vars::SYSTEM_MEASURES => 1,
            Vars::SIGNALS => 0,
            _ => u32::MAX,
        })
    }

    fn cheapest(&self, mut f: Bdd, mut values: Vec<bool>, price: Price) -> Option<Vec<bool>> {
        let mut costs = FxHashMap::from_iter([(Bdd::TRUE, 0), (Bdd::FALSE, u32::MAX)]);
        (self.cost(f, &values, price, &mut costs) < u32::MAX).then_some(())?;
        while let Some(value) = values.get_mut(self.top(f).var as usize) {
            let Branch { low, high, .. } = self.top(f);
            *value ^= costs[if *value { &high } else { &low }] != costs[&f];
            f = if *value { high } else { low };
        }
        Some(values)
    }

    fn cost(&self, f: Bdd, values: &[bool], price: Price, costs: &mut FxHashMap<Bdd, u32>) -> u32 {
        if let Some(&known) = costs.get(&f) {
            return known;
        }
        let Branch { var, low, high } = self.top(f);
        let value = values[var as usize];
        let (kept, changed) = if value { (high, low) } else { (low, high) };
        let mut cost = self.cost(kept, values, price, costs);
        let own = price(self.kinds[var as usize], value);
        if own < cost {
            cost = cost.min(self.cost(changed, values, price, costs).saturating_add(own));
        }
        costs.insert(f, cost);
        cost
    }
}

/// What it costs to change a variable of this kind that has this value.
type Price<'p> = &'p dyn Fn(Vars, bool) -> u32;

const EVENT_COST: u32 = 1000;
