//! The one file that calls Z3.

use std::cell::RefCell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustc_hash::FxHashMap;
use z3::ast::{Bool, Int};
use z3::{Config, Context, Params, SatResult};

use super::linear::Linear;
use super::problem::{Answer, Atom, Literal, Model, Problem, Solver};
use crate::base::budget::{Budget, Stop};

/// How often a running Z3 is checked against the budget.
const WATCH_INTERVAL: Duration = Duration::from_millis(10);

/// The limits of a problem on a shared context. The last is for one call, in Z3's own units of work.
const STOCK_OF_UNKNOWNS: u32 = 256;
const STOCK_OF_ATOMS: usize = 1024;
const MOST_SHARED_WORK: u32 = 500_000;

/// Does some work on a context of its own, so that no answer depends on an earlier query, and so
/// that a context that was interrupted (which can lose assertions) is never used again.
pub(super) fn with_z3<T: Send + Sync>(
    budget: &Budget,
    work: impl FnOnce(&mut Z3) -> Result<T, Stop> + Send + Sync,
) -> Result<T, Stop> {
    z3::with_z3_config(&Config::new(), || {
        let context = Context::thread_local();
        let handle = context.handle();
        let (finished, watch) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while watch.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if budget.check().is_err() {
                        handle.interrupt();
                    }
                }
            });
            let _finished = finished;
            work(&mut Z3::new(budget, None, new_solver(true, false)))
        })
    })
}

/// Does some work on this thread's context, which saves making one. Nothing interrupts it, so a
/// problem that is large, nonlinear or hard is handed over.
pub(super) fn with_shared_z3<T>(
    budget: &Budget,
    work: impl FnOnce(&mut Z3) -> Result<T, Stop>,
) -> Result<T, Stop> {
    STOCK.with(|stock| {
        let kept = BATCH.with_borrow_mut(|it| it.as_mut().and_then(Vec::pop));
        let mut z3 = Z3::new(budget, Some(stock), kept.unwrap_or_else(|| new_solver(true, true)));
        z3.solver.push();
        let outcome = work(&mut z3)?;
        z3.solver.pop(1);
        BATCH.with_borrow_mut(|it| it.as_mut().map(|it| it.push(z3.solver)));
        Ok(outcome)
    })
}

thread_local! {
    static STOCK: Stock = Stock::new();
    /// Within a batch, the solver that is not in use.
    static BATCH: RefCell<Option<Vec<z3::Solver>>> = const { RefCell::new(None) };
}

/// Lets the queries of some work use one solver in turn, since making one costs more than most queries.
/// A model may depend on the earlier queries of its batch, so `work` must not hand work to other threads.
pub(crate) fn in_batch<T>(work: impl FnOnce() -> T) -> T {
    let outer = BATCH.replace(Some(Vec::new()));
    let outcome = work();
    BATCH.set(outer);
    outcome
}

/// The constants of a shared context. Z3 orders terms by when they were made, so these are made first
/// and clauses hold nothing else. Otherwise a model would depend on the thread's earlier queries.
struct Stock {
    unknowns: Vec<Int>,
    /// Each atom, and its negation.
    atoms: Vec<[Bool; 2]>,
}

impl Stock {
    fn new() -> Self {
        let atom = |number| both_signs(Bool::new_const(number));
        Stock {
            unknowns: (0..STOCK_OF_UNKNOWNS).map(Int::new_const).collect(),
            atoms: (STOCK_OF_UNKNOWNS..).take(STOCK_OF_ATOMS).map(atom).collect(),
        }
    }
}

fn both_signs(atom: Bool) -> [Bool; 2] {
    let negation = atom.not();
    [atom, negation]
}

pub(super) struct Z3<'b> {
    budget: &'b Budget<'b>,
    /// `None` on a context of its own.
    stock: Option<&'b Stock>,
    solver: z3::Solver,
    is_linear: bool,
    unknowns: Vec<Int>,
    atoms: Vec<[Bool; 2]>,
    clauses: usize,
}

fn new_solver(is_linear: bool, is_shared: bool) -> z3::Solver {
    let solver =
        is_linear.then(|| z3::Solver::new_for_logic("QF_LIA")).flatten().unwrap_or_default();
    let mut params = Params::new();
    // Z3 would otherwise swallow Ctrl-C during a check.
    params.set_bool("ctrl_c", false);
    if is_shared {
        params.set_u32("rlimit", MOST_SHARED_WORK);
    }
    solver.set_params(&params);
    solver
}

impl Solver for Z3<'_> {
    fn solve(&mut self, problem: &Problem, assumptions: &[Literal]) -> Result<Answer, Stop> {
        if let Some(core) = self.contradiction(problem, assumptions)? {
            return Ok(Answer::Unsatisfiable(core));
        }
        let model = self.lean_model(problem, assumptions);
        self.budget.check()?;
        model.map(Answer::Satisfiable)
    }
}

impl<'b> Z3<'b> {
    fn new(budget: &'b Budget<'b>, stock: Option<&'b Stock>, solver: z3::Solver) -> Self {
        let (unknowns, atoms) = (Vec::new(), Vec::new());
        Z3 { budget, stock, solver, is_linear: true, unknowns, atoms, clauses: 0 }
    }

