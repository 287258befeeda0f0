//! How fast the monitor answers, what looking ahead gains, and whether its memory grows.
//!
//! `cargo bench --bench monitor -- times`, `foresight` or `memory` runs one of them.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/common/hostile.rs"]
mod hostile;

use hostile::World;
use wfcheck::Options;

const SECONDS: i64 = 1_000_000;

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let all: [(&str, fn()); 3] = [("times", times), ("foresight", foresight), ("memory", memory)];
    for (name, run) in all {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            run();
        }
    }
}

/// One hostile run of a million seconds on each file, which `replay` then has to accept.
fn times() {
    println!("file, start in ms, answers, refusals, median and 99th percentile in µs, most in ms");
    for world in hostile::worlds() {
        let start = std::time::Instant::now();
        let (mut monitor, start) = (world.monitor(), start.elapsed().as_millis());
        let mut played = world.play(&mut monitor, 0, SECONDS);
        let replayed = world.rules.replay_log("log", played.log.as_bytes(), &Options::default());
        assert_eq!(replayed.unwrap().broken().next(), None, "{}", world.name);
        assert_eq!(played.unsafe_answers, 0, "{}", world.name);
        played.times.sort_unstable();
        let (times, name, refused) = (&played.times, &world.name, played.refused);
        let [median, high] = [50, 99].map(|it| times[times.len() * it / 100].as_micros());
        let (count, most) = (times.len(), times[times.len() - 1].as_millis());
        println!("{name}, {start}, {count}, {refused}, {median}, {high}, {most}");
    }
}

fn foresight() {
    println!("file, runs of 10,000 seconds that a short-sighted system loses out of 100");
    let games = ["look-ahead", "ill-timed-update"];
    let games =
        games.map(|it| World::read(&common::project().join(format!("tests/game/{it}.sleec"))));
    for world in hostile::worlds().into_iter().chain(games.into_iter().flatten()) {
        let mut monitor = world.short_sighted_monitor();
        let lost = (0..100).filter(|&seed| world.play(&mut monitor, seed, 10_000).is_lost).count();
        println!("{}, {lost}", world.name);
    }
}

/// Plays one run until ten million lines have been answered. The size is that of this process, by Linux.
fn memory() {
    let path = common::project().join("case-studies/medication-robot-corrected.sleec");
    let world = World::read(&path).unwrap();
    let mut monitor = world.monitor();
    let (mut run, mut lines) = (world.start(&mut monitor, 0), 0);
    for million in 1..=10 {
        while lines < million * 1_000_000 {
            let played = run.play(100_000);
            assert_eq!(played.unsafe_answers, 0);
            lines += played.times.len();
        }
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        println!(
            "after {lines} lines, {}",
            status.lines().find(|it| it.starts_with("VmRSS")).unwrap()
        );
    }
}
