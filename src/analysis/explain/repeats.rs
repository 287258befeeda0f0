//! Tells the rows of a timeline that come round again and again as "every 5 minutes for 8 hours".

use super::Row;
use super::clock::spoken;
use crate::sleec::trace::{LONGEST_ROUND, Time};

/// Fewer rounds are easier to read one by one.
const FEWEST_ROUNDS: usize = 5;

pub(super) fn fold_repeats(rows: Vec<Row>) -> Vec<Row> {
    let (mut folded, mut rest) = (Vec::new(), rows.into_iter());
    while !rest.as_slice().is_empty() {
        let Some((size, period, rounds)) = repeat_at_start(rest.as_slice()) else {
            folded.extend(rest.next());
            continue;
        };
        let length = spoken(period * (rounds as Time - 1));
        let pace = format!("every {} for {length}", spoken(period));
        let first = rest.by_ref().take(size);
        folded.extend(first.map(|row| Row { pace: Some(pace.clone()), ..row }));
        rest.nth((rounds - 1) * size - 1);
    }
    folded
}

/// The number of rows in a round, its period, and the number of rounds.
fn repeat_at_start(rows: &[Row]) -> Option<(usize, Time, usize)> {
    let repeats = (1..=LONGEST_ROUND).filter_map(|size| {
        let period = rows.get(size)?.time - rows[0].time;
        let comes_again = |(row, next): &(&Row, &Row)| {
            (next.time - row.time, &next.events, &next.measures)
                == (period, &row.events, &row.measures)
        };
        let rounds = 1 + rows.iter().zip(&rows[size..]).take_while(comes_again).count() / size;
        (rounds >= FEWEST_ROUNDS).then_some((size, period, rounds))
    });
    repeats.into_iter().next()
}
