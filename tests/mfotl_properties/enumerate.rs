//! Small traces, by brute force.

use itertools::Itertools;

use crate::ast::{Event, Trace, Value};

const MOST_EVENTS: usize = 3;
const MOST_POINTS: usize = 4;

/// Of a size that has more traces than this, a seeded sample of about so many is taken.
const MOST_OF_A_SIZE: usize = 1000;

/// Events, and then time points.
pub fn size(trace: &Trace) -> (usize, usize) {
    (trace.iter().map(|it| it.1.len()).sum(), trace.len())
}

/// The smallest first. From one time point to the next lies one of the `gaps`.
pub fn traces(gaps: [i64; 4]) -> Vec<Trace> {
    let mut events: Vec<Event> = vec![("a", Vec::new()), ("b", Vec::new())];
    for number in (0..=2).map(Value::Number) {
        events.push(("p", vec![number.clone()]));
        events.extend(["u", "s1"].map(|it| ("r", vec![Value::Text(it.into()), number.clone()])));
    }
    let (mut traces, mut random) = (Vec::new(), fastrand::Rng::with_seed(0));
    for (volume, points) in (0..=MOST_EVENTS).cartesian_product(1..=MOST_POINTS) {
        let timings = (1..points).fold(vec![vec![0]], |shorter, _| {
            let longer = shorter.iter().cartesian_product(gaps);
            longer
                .map(|(times, gap)| [times, &[times[times.len() - 1] + gap][..]].concat())
                .collect()
        });
        let choices = (0..points).cartesian_product(&events).combinations(volume).collect_vec();
        let all = timings.len() * choices.len();
        for place in 0..all.min(MOST_OF_A_SIZE) {
            let place = if all > MOST_OF_A_SIZE { random.usize(..all) } else { place };
            let times = &timings[place % timings.len()];
            let mut trace: Trace = times.iter().map(|&time| (time, Vec::new())).collect();
            for &(point, event) in &choices[place / timings.len()] {
                trace[point].1.push(event.clone());
            }
            traces.push(trace);
        }
    }
    traces
}
