//! Runs a property over a range of seeds, and reports a failure so that it can be repeated.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::common::setting;
use crate::oracle::ast::Spec;
use crate::oracle::print::{self, Style};
use crate::oracle::{generate, shrink};

/// Why a property does not hold.
pub type Fault = String;

pub type Property = fn(&Spec, Style, &mut Tally) -> Result<(), Fault>;

/// Leaves the property with a fault unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+).into());
        }
    };
}
pub(crate) use ensure;

/// A share of fewer things than this is mostly luck, as when one seed is run again.
const FEWEST_FOR_A_SHARE: usize = 100;

/// When to stop shrinking a failure: one that is a time-out costs that much at every step.
const SHRINKING_TIME: Duration = Duration::from_secs(10);

/// The words by which to tell that a file uses an addition.
const ADDITIONS: [&str; 11] = [
    "overrides",
    "if overridden",
    " s0",
    "happened",
    "count of",
    "at most",
    "becomes true",
    " every ",
    "decimal",
    "abs(",
    " month",
];

/// Counts over all the cases of a property.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn count(&mut self, what: &str) {
        self.count_if(what, true);
    }

    pub fn count_if(&mut self, what: &str, happened: bool) {
        *self.0.entry(what.to_owned()).or_default() += usize::from(happened);
    }

    /// Counts one more of `whole` and perhaps of `part`, also under each addition that `text` uses.
    pub fn count_share(&mut self, text: &str, part: &str, whole: &str, happened: bool) {
        let used = ADDITIONS.iter().filter(|word| text.contains(*word));
        for suffix in used.map(|word| format!(" with `{}`", word.trim())).chain([String::new()]) {
            self.count(&format!("{whole}{suffix}"));
            self.count_if(&format!("{part}{suffix}"), happened);
        }
    }

    fn get(&self, what: &str) -> usize {
        self.0.get(what).copied().unwrap_or(0)
    }

    /// Guards against a property that holds because it met nothing to judge.
    #[track_caller]
    pub fn assert_seen(&self, what: &str) {
        assert!(self.get(what) > 0 || self.get("cases") < FEWEST_FOR_A_SHARE, "no {what}");
    }

    #[track_caller]
    pub fn assert_under(&self, part: &str, percent: usize, whole: &str) {
        self.assert_seen(whole);
        let (some, all) = (self.get(part), self.get(whole));
        assert!(
            all < FEWEST_FOR_A_SHARE || some * 100 < all * percent,
            "{some} {part} in {all} {whole}, which is not under {percent}%"
        );
    }
}

pub fn for_random_specs(default_cases: u64, property: Property) -> Tally {
    for_specs(default_cases, generate::spec, property)
}

pub fn for_specs_with_additions(default_cases: u64, property: Property) -> Tally {
    for_specs(default_cases, generate::spec_with_additions, property)
}

pub fn for_specs(default_cases: u64, generator: fn(u64) -> Spec, property: Property) -> Tally {
    let first = setting("WFCHECK_SEED", 0);
    let mut tally = Tally::default();
    for seed in (0..setting("WFCHECK_CASES", default_cases)).map(|i| first.wrapping_add(i)) {
        let (spec, style) = (generator(seed), Style::from_seed(seed));
        let run = |spec: &Spec, tally: &mut Tally| {
            catch_unwind(AssertUnwindSafe(|| property(spec, style, tally)))
                .unwrap_or_else(|_| Err("it panicked".to_owned()))
        };
        tally.count("cases");
        let stop = Instant::now() + SHRINKING_TIME;
        if let Err(fault) = run(&spec, &mut tally) {
            let mut last_fault = fault.clone();
            let small = shrink::shrink(spec.clone(), |smaller| {
                Instant::now() < stop
                    && run(smaller, &mut Tally::default()).map_err(|it| last_fault = it).is_err()
            });
            panic!(
                "WFCHECK_SEED={seed} WFCHECK_CASES=1 fails: {fault}\n{}\nShrunk: {last_fault}\n{}",
                print::spec(&spec, style).text,
                print::spec(&small, style).text,
            );
        }
    }
    println!("{tally:?}");
    tally
}
