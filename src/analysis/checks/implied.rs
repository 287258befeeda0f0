//! Whether some rules and relations imply another.

use rayon::prelude::*;

use super::engine::{Engine, Reply, with_engine};
use super::findings::Cause;
use super::graph::Link;
use super::question::{Goal, Scope};
use super::settings::{Control, Settings};
use crate::base::unknown::Undecided;
use crate::sleec::spec::Spec;
use crate::sleec::trace::{Ending, Trace};

pub(crate) enum Implication {
    /// The item follows from these of the given rules and relations, by a checked refutation.
    Holds(Cause),
    Fails {
        /// A trace that obeys the given rules and relations, and not the item.
        trace: Trace,
        /// The item is neither met nor broken: a fallback lacks its hand-over state.
        lacks_hand_over: bool,
    },
    Unknown(Undecided),
}

/// Decides for each item whether every trace that obeys `given` obeys it too, on the current pool.
pub(crate) fn implications(
    spec: &Spec,
    given: &Cause,
    items: &[Link],
    settings: &Settings,
    control: Control,
) -> Vec<Implication> {
    with_engine(spec, settings, control, |engine| {
        items.par_iter().map(|&item| engine.implies(Scope::Only(given), item)).collect()
    })
}

impl Engine<'_> {
    fn implies(&self, given: Scope, item: Link) -> Implication {
        let mut goal = match item {
            Link::Rule(rule) => Goal::Break(rule),
            Link::Relation(_) => Goal::Disobey(item),
        };
        let mut reply = self.ask(goal, given);
        // A broken rule is the clearer example, but one that hands over or gives way can also be
        // left unmet.
        if let Link::Rule(rule) = item
            && !matches!(reply, Ok(Reply::Trace(_)))
            && (self.spec[rule].norm.obligations().iter())
                .any(|duty| duty.fallback.is_some() || duty.may_be_excused)
        {
            goal = Goal::Disobey(item);
            reply = self.ask(goal, given);
        }
        match reply {
            Err(why) => Implication::Unknown(why),
            Ok(Reply::Trace(trace)) => {
                let trace = self.smallest(trace, goal, given, &[]);
                let replay = self.replayer.replay(&trace, Ending::Closed);
                let lacks_hand_over =
                    matches!(item, Link::Rule(rule) if !Goal::Break(rule).is_reached(&replay));
                Implication::Fails { trace, lacks_hand_over }
            }
            Ok(Reply::NoTrace(refutation)) => {
                let minimised = self.minimise(goal, refutation, &[]);
                match self.certify(&minimised.refutation, |premise| self.formula(premise, goal)) {
                    Ok(Some(_)) => Implication::Holds(minimised.cause),
                    Ok(None) => Implication::Unknown(Undecided::Timeout),
                    Err(why) => Implication::Unknown(why),
                }
            }
        }
    }
}
