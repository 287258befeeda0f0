//! Guessing a situation in which some firings clash.

use super::{Guess, Guesser, Manner};
use crate::analysis::checks::firings::{Firing, Way};
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::question::Scope;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::RelationKind;
use crate::sleec::trace::{Time, Trace, Window};

impl<'g> Guesser<'g> {
    /// Situations that may have a clash of these firings.
    pub fn situations(
        &'g self,
        firings: &'g [Firing<'g>],
        bound: usize,
    ) -> impl Iterator<Item = Trace> {
        [Manner::Eager, Manner::Spread, Manner::Late].into_iter().filter_map(move |manner| {
            let mut guess = self.blank(Scope::ALL, manner);
            guess.start_clash(firings)?;
            Some(guess.finish(bound)?.written)
        })
    }
}

impl<'g> Guess<'g> {
    /// Starts a situation whose last state is at 0, and in which the demands of these firings are unmet.
    fn start_clash(&mut self, firings: &[Firing<'g>]) -> Option<()> {
        self.is_open = true;
        self.state(0)?;
        for Firing { rule, conditions, ways, lead, .. } in firings {
            let (rule, time) = (&self.spec[*rule], Time::try_from(-lead).ok()?);
            match &rule.trigger.condition {
                Some(it) if rule.is_guard() => self.arrange(time, &[(it, true)]).then_some(())?,
                None if rule.is_guard() => {}
                _ => self.fire(&rule.trigger, time)?,
            }
            self.arrange(time, conditions).then_some(())?;
            for Way { duty, window } in ways.iter().filter(|it| it.duty.is_demand()) {
                let to = window.to.map_or(0, |it| (it - lead).min(0));
                self.keep_out(duty.event.id, Window { from: window.from - lead, to: Some(to) })
                    .ok()?;
            }
        }
        let open = firings.iter().flat_map(Firing::open_ways);
        open.filter(|it| it.duty.is_demand()).try_for_each(|it| self.make_possible(it.duty))
    }

    /// Sees to it that no relation keeps a demand from being met in the last state, since the conflict
    /// would then need fewer rules.
    fn make_possible(&mut self, demand: &Obligation) -> Option<()> {
        let (spec, graph) = (self.spec, self.guesser.graph);
        let events = self.guesser.ties.brings(demand.event.id);
        events.into_iter().flat_map(|it| graph.links_on(it)).try_for_each(|&link| match link {
            Link::Relation(id)
                if !matches!(
                    spec[id].kind,
                    RelationKind::Witness(..) | RelationKind::Equal(..)
                ) =>
            {
                self.satisfy(id, 0)
            }
            _ => Some(()),
        })
    }
}
