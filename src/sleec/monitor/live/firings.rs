//! Keeps the open firings of a run few.

use std::rc::Rc;

use crate::sleec::monitor::agenda::OpenFiring;
use crate::sleec::monitor::queue::Waiter;
use crate::sleec::obligation::Keeps;

/// A queue is copied whenever it changes, so a long one is held in pieces of so many runs.
const MOST_RUNS: usize = 256;

/// One occurrence meets all open firings of a plain demand. So beyond so many, which could be missed
/// one after the other, only the newest is kept.
const MOST_DEADLINES: u64 = 64;

/// Puts firings that are the same but for a delay into queues, and drops those that others imply.
pub(super) fn tidy(all: &mut Vec<Rc<OpenFiring>>) {
    all.sort_by_cached_key(|it| (it.subject, it.shape(), it.alarm(), it.fired));
    let (mut first_alike, mut shape) = (0, None);
    for next in std::mem::take(all) {
        let own = Some((next.subject, next.shape()));
        if own != shape {
            (first_alike, shape) = (all.len(), own);
            all.push(next);
            continue;
        }
        let (keeps, is_first) = (Keeps::of(&next.ways), first_alike + 1 == all.len());
        let (Some(alarm), Some(last)) = (next.alarm(), all.last_mut()) else { continue };
        let end = last.queue.last().map(|it| it.alarm).or(last.alarm());
        let has_room = last.queue.runs().len() < MOST_RUNS
            && (keeps == Keeps::All || last.queue.len() < MOST_DEADLINES);
        let is_alone = next.queue.last().is_none();
        match keeps {
            _ if is_alone && end == Some(alarm) => {}
            Keeps::Newest => *last = next,
            Keeps::Oldest if !is_first => *last = next,
            _ if is_alone && has_room && end < Some(alarm) => {
                Rc::make_mut(last).queue.push(Waiter { alarm, fired: next.fired });
            }
            _ => all.push(next),
        }
    }
}
