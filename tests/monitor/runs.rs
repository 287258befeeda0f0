//! Whole runs against a hostile environment. `benches/monitor.rs` plays longer ones.

use wfcheck::Options;

use crate::common::{project, setting};
use crate::hostile::{World, worlds};

#[test]
fn a_system_that_follows_the_monitor_breaks_no_rule() {
    let worlds = worlds();
    assert!(worlds.len() >= 4);
    for world in worlds {
        let played = world.play(&mut world.monitor(), setting("WFCHECK_SEED", 0), 5000);
        let replayed = world.rules.replay_log("log", played.log.as_bytes(), &Options::default());
        assert_eq!(replayed.unwrap().broken().next(), None, "{}", world.name);
        assert_eq!(played.unsafe_answers, 0, "{}", world.name);
        assert!(played.allowed > 0, "{}", world.name);
    }
}

#[test]
fn the_environment_beats_a_system_that_does_not_look_ahead() {
    for name in ["look-ahead", "ill-timed-update"] {
        let world = World::read(&project().join(format!("tests/game/{name}.sleec"))).unwrap();
        let played = world.play(&mut world.monitor(), 0, 50_000);
        assert!(!played.is_lost && played.unsafe_answers == 0 && played.refused > 0, "{name}");
        assert!(world.play(&mut world.short_sighted_monitor(), 0, 50_000).is_lost, "{name}");
    }
}
