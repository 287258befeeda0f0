//! Rules that set themselves off again.

use fastrand::Rng;

use super::block;

const LENGTHS: [&str; 4] = ["8 hours", "1 days", "30 days", "3650 days"];

/// Each five rules are a reminder and a heartbeat. The purpose takes all rounds of the heartbeat, and
/// the concern, which is prevented, is a gap in the middle of them.
pub fn generate(rules: usize, random: &mut Rng) -> String {
    let [mut definitions, mut all, mut concerns, mut purposes, mut relations] =
        [const { Vec::new() }; 5];
    for it in 0..rules.div_ceil(5) {
        let (period, length) = (random.u32(2..600), LENGTHS[random.usize(..LENGTHS.len())]);
        let again = format!("within [{} seconds, {period} seconds]", period / 2);
        let events = ["Due", "Remind", "Taken", "Start", "Beat"];
        definitions.extend(events.map(|event| format!("event {event}{it}")));
        definitions
            .extend(["asleep", "running"].map(|name| format!("measure {name}{it}: boolean")));
        all.extend([
            format!("first{it} when Due{it} then Remind{it} within 1 minutes"),
            format!("again{it} when Remind{it} then Remind{it} {again} until Taken{it}"),
            format!("rest{it} when Due{it} and asleep{it} then not Taken{it} within {length}"),
            format!("start{it} when Start{it} then Beat{it} within 1 minutes"),
            format!("beat{it} when Beat{it} and running{it} then Beat{it} {again}"),
        ]);
        concerns
            .push(format!("gap{it} when Start{it} then not Beat{it} within [4 hours, 5 hours]"));
        purposes.push(format!("run{it} exists Start{it} while Beat{it} within 1 minutes"));
        relations.push(format!("when Start{it} then running{it} for {length}"));
    }
    let blocks = [
        ("def", definitions),
        ("rule", all),
        ("concern", concerns),
        ("purpose", purposes),
        ("relation", relations),
    ];
    blocks.into_iter().map(|(stem, items)| block(stem, items.into_iter())).collect()
}
