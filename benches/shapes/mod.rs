//! Seeded specifications of any size, in shapes that are each hard in their own way.

mod dense;
mod repeating;

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The proportions of the published case studies. A response is a later event than its
    /// trigger, so there are no cycles, and three hub events connect everything.
    Layered,
    /// Each step sets off the next, one or two seconds later.
    Chain,
    /// Layered, but one response in twenty goes back, at once or later, to a nearby earlier event.
    Cycles,
    /// Layered, but three hub events trigger a tenth of the rules each.
    Hubs,
    /// Layered, but four responses in ten are prohibitions.
    Prohibitions,
    /// Layered, with half as many relations as rules.
    Relations,
    /// Groups of 150 rules on 12 events each, so that many rules ask for the same event.
    Dense,
    /// Groups of 60 such rules, in each of which 8 events exclude one another.
    Modes,
    /// Reminders and heartbeats, which have to go round for hours or for years.
    Repeating,
}

impl Shape {
    pub const ALL: [(Shape, &str); 9] = [
        (Shape::Layered, "layered"),
        (Shape::Chain, "chain"),
        (Shape::Cycles, "cycles"),
        (Shape::Hubs, "hubs"),
        (Shape::Prohibitions, "prohibitions"),
        (Shape::Relations, "relations"),
        (Shape::Dense, "dense"),
        (Shape::Modes, "modes"),
        (Shape::Repeating, "repeating"),
    ];

    pub fn generate(self, rules: usize, seed: u64) -> String {
        let random = &mut Rng::with_seed(seed);
        match self {
            Shape::Chain => return chain(rules),
            Shape::Dense => return dense::generate(rules, 150, 0, random),
            Shape::Modes => return dense::generate(rules, 60, 8, random),
            Shape::Repeating => return repeating::generate(rules, random),
            _ => {}
        }
        let (events, measures) = ((rules * 3 / 4).max(2 * HUBS + 2), (rules / 2).max(1));
        let mut generator =
            Generator { shape: self, random: Rng::with_seed(seed), events, measures };
        let definitions = (0..events).map(|event| format!("event E{event}"));
        let measures = (0..measures).map(|measure| format!("measure m{measure}: boolean"));
        let mut text = block("def", definitions.chain(measures));
        for (stem, count) in [("rule", rules), ("concern", rules / 10), ("purpose", rules / 10)] {
            text += &block(stem, (0..count).map(|it| format!("{stem}{it} {}", generator.rule())));
        }
        if self == Shape::Relations {
            text += &block("relation", (0..rules / 2).map(|_| generator.relation()));
        }
        text
    }
}

const HUBS: usize = 3;

fn block(stem: &str, items: impl Iterator<Item = String>) -> String {
    let mut text = format!("{stem}_start\n");
    items.for_each(|item| writeln!(text, "  {item}").unwrap());
    text + stem + "_end\n"
}

/// `Loose` is redundant, `missed` is raised and `met` is prevented, each only by the whole chain.
fn chain(steps: usize) -> String {
    let link = |step| {
        format!("R{step} when Step{} then Step{step} within [1 seconds, 2 seconds]", step - 1)
    };
    let whole = |name, not, seconds| {
        format!("{name} when Step0 then {not}Step{steps} within {seconds} seconds")
    };
    let concerns = [whole("missed", "not ", 2 * steps - 1), whole("met", "not ", 2 * steps)];
    block("def", (0..=steps).map(|step| format!("event Step{step}")))
        + &block("rule", (1..=steps).map(link).chain([whole("Loose", "", 2 * steps)]))
        + &block("concern", concerns.into_iter())
}

struct Generator {
    shape: Shape,
    random: Rng,
    events: usize,
    measures: usize,
}

impl Generator {
    fn in_hundred(&mut self, times: u8) -> bool {
        self.random.u8(..100) < times
    }

    fn condition(&mut self) -> String {
        let measure = self.random.usize(..self.measures);
        if self.random.bool() { format!("{{m{measure}}}") } else { format!("(not {{m{measure}}})") }
    }

    fn rule(&mut self) -> String {
        let is_on_hub = self.shape == Shape::Hubs && self.in_hundred(30);
        let trigger = self.random.usize(..if is_on_hub { HUBS } else { self.events - HUBS });
        let mut text = format!("when E{trigger}");
        if self.in_hundred(60) {
            text += &format!(" and {}", self.condition());
        }
        text += &format!(" then {}", self.duty(trigger));
        if self.in_hundred(25) {
            text += &format!(" unless {}", self.condition());
            if self.random.bool() {
                text += &format!(" then {}", self.duty(trigger));
            }
        }
        text
    }

    fn duty(&mut self, trigger: usize) -> String {
        let event = if self.shape == Shape::Cycles && self.in_hundred(5) {
            self.random.usize(trigger.saturating_sub(3)..=trigger)
        } else if self.in_hundred(10) {
            self.random.usize(self.events - HUBS..self.events)
        } else if self.shape == Shape::Cycles && self.in_hundred(30) {
            (trigger + self.random.usize(1..4)).min(self.events - 1)
        } else {
            self.random.usize(trigger + 1..self.events)
        };
        let prohibitions = if self.shape == Shape::Prohibitions { 40 } else { 10 };
        // A hub that hundreds of rules demand is rarely forbidden, or conflicts would be square in
        // number.
        let is_hub = event >= self.events - HUBS;
        let not = if self.in_hundred(prohibitions) && !is_hub { "not " } else { "" };
        let limit = match self.random.u8(..30) {
            0 if self.shape == Shape::Cycles => " within [1 seconds, 30 seconds]",
            0..4 => " within 5 seconds",
            4..7 => " within 30 seconds",
            7..10 => " within 300 seconds",
            _ => "",
        };
        format!("{not}E{event}{limit}")
    }

    fn relation(&mut self) -> String {
        let first = self.random.usize(..self.events - HUBS - 1);
        let second = self.random.usize(first + 1..self.events - HUBS);
        match self.random.u8(..20) {
            0..4 => format!("witness E{first} E{second}"),
            4..9 => format!("mutualExclusive E{first} E{second}"),
            9..11 => format!("happenBefore E{first} E{second}"),
            11..15 => format!("includes E{first} {}", self.condition()),
            15..17 => format!("when E{first} then {} for 60 seconds", self.condition()),
            _ => format!("measure imply {} {}", self.condition(), self.condition()),
        }
    }
}
