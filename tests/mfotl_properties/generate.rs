//! Random policies in which every variable is guarded.

use std::rc::Rc;

use fastrand::Rng;

use crate::ast::{Binary::*, Unary::*, *};

#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Name>,
    definitions: Vec<Rc<Definition>>,
}

/// The flag adds aggregations, division and `ts`.
struct Generator(Rng, bool);

fn join(left: Formula, operator: Binary, right: Formula) -> Formula {
    Formula::Binary(left.into(), operator, None, right.into())
}

/// Requirements, and a property.
pub fn question(seed: u64, computes: bool) -> (Vec<Policy>, Policy) {
    let mut it = Generator(Rng::with_seed(seed), computes);
    let requirements = Vec::from_iter((0..it.0.usize(0..=3)).map(|_| it.policy()));
    let mut property = it.policy();
    // An unrelated property seldom follows, and seldom needs more than one event to break.
    if let (Some(first), Some(last)) = (requirements.first(), requirements.last()) {
        let closed = |it: &Policy| match it.free.clone() {
            none if none.is_empty() => it.formula.clone(),
            free => Formula::Forall(free, it.formula.clone().into()),
        };
        match it.0.u8(..6) {
            0 => property.formula = join(property.formula, Or, closed(first)),
            1 => {
                let both = join(closed(first), And, closed(last)).into();
                let formula = Formula::Unary(it.pick(&[Always, PastAlways]), it.interval(), both);
                property = Policy { free: Vec::new(), formula };
            }
            2 | 3 => property.formula = join(property.formula, Or, it.policy_without_variables()),
            _ => {}
        }
    }
    (requirements, property)
}

