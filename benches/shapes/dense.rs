//! Many rules on few events.

use fastrand::Rng;

use super::block;

const EVENTS: usize = 12;
const LIMITS: [&str; 6] =
    ["30 seconds", "1 minutes", "2 minutes", "5 minutes", "10 minutes", "1 hours"];

/// Each `size` rules are a group with events of its own, of which `modes` exclude one another.
pub fn generate(rules: usize, size: usize, modes: usize, random: &mut Rng) -> String {
    let (groups, flags) = (rules.div_ceil(size).max(1), size / 5);
    let mut definitions = Vec::from_iter((0..groups * EVENTS).map(|it| format!("event E{it}")));
    definitions.extend((0..groups * flags).map(|it| format!("measure b{it}: boolean")));
    definitions.extend((0..groups).map(|it| format!("measure n{it}: numeric")));
    let mut text = block("def", definitions.into_iter());
    for (stem, count, bans) in
        [("rule", rules, 8), ("concern", rules / 10, 100), ("purpose", rules / 10, 0)]
    {
        let item =
            |number| format!("{stem}{number} {}", rule(number % groups, flags, bans, random));
        text += &block(stem, (0..count).map(item));
    }
    let mut exclusions = Vec::new();
    for group in 0..groups {
        let events = random.choose_multiple(group * EVENTS..(group + 1) * EVENTS, modes);
        for (place, event) in events.iter().enumerate() {
            exclusions
                .extend(events[..place].iter().map(|it| format!("mutualExclusive E{event} E{it}")));
        }
    }
    text + &block("relation", exclusions.into_iter())
}

/// Of a hundred, `bans` are prohibitions.
fn rule(group: usize, flags: usize, bans: u8, random: &mut Rng) -> String {
    let mut condition = || match (random.u8(..5), group * flags + random.usize(..flags)) {
        (0, _) => format!("(n{group} > {})", random.u8(..100)),
        (1 | 2, flag) => format!("b{flag}"),
        (_, flag) => format!("(not b{flag})"),
    };
    let (condition, defeater) =
        (format!(" and {}", condition()), format!(" unless {}", condition()));
    let trigger = random.usize(..EVENTS - 1);
    let [trigger, event] =
        [trigger, random.usize(trigger + 1..EVENTS)].map(|it| group * EVENTS + it);
    let not = if random.u8(..100) < bans { "not " } else { "" };
    let condition = if random.u8(..100) < 85 || !not.is_empty() { &condition } else { "" };
    let defeater = if random.u8(..100) < 25 { &defeater } else { "" };
    let limit = LIMITS[random.usize(..LIMITS.len())];
    format!("when E{trigger}{condition} then {not}E{event} within {limit}{defeater}")
}
