//! The five checks, in parallel. Nothing here does I/O.
//!
//! Queries on different threads share only what cannot change, so no result depends on how many
//! threads there are or on which query ran first.

mod accept;
mod automaton;
mod cause;
mod confirm;
pub(crate) mod cover;
mod endless;
mod engine;
mod examples;
mod exhaustive;
mod findings;
mod firings;
mod formulas;
mod graph;
mod guess;
mod implied;
mod likely;
pub(crate) mod monitor;
mod opposition;
mod priorities;
mod question;
mod reading;
mod realizability;
mod recheck;
mod relevance;
pub(crate) mod scenarios;
mod settings;
mod shrink;
mod single;
mod situational;
mod stats;
mod steer;
mod subject;
mod warnings;
mod whole_numbers;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use findings::Basis;
pub(crate) use findings::{
    Advice, Cause, Certificate, Conflict, Core, Finding, Findings, Loss, Play, Realizability,
    Shield, Verdict,
};
pub(crate) use graph::Link;
pub(crate) use implied::{Implication, implications};
pub(crate) use reading::warn_of_tk_reading;
pub(crate) use realizability::play_against;
pub(crate) use recheck::{Before, Recheck, recheck};
pub(crate) use settings::{Allowance, Control, Settings};
#[cfg(feature = "cli")]
pub(crate) use stats::Stats;
pub use subject::Check;
pub(crate) use subject::Subject;
#[cfg(feature = "cli")]
pub(crate) use warnings::impossible_events;

use crate::base::diagnostic::Code;
use crate::logic::solve::in_batch;
use crate::sleec::spec::{RuleId, Spec};
use single::Question;

/// Decides each subject, on the current rayon pool.
pub(crate) fn run(
    spec: &Spec,
    subjects: &[Subject],
    settings: &Settings,
    control: Control,
) -> Findings {
    let mut findings = search(spec, subjects, settings, control);
    accept::apply(spec, &mut findings, settings.warnings);
    if settings.warnings {
        warnings::add_unexplained_cores(spec, &mut findings);
    }
    findings
}

/// Decides whether the system can always obey, with more work than the checks give to that. It finds
/// the situational conflicts too, to say how the system avoids those that it can.
pub(crate) fn play_alone(spec: &Spec, settings: &Settings, control: Control) -> Findings {
    let settings = Settings { warnings: false, game: Some(Allowance::ALONE), ..*settings };
    let subjects = Vec::from_iter(Check::Situational.subjects(spec));
    let mut findings = run(spec, &subjects, &settings, control);
    findings.core_statuses.iter_mut().for_each(|it| it.is_reported = true);
    Findings { results: Vec::new(), is_game_alone: true, ..findings }
}

/// All that takes a search, before any allow comment is applied.
fn search(spec: &Spec, subjects: &[Subject], settings: &Settings, control: Control) -> Findings {
    let situational = subjects.iter().filter(|subject| subject.check == Check::Situational);
    let asked: FxHashSet<RuleId> = situational.filter_map(|subject| subject.rule()).collect();
    engine::with_engine(spec, settings, control, |engine| {
        let decide = |fired: &mut FxHashSet<RuleId>, subject: Subject| {
            let question = Question::of(subject)?;
            let decide = || engine.decide_after(fired, subject, &question);
            let finding = engine.stopwatches.time(Some(subject.check), decide);
            (control.progress)(1);
            Some(Finding {
                rests_on_whole_numbers: engine.rests_on_whole_numbers(&finding),
                ..finding
            })
        };
        let find_conflicts = || {
            let mut conflicts =
                if asked.is_empty() { Default::default() } else { engine.find_conflicts(None) };
            let game = settings.game.filter(|_| !asked.is_empty() || spec.rules.is_empty());
            let play = |it| {
                engine.stopwatches.time(None, || {
                    engine.realizability(&mut conflicts.found, &conflicts.escapable, it)
                })
            };
            let realizability = game.map(play);
            (control.progress)(asked.len());
            (conflicts, realizability)
        };
        let batches = subjects.par_chunks(settings.batch_size(spec.rules.len()));
        let decided = batches.flat_map_iter(|batch| {
            let fired = &mut FxHashSet::default();
            in_batch(|| batch.iter().map(|&it| decide(fired, it)).collect_vec())
        });
        let ((conflicts, realizability), decided): (_, Vec<_>) =
            rayon::join(find_conflicts, || decided.collect());
        let results = subjects
            .iter()
            .zip(decided)
            .map(|(&subject, finding)| finding.unwrap_or_else(|| conflicts.finding(subject)));
        let mut results: Vec<_> = results.collect();
        if let Some(allowance) = settings.game {
            engine.stopwatches.time(None, || engine.mark_endless_runs(&mut results, allowance));
        }
        let mut warnings = if settings.warnings { engine.warnings() } else { Vec::new() };
        if warnings.first().is_none_or(|first| first.code != Code::ImpossibleRelations) {
            warnings.extend(results.iter().filter_map(|it| engine.assumed_away(it)));
        }
        let cut_short = conflicts.open.iter().copied().sorted().collect();
        let (shields, mut conflicts) = (conflicts.shields, conflicts.found);
        conflicts.retain(|conflict| conflict.cause.rules.iter().any(|rule| asked.contains(rule)));
        conflicts.sort_by(|a, b| a.cause.rules.cmp(&b.cause.rules));
        conflicts.par_iter_mut().for_each(|it| it.more_situations = engine.more_situations(it));
        let stats = engine.stopwatches.read(engine.effort.counts());
        let core_statuses = realizability.iter().flat_map(|it| &it.cores);
        let core_statuses = core_statuses.map(|_| Default::default()).collect();
        let is_game_alone = false;
        Findings {
            results,
            conflicts,
            cut_short,
            shields,
            warnings,
            realizability,
            core_statuses,
            is_game_alone,
            stats,
        }
    })
}