impl Generator {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.0.usize(..options.len())].clone()
    }

    fn policy(&mut self) -> Policy {
        if self.0.u8(..3) == 0 {
            return Policy { free: Vec::new(), formula: self.policy_without_variables() };
        }
        let depth = self.0.u8(1..=3);
        let (free, formula) = self.guarded(&Scope::default(), Implies, depth);
        Policy { free, formula }
    }

    fn policy_without_variables(&mut self) -> Formula {
        let scope = &Scope::default();
        if self.0.u8(..4) == 0 {
            return self.formula(scope, 3);
        }
        join(self.event(scope), Implies, self.formula(scope, 2))
    }

    /// New variables, which may hide old ones, and a formula that starts with their guards.
    fn guarded(&mut self, outer: &Scope, link: Binary, depth: u8) -> (Vec<Name>, Formula) {
        let names =
            self.pick::<&[Name]>(&[&["x"], &["x"], &["y"], &["m"], &["x", "y"], &["n", "x"]]);
        let mut scope = outer.clone();
        scope.variables.retain(|it| !names.contains(it));
        let guards = Vec::from_iter(names.iter().map(|&name| {
            let guard = self.guard(name, &scope, depth.min(2));
            scope.variables.push(name);
            guard
        }));
        let guard = guards.into_iter().reduce(|all, next| join(all, And, next)).unwrap();
        (names.to_vec(), join(guard, link, self.formula(&scope, depth)))
    }

    /// A formula that is true for only finitely many values of the variable.
    fn guard(&mut self, name: Name, scope: &Scope, depth: u8) -> Formula {
        let own = Term::Variable(name);
        match self.0.u8(if depth == 0 { 4..16 } else { 0..16 }) {
            0 => join(self.guard(name, scope, depth - 1), Or, self.guard(name, scope, depth - 1)),
            1 | 2 => {
                let operator = self.pick(&[Previous, Next, Once, Eventually]);
                Formula::Unary(operator, self.interval(), self.guard(name, scope, depth - 1).into())
            }
            3 => Formula::Binary(
                self.formula(scope, 0).into(),
                self.pick(&[Since, Until]),
                self.interval(),
                self.guard(name, scope, depth - 1).into(),
            ),
            4 if is_text(name) => Formula::Compare(self.simple(scope, true), "=", own),
            4 => {
                let one = Term::Constant(Value::Number(1)).into();
                Formula::Compare(
                    own,
                    "=",
                    Term::Arithmetic(self.simple(scope, false).into(), '+', one),
                )
            }
            _ if is_text(name) => Formula::Event("r", vec![own, self.argument(scope, false)]),
            5..9 if !scope.definitions.is_empty() => {
                Formula::Call(self.pick(&scope.definitions), own)
            }
            5..8 => Formula::Event("r", vec![self.argument(scope, true), own]),
            _ => Formula::Event("p", vec![own]),
        }
    }

    fn formula(&mut self, scope: &Scope, depth: u8) -> Formula {
        let Some(depth) = depth.checked_sub(1) else { return self.atom(scope) };
        match self.0.u8(..20) {
            0 => self.atom(scope),
            1..4 => Formula::Not(self.formula(scope, depth).into()),
            4..10 => {
                let operator = self.pick(&[Previous, Next, Once, Eventually, PastAlways, Always]);
                Formula::Unary(operator, self.interval(), self.formula(scope, depth).into())
            }
            10..17 => {
                let operator = self.pick(&[And, And, Or, Implies, Equiv, Since, Until]);
                let interval = self.interval().filter(|_| matches!(operator, Since | Until));
                let [left, right] = [(); 2].map(|()| self.formula(scope, depth).into());
                Formula::Binary(left, operator, interval, right)
            }
            17 => {
                let (names, body) = self.guarded(scope, And, depth);
                Formula::Exists(names, body.into())
            }
            18 => {
                let (names, body) = self.guarded(scope, Implies, depth);
                Formula::Forall(names, body.into())
            }
            _ => self.definition(scope, depth),
        }
    }

    fn definition(&mut self, outer: &Scope, depth: u8) -> Formula {
        let (name, parameter) = (self.pick(&["f", "g"]), self.pick(&["x", "y"]));
        let mut inside = Scope { variables: Vec::new(), ..outer.clone() };
        let guard = self.guard(parameter, &inside, 1);
        inside.variables.push(parameter);
        let body = join(guard, And, self.formula(&inside, depth));
        let definition = Rc::new(Definition { name, parameter, body });
        let mut scope = outer.clone();
        scope.definitions.retain(|it| it.name != name);
        scope.definitions.push(definition.clone());
        Formula::Let(definition, self.formula(&scope, depth).into())
    }

    fn limit(&mut self, scope: &Scope) -> Formula {
        let group = ["m", "x"].into_iter().find(|it| scope.variables.contains(it) && self.0.bool());
        let own = |name| Term::Variable(name);
        let (items, event) = match (group, self.0.u8(..3)) {
            (Some("m"), _) => (vec!["y"], Formula::Event("r", vec![own("m"), own("y")])),
            (_, 0) => (vec!["n", "y"], Formula::Event("r", vec![own("n"), own("y")])),
            (_, 1) => (vec!["y"], self.guard("y", &Scope::default(), 1)),
            _ => (vec!["y"], Formula::Event("p", vec![own("y")])),
        };
        let mut body =
            Formula::Unary(self.pick(&[Once, Once, Eventually]), self.interval(), event.into());
        if group == Some("x") {
            body = join(body, And, Formula::Compare(own("x"), self.pick(&["<=", ">"]), own("y")));
        }
        let operator = self.pick(&["CNT", "CNT", "SUM", "SUM", "MIN", "MAX"]);
        let order = self.pick(&["=", "<", "<=", "<=", ">", ">="]);
        Formula::Limit(
            Aggregation { operator, group, items, body }.into(),
            order,
            self.simple(scope, false),
        )
    }

    fn atom(&mut self, scope: &Scope) -> Formula {
        match self.1.then(|| self.0.u8(..12)) {
            Some(0..5) => return self.limit(scope),
            Some(5) => {
                return Formula::Ago(
                    self.event(scope).into(),
                    self.pick(&["=", "<", ">"]),
                    self.0.i64(0..=2),
                );
            }
            Some(6) => {
                let divisor = Term::Constant(Value::Number(self.pick(&[2, 3, -2])));
                let left = Term::Arithmetic(
                    self.number(scope, 1).into(),
                    self.pick(&['/', '%']),
                    divisor.into(),
                );
                return Formula::Compare(left, self.pick(&["=", "<"]), self.simple(scope, false));
            }
            _ => {}
        }
        match self.0.u8(..16) {
            0 => Formula::Constant(self.0.bool()),
            1..4 if !scope.variables.is_empty() => {
                let order = self.pick(&["=", "<", "<=", ">", ">="]);
                Formula::Compare(self.number(scope, 2), order, self.number(scope, 1))
            }
            4 if scope.variables.iter().any(|it| is_text(it)) => {
                Formula::Compare(self.simple(scope, true), "=", self.simple(scope, true))
            }
            5..14 if !scope.definitions.is_empty() => {
                Formula::Call(self.pick(&scope.definitions), self.argument(scope, false))
            }
            _ => self.event(scope),
        }
    }

    fn event(&mut self, scope: &Scope) -> Formula {
        match self.pick(&["a", "a", "b", "p", "p", "r"]) {
            "p" => Formula::Event("p", vec![self.argument(scope, false)]),
            "r" => {
                Formula::Event("r", vec![self.argument(scope, true), self.argument(scope, false)])
            }
            name => Formula::Event(name, Vec::new()),
        }
    }

    fn argument(&mut self, scope: &Scope, wants_text: bool) -> Term {
        match self.0.u8(..8) {
            0 | 1 => Term::Wildcard,
            2 if !wants_text => self.number(scope, 1),
            _ => self.simple(scope, wants_text),
        }
    }

    fn simple(&mut self, scope: &Scope, wants_text: bool) -> Term {
        let fitting = Vec::from_iter(scope.variables.iter().filter(|it| is_text(it) == wants_text));
        if !fitting.is_empty() && self.0.u8(..4) > 0 {
            Term::Variable(self.pick::<&Name>(&fitting))
        } else if wants_text {
            Term::Constant(Value::Text(self.pick(&["u", "s1"]).into()))
        } else {
            Term::Constant(Value::Number(self.0.i64(0..=2)))
        }
    }

    fn number(&mut self, scope: &Scope, depth: u8) -> Term {
        if depth == 0 || self.0.bool() {
            return self.simple(scope, false);
        }
        let [left, right] = [(); 2].map(|()| Box::new(self.number(scope, depth - 1)));
        let two = Term::Constant(Value::Number(2)).into();
        match self.0.u8(..7) {
            0 => Term::Negated(left),
            1 => Term::Arithmetic(left, '*', two),
            2 => Term::Arithmetic(two, '*', right),
            _ => Term::Arithmetic(left, self.pick(&['+', '-']), right),
        }
    }

    fn interval(&mut self) -> Option<Interval> {
        let from = self.pick(&[0, 0, 0, 1, 2]);
        let to = self.pick(&[Some(from), Some(from + 1), Some(from + 2), Some(3), Some(60), None]);
        let [below, above] = [(); 2].map(|()| self.0.u8(..4) == 0);
        (self.0.u8(..4) > 0).then(|| Interval { from: (from, below), to: to.map(|to| (to, above)) })
    }
}