    /// The assumptions that take part in a contradiction, if there is one.
    pub fn contradiction(
        &mut self,
        problem: &Problem,
        assumptions: &[Literal],
    ) -> Result<Option<Vec<Literal>>, Stop> {
        self.read(problem)?;
        let assumed: Vec<Bool> = assumptions.iter().map(|&literal| self.literal(literal)).collect();
        self.budget.effort.count_z3_call();
        let result = self.solver.check_assumptions(&assumed);
        // The watcher interrupts only once the budget is spent, so checking it afterwards rejects
        // every answer that an interrupt could have spoilt.
        self.budget.check()?;
        match result {
            SatResult::Sat => Ok(None),
            SatResult::Unknown if self.stock.is_some() => Err(Stop::HandOver),
            SatResult::Unknown => Err(Stop::Solver),
            SatResult::Unsat => {
                let literal_of: FxHashMap<&Bool, Literal> =
                    assumed.iter().zip(assumptions.iter().copied()).collect();
                let core = self.solver.get_unsat_core();
                self.budget.check()?;
                let core: Option<_> =
                    core.iter().map(|part| literal_of.get(part).copied()).collect();
                Ok(Some(core.unwrap_or_else(|| assumptions.to_vec())))
            }
        }
    }

    /// Takes in what the problem has gained.
    fn read(&mut self, problem: &Problem) -> Result<(), Stop> {
        if self.is_linear && problem.unknowns.iter().any(Option::is_some) {
            self.stock.is_none().then_some(()).ok_or(Stop::HandOver)?;
            (self.solver, self.is_linear, self.clauses) = (new_solver(false, false), false, 0);
        }
        for (place, factors) in problem.unknowns.iter().enumerate().skip(self.unknowns.len()) {
            let unknown = match (factors, self.stock) {
                (Some(factors), _) => Int::mul(&[self.sum(&factors.0)?, self.sum(&factors.1)?]),
                (None, Some(stock)) => stock.unknowns.get(place).ok_or(Stop::HandOver)?.clone(),
                (None, None) => Int::fresh_const("n"),
            };
            self.unknowns.push(unknown);
        }
        for (place, atom) in problem.atoms.iter().enumerate().skip(self.atoms.len()) {
            let meaning = match atom {
                Atom::Boolean => None,
                Atom::AtMostZero(sum) => Some(self.sum(sum)?.le(Int::from_i64(0))),
            };
            let atom = match self.stock {
                None => both_signs(meaning.unwrap_or_else(|| Bool::fresh_const("p"))),
                Some(stock) => {
                    let name = stock.atoms.get(place).ok_or(Stop::HandOver)?;
                    meaning.iter().for_each(|it| self.solver.assert(name[0].iff(it)));
                    name.clone()
                }
            };
            self.atoms.push(atom);
        }
        for clause in &problem.clauses[self.clauses..] {
            self.budget.check()?;
            let literals: Vec<Bool> = clause.iter().map(|&literal| self.literal(literal)).collect();
            self.solver.assert(if literals.is_empty() {
                Bool::from_bool(false)
            } else {
                Bool::or(&literals)
            });
        }
        self.clauses = problem.clauses.len();
        Ok(())
    }

    fn literal(&self, literal: Literal) -> Bool {
        self.atoms[literal.atom()][usize::from(!literal.is_positive())].clone()
    }

    fn sum(&self, sum: &Linear) -> Result<Int, Stop> {
        let number = |value: i128| match i64::try_from(value) {
            Ok(small) => Ok(Int::from_i64(small)),
            Err(_) => value.to_string().parse::<Int>().map_err(|_| Stop::Solver),
        };
        let mut parts = vec![number(sum.constant)?];
        for &(unknown, coefficient) in &sum.terms {
            parts.push(Int::mul(&[number(coefficient)?, self.unknowns[unknown.index()].clone()]));
        }
        Ok(Int::add(&parts))
    }

    /// Z3's model, less the true Booleans that no clause needs.
    fn lean_model(&self, problem: &Problem, assumptions: &[Literal]) -> Result<Model, Stop> {
        let model = self.solver.get_model().ok_or(Stop::Solver)?;
        let value = |unknown: &Int| model.eval(unknown, true)?.as_i64().map(i128::from);
        let unknowns =
            self.unknowns.iter().map(value).collect::<Option<_>>().ok_or(Stop::Solver)?;
        let mut lean = problem.model(unknowns, |_| false)?;
        for assumption in assumptions.iter().filter(|&&literal| problem.is_boolean(literal)) {
            lean.atoms[assumption.atom()] = assumption.is_positive();
        }
        let can_raise = |literal: &&Literal| {
            let truth = || model.eval(&self.atoms[literal.atom()][0], true)?.as_bool();
            literal.is_positive() && problem.is_boolean(**literal) && truth() == Some(true)
        };
        let mut settled = false;
        while !std::mem::replace(&mut settled, true) {
            for clause in &problem.clauses {
                if !clause.iter().any(|&literal| lean.holds(literal)) {
                    let needed = clause.iter().find(can_raise).ok_or(Stop::Solver)?;
                    lean.atoms[needed.atom()] = true;
                    settled = false;
                }
            }
        }
        Ok(lean)
    }
}
