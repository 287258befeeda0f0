//! Fourier-Motzkin elimination on demand, and the elimination of equations, over the integers.
//!
//! The unknowns get values one after another. Where two inequalities leave one of them no value,
//! they are added up so that it cancels, and the new inequality corrects an earlier value. So only
//! the sums that matter are formed ("Conflict resolution", Korovin and others, 2009).

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::derivation::{Fact, FactId};
use super::linear::{LARGEST, Linear, Unknown};
use crate::logic::fol::Int;

/// How the work on a system ends. It is passed up as an error, since nothing is left to do then.
pub(super) enum End {
    Solved(Vec<Int>),
    /// This fact says that a positive number is at most 0.
    Refuted(FactId),
    /// There was too much work, or a number grew too large.
    GaveUp,
}

/// The inequality `sum <= 0`. It is tightened, and has at least one term.
#[derive(Clone)]
pub(super) struct Row {
    pub sum: Linear,
    pub fact: FactId,
    /// Whether it came from eliminating an unknown, and can therefore be found again.
    is_learnt: bool,
}

/// Records where each row comes from, and counts the work.
pub(super) struct Ledger {
    pub facts: Vec<Fact>,
    /// Roughly, how many more terms may be read.
    pub work_left: usize,
}

impl Ledger {
    pub fn spend(&mut self, work: usize) -> Result<(), End> {
        self.work_left = self.work_left.checked_sub(work).ok_or(End::GaveUp)?;
        Ok(())
    }

    pub fn row(&mut self, sum: Linear, fact: Fact) -> Row {
        self.facts.push(fact);
        Row { sum, fact: FactId::new(self.facts.len() - 1), is_learnt: false }
    }

    /// Adds up positive multiples of two rows. `None` if the result always holds.
    pub fn add(&mut self, parts: [(Int, &Row); 2]) -> Result<Option<Row>, End> {
        let mut sum = self.total(&parts.map(|(factor, row)| (factor, &row.sum)))?;
        sum.tighten();
        let row = self.row(sum, Fact::Sum(parts.map(|(factor, row)| (factor, row.fact)).into()));
        match row.sum.as_constant() {
            Some(1..) => Err(End::Refuted(row.fact)),
            Some(_) => Ok(None),
            None => Ok(Some(row)),
        }
    }

    /// A row that is only assumed, and the divisor by which it was tightened.
    pub fn case(&mut self, parts: &[(Int, &Row)], constant: Int) -> Result<(Row, Int), End> {
        let mut sum = self.total(&parts.iter().map(|(it, row)| (*it, &row.sum)).collect_vec())?;
        sum.constant += constant;
        let divisor = sum.tighten();
        let parts = parts.iter().map(|(factor, row)| (*factor, row.fact)).collect();
        Ok((self.row(sum, Fact::Case(parts, constant)), divisor))
    }

    fn total(&mut self, parts: &[(Int, &Linear)]) -> Result<Linear, End> {
        parts.iter().try_fold(Linear::default(), |total, &(factor, sum)| {
            self.spend(8 + sum.terms.len())?;
            let fits = factor.abs().saturating_mul(sum.magnitude()) <= LARGEST;
            if fits { Ok(total.plus(factor, sum)) } else { Err(End::GaveUp) }
        })
    }
}

/// A lower and an upper bound on one unknown that have a fraction between them, but no integer.
/// Each comes with the size of the unknown's coefficient in it, and the smaller comes first.
pub(super) type Gap = [(Int, Row); 2];

#[derive(Clone)]
pub(super) struct System {
    pub rows: Vec<Row>,
    /// Each unknown stays as near to its value here as the rows allow.
    wanted: Vec<Int>,
    /// The order in which the unknowns of the rows get values.
    order: Vec<Unknown>,
    /// Each unknown that has been replaced, with the sum that took its place.
    replaced: Vec<(Unknown, Linear)>,
}

impl System {
    pub fn new(rows: Vec<Row>, wanted: Vec<Int>) -> System {
        let mut system = System { rows, wanted, order: Vec::new(), replaced: Vec::new() };
        system.choose_order();
        system
    }

    /// An unknown with coefficients of 1 leaves no gap, so it comes late and is eliminated early.
    fn choose_order(&mut self) {
        let terms = self.rows.iter().flat_map(|row| &row.sum.terms);
        let terms = terms.sorted_by_key(|term| (Reverse(term.1.abs()), term.0));
        self.order = terms.map(|term| term.0).unique().collect();
    }

