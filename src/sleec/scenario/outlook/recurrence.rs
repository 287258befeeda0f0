//! Where an `every` stands at the end of a scenario.

use itertools::Itertools;

use super::{Context, Occurrence, Walk};
use crate::sleec::obligation::Obligation;
use crate::sleec::scenario::{Entry, Interval, Proviso, Stage};

impl<'s> Walk<'s, '_> {
    /// When each period opens and closes that no listed event meets or cancels.
    pub(super) fn unmet_periods(
        &self,
        duty: &Obligation,
        start: Interval,
        length: i128,
    ) -> Vec<(Interval, Interval)> {
        let next = |after: i128| self.first_listed(duty.event.id, after + 1, None);
        let renewals = std::iter::successors(Some(start), |it| next(it.latest).map(Interval::at));
        let ended = duty.until().and_then(|it| self.first_listed(it.id, start.latest, None));
        let periods = renewals.map(|from| (from.later(1), from.later(length)));
        let periods = periods.filter(|(opens, closes)| {
            let settled = next(opens.latest - 1).into_iter().chain(ended);
            settled.min().is_none_or(|it| it > closes.latest.max(opens.latest - 1))
        });
        periods.collect_vec()
    }

    /// `entry` has the window of the first period, counted from its start.
    pub(super) fn follow_periods(
        &mut self,
        duty: &'s Obligation,
        context: &Context<'s>,
        entry: &Entry<'s>,
    ) {
        let length = entry.closes.map_or(0, |it| it.latest - entry.start.latest);
        let mut has_given_way = false;
        for (opens, closes) in self.unmet_periods(duty, context.start, length) {
            let mut period = Entry { opens, closes: Some(closes), ..entry.clone() };
            if let Some(missed) = self.missed(duty, context.start, opens, closes) {
                if let Some(fallback) = &duty.fallback {
                    return self.follow(fallback, Context { start: missed, ..context.clone() });
                }
                has_given_way = has_given_way || self.give_way(duty, context, missed);
                if has_given_way {
                    continue;
                }
            }
            if closes.latest >= self.end || period.is_empty() {
                return self.outlook.entries.push(period);
            }
            let (event, now) = (duty.event.id, Interval::at(self.end));
            if self.is_optional(duty, &mut period) {
                period.provisos.push(Proviso::Chosen(event));
            }
            let done = Interval { earliest: opens.earliest, latest: closes.latest };
            self.occur(event, done, &period.provisos);
            self.outlook.entries.push(Entry { stage: Stage::TakenAsDone, ..period.clone() });
            // It was last done at some time that the scenario does not tell.
            let is_listed = |it| self.first_listed(it, opens.latest, None).is_some();
            if !duty.events().any(|it| is_listed(it.id)) {
                let due = Interval { earliest: self.end, latest: self.end - 1 + length };
                self.outlook.entries.push(Entry {
                    opens: now,
                    closes: Some(due),
                    provisos: period.provisos,
                    ..entry.clone()
                });
            }
        }
    }

    /// Moves the deadline of a period on, if another rule has had its event done in it.
    pub(super) fn renew(&self, entry: &mut Entry) {
        let Some(closes) = entry.closes else { return };
        let renews =
            |it: &&Occurrence| it.event == entry.event && entry.opens.latest <= it.time.earliest;
        let last = self.done().filter(renews).map(|it| it.time).reduce(Interval::max);
        let length = closes.latest - entry.opens.latest + 1;
        entry.closes = Some(last.map_or(closes, |it| it.later(length)));
    }
}
