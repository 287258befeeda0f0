//! Turns the rows of a second into states, and keeps the values and the history in step with them.

use itertools::Itertools;

use super::instant::{Findings, Instant, Outlook, Values};
use super::log::{LogError, Row, Second};
use super::past::{History, Recall};
use crate::sleec::trace::State;

/// The rows of one second that belong to a run. There is at least one.
pub(super) struct Rows<'a, R> {
    pub second: &'a Second,
    pub rows: R,
    pub recall: &'a Recall<'a>,
    pub findings: &'a Findings,
}

impl<'r, R: DoubleEndedIterator<Item = &'r Row> + Clone> Rows<'_, R> {
    /// `None` if the rows are one state.
    pub fn outlook(&self, values: &Values, history: &History) -> Option<Outlook> {
        let (first, last) = self.rows.clone().next().zip(self.rows.clone().next_back())?;
        if first.fraction == last.fraction {
            return None;
        }
        let events = (self.rows.clone().rev())
            .flat_map(|row| self.second.events(row).iter().map(|&event| (event, row.fraction)));
        let events = events.sorted_by_key(|it| it.0).dedup_by(|a, b| a.0 == b.0).collect();
        let (mut values, mut at_the_end) = (values.clone(), History::default());
        if self.recall.is_empty() {
            self.second.apply(self.rows.clone(), |it, value| values[it.index()] = Some(value));
        } else {
            let keep = |now: &Instant| {
                if now.fraction == last.fraction {
                    at_the_end.clone_from(now.history);
                }
                Ok(())
            };
            self.read(None, &mut State::default(), &mut values, &mut history.clone(), keep).ok()?;
        }
        Some(Outlook { events, fraction: last.fraction, values, history: at_the_end })
    }

    /// Calls `read` with each state in turn. `state` is only lent, so that none needs new memory.
    pub fn read(
        &self,
        outlook: Option<&Outlook>,
        state: &mut State,
        values: &mut Values,
        history: &mut History,
        mut read: impl FnMut(&Instant) -> Result<(), LogError>,
    ) -> Result<(), LogError> {
        let (second, mut rows) = (self.second, self.rows.clone());
        state.time = second.time;
        while let Some(&Row { fraction, line, .. }) = rows.clone().next() {
            let count = rows.clone().take_while(|row| row.fraction == fraction).count();
            second.apply(rows.clone().take(count), |it, value| values[it.index()] = Some(value));
            state.events.clear();
            for row in rows.by_ref().take(count) {
                second.events(row).iter().for_each(|&event| state.add(event));
            }
            let now = Instant {
                fraction,
                line: Some(line),
                is_last: second.is_last,
                outlook,
                ..Instant::inserted(state, values, self.recall, self.findings)
            };
            now.pass_through(history, &mut read)?;
        }
        Ok(())
    }

    /// The line of the first row that gives a measure another value than an earlier row of its state.
    pub fn first_overwritten(&self) -> Option<u64> {
        let mut rows = self.rows.clone();
        while let Some(&Row { fraction, .. }) = rows.clone().next() {
            let count = rows.clone().take_while(|row| row.fraction == fraction).count();
            if count > 1
                && let Some(line) = self.second.first_overwritten(rows.clone().take(count))
            {
                return Some(line);
            }
            rows.nth(count - 1);
        }
        None
    }
}

impl Instant<'_> {
    /// Calls `read` with this state and its past, and then makes it a part of that past.
    pub fn pass_through(
        &self,
        history: &mut History,
        read: impl FnOnce(&Instant) -> Result<(), LogError>,
    ) -> Result<(), LogError> {
        if self.recall.is_empty() {
            return read(self);
        }
        history.enter(self.recall, self.state);
        let now = Instant { history, ..*self };
        let truths = self.recall.rises().iter().map(|it| now.truth(it)).collect_vec();
        let lengths = self.recall.moving().iter().map(|it| now.length(it)).collect_vec();
        // The truths have noted each measure that is missing.
        self.missing();
        history.set_rises(truths);
        let result = read(&Instant { history, ..*self });
        history.leave(self.recall, self.state, &lengths);
        result
    }
}