    /// Gives values to the unknowns until it finds a solution, a contradiction or a gap.
    pub fn assign(&mut self, ledger: &mut Ledger) -> Result<Gap, End> {
        ledger.spend(self.wanted.len() + self.rows.len())?;
        let mut levels = vec![0; self.wanted.len()];
        self.order.iter().enumerate().for_each(|(level, unknown)| levels[unknown.index()] = level);
        let level_of = |row: &Row| row.sum.terms.iter().fold(0, |a, b| a.max(levels[b.0.index()]));
        let mut rows_at = vec![Vec::new(); self.order.len()];
        self.rows.iter().enumerate().for_each(|(place, row)| rows_at[level_of(row)].push(place));
        let (mut values, mut level) = (self.wanted.clone(), 0);
        while let Some(&unknown) = self.order.get(level) {
            values[unknown.index()] = 0;
            let [lower, upper] = self.bounds(unknown, &rows_at[level], &values, ledger)?;
            let least = lower.map_or(Int::MIN, |bound| -bound.most);
            let most = upper.map_or(Int::MAX, |bound| bound.most);
            let Some((lower, upper)) = lower.zip(upper).filter(|_| least > most) else {
                values[unknown.index()] = self.wanted[unknown.index()].clamp(least, most);
                level += 1;
                continue;
            };
            let (below, above) = (&self.rows[lower.row], &self.rows[upper.row]);
            match ledger.add([(upper.size, below), (lower.size, above)])? {
                Some(row) if row.sum.value(&values).ok_or(End::GaveUp)? > 0 => {
                    level = level_of(&row);
                    rows_at[level].push(self.rows.len());
                    self.rows.push(Row { is_learnt: true, ..row });
                }
                _ => {
                    let mut gap = [(lower.size, below.clone()), (upper.size, above.clone())];
                    gap.sort_by_key(|side| side.0);
                    return Ok(gap);
                }
            }
        }
        for (unknown, sum) in self.replaced.iter().rev() {
            values[unknown.index()] = sum.value(&values).ok_or(End::GaveUp)?;
        }
        Err(End::Solved(values))
    }

    /// The tightest bounds that these rows put on an unknown from below and from above. Its own
    /// entry in `values` is 0.
    fn bounds(
        &self,
        unknown: Unknown,
        rows: &[usize],
        values: &[Int],
        ledger: &mut Ledger,
    ) -> Result<[Option<Bound>; 2], End> {
        let mut tightest: [Option<Bound>; 2] = [None, None];
        for &row in rows {
            let sum = &self.rows[row].sum;
            ledger.spend(sum.terms.len())?;
            let room = sum.value(values).and_then(Int::checked_neg).ok_or(End::GaveUp)?;
            let coefficient = sum.coefficient(unknown);
            let size = coefficient.abs();
            let bound = Bound { most: room.div_euclid(size), size, row };
            let side = &mut tightest[usize::from(coefficient > 0)];
            *side = Some(side.map_or(bound, |other| other.min(bound)));
        }
        Ok(tightest)
    }

    /// The two rows that bound one sum from both sides most closely, and how far apart they are.
    pub fn narrowest(&self, ledger: &mut Ledger) -> Result<Option<(Int, [Row; 2])>, End> {
        ledger.spend(8 * self.rows.len())?;
        let weakest_first = self.rows.iter().sorted_by_key(|row| row.sum.constant);
        let strongest: FxHashMap<_, _> = weakest_first.map(|it| (&it.sum.terms, it)).collect();
        let pairs = self.rows.iter().filter_map(|row| {
            let opposite = *strongest.get(&row.sum.times(-1).terms)?;
            Some((-row.sum.constant - opposite.sum.constant, [row, opposite]))
        });
        Ok(pairs.min_by_key(|pair| pair.0).map(|(width, rows)| (width, rows.map(Row::clone))))
    }

    /// Takes one unknown out of all rows, by the equation that two opposite rows make.
    pub fn substitute(&mut self, mut equation: [Row; 2], ledger: &mut Ledger) -> Result<(), End> {
        // If the two rows cross, they contradict one another instead.
        ledger.add([(1, &equation[0]), (1, &equation[1])])?;
        self.rows.retain(|row| !row.is_learnt);
        let (unknown, sign) = self.make_unit(&mut equation, ledger)?;
        self.replaced.push((unknown, Linear::of(unknown).plus(-sign, &equation[0].sum)));
        for row in std::mem::take(&mut self.rows) {
            self.rows.extend(match row.sum.coefficient(unknown) {
                0 => Some(row),
                it => ledger.add([(1, &row), (it.abs(), &equation[usize::from(it * sign > 0)])])?,
            });
        }
        self.choose_order();
        Ok(())
    }

    /// Changes the unknowns by Euclid's algorithm until the equation has a coefficient of 1 or -1,
    /// and gives that term. Such a change maps the integers onto themselves and keeps every
    /// greatest common divisor, so each row still states its fact, and a proof need not mention it.
    fn make_unit(
        &mut self,
        equation: &mut [Row; 2],
        ledger: &mut Ledger,
    ) -> Result<(Unknown, Int), End> {
        loop {
            let terms = equation[0].sum.terms.iter().copied();
            let smallest = terms.clone().min_by_key(|term| term.1.abs());
            let (unknown, coefficient) = smallest.expect("a row has a term");
            if coefficient.abs() == 1 {
                return Ok((unknown, coefficient));
            }
            let others = terms.filter(|term| term.0 != unknown);
            let terms = others.map(|(other, it)| (other, it / coefficient)).collect();
            let shift = Linear { terms, constant: 0 };
            for row in self.rows.iter_mut().chain(&mut *equation) {
                row.sum =
                    ledger.total(&[(1, &row.sum), (-row.sum.coefficient(unknown), &shift)])?;
            }
            let wanted = Linear::of(unknown).plus(1, &shift).value(&self.wanted);
            self.wanted[unknown.index()] = wanted.ok_or(End::GaveUp)?;
            self.replaced.push((unknown, Linear::of(unknown).plus(-1, &shift)));
        }
    }
}

/// A row says that an unknown, or for a lower bound its negative, is at most `most`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bound {
    most: Int,
    /// The unknown's coefficient in the row, without its sign.
    size: Int,
    row: usize,
}
