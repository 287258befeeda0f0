//! Writes a specification as SLEEC text, one item a line.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::ast::*;
use super::trace::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Measures in braces, and parentheses around every operator.
    Legos,
    /// Bare measures, and only the parentheses and braces that are needed.
    Tk,
}

/// Choices that must not change what the text means.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub dialect: Dialect,
    /// Use the other spelling of all that has two: `coincide`, `exists`, `:=` and so on.
    pub variants: bool,
    /// Give every rule the same name, so that only its line tells it apart.
    pub repeat_names: bool,
}

impl Style {
    pub fn from_seed(seed: u64) -> Style {
        let dialect = if seed & 1 == 0 { Dialect::Legos } else { Dialect::Tk };
        Style { dialect, variants: seed & 2 != 0, repeat_names: seed % 13 == 12 }
    }
}

pub struct Printed {
    pub text: String,
    /// The item on each line that has one.
    pub items: BTreeMap<u64, Item>,
}

pub fn event_name(event: Event) -> String {
    char::from(b'A' + event as u8).to_string()
}

pub fn measure_name(measure: Measure) -> String {
    format!("m{measure}")
}

pub fn level_name(measure: Measure, level: i64) -> String {
    format!("{}{measure}", ["low", "mid", "top"][level as usize])
}

pub fn trace(spec: &Spec, trace: &[State]) -> String {
    let state = |state: &State| {
        let events = (0..spec.events).filter(|&it| state.events.has(it)).map(event_name).join(" ");
        let measures = (0..spec.measures.len())
            .map(|measure| format!(" {}={}", measure_name(measure), state.measures[measure]));
        format!("@{} {{{events}}}{}", state.time, measures.format(""))
    };
    trace.iter().map(state).join("; ")
}

pub fn spec(spec: &Spec, style: Style) -> Printed {
    let mut lines = style.definitions(spec);
    let mut items = BTreeMap::new();
    let mut block = |name: &str, item: fn(usize) -> Item, bodies: Vec<String>| {
        if bodies.is_empty() && name != "rule" {
            return;
        }
        lines.push(format!("{name}_start"));
        for (index, body) in bodies.iter().enumerate() {
            lines.push(format!("    {body}"));
            items.insert(lines.len() as u64, item(index));
        }
        lines.push(format!("{name}_end"));
    };
    let facts = |prefix: &str, facts: &[Fact]| {
        facts.iter().enumerate().map(|(i, it)| format!("{prefix}{i} {}", style.fact(it))).collect()
    };
    let rules = spec.rules.iter().enumerate().map(|(index, rule)| style.rule(index, rule));
    block("rule", Item::Rule, rules.collect());
    block("concern", Item::Concern, facts("c", &spec.concerns));
    block("purpose", Item::Purpose, facts("p", &spec.purposes));
    block("relation", Item::Relation, spec.relations.iter().map(|it| style.relation(it)).collect());
    Printed { text: lines.join("\n") + "\n", items }
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Junction,
    Not,
    Comparison,
    Sum,
    Product,
    Minus,
    Atom,
}

impl Style {
    fn spell(self, usual: &'static str, variant: &'static str) -> &'static str {
        if self.variants { variant } else { usual }
    }

    fn definitions(self, spec: &Spec) -> Vec<String> {
        let comment = match self.dialect {
            Dialect::Legos => "// generated",
            Dialect::Tk => "/* generated */",
        };
        let mut lines = vec![format!("def_start {comment}")];
        for event in 0..spec.events {
            let side = match spec.sides.iter().find(|it| it.0 == event) {
                Some((_, Side::Environment)) => " as environment",
                Some((_, Side::System)) => " as system",
                None => "",
            };
            lines.push(format!("    event {}{side}", event_name(event)));
        }
        for (measure, sort) in spec.measures.iter().enumerate() {
            let sort = match *sort {
                Sort::Boolean => "boolean".to_owned(),
                Sort::Numeric => "numeric".to_owned(),
                Sort::Scale { levels } => {
                    format!("scale({})", (0..levels).map(|it| level_name(measure, it)).join(", "))
                }
            };
            let side = if spec.system_measures.contains(&measure) { " as system" } else { "" };
            lines.push(format!("    measure {}: {sort}{side}", measure_name(measure)));
        }
        for (index, value) in spec.constants.iter().enumerate() {
            let value = match spec.constants[..index].iter().position(|other| other == value) {
                Some(earlier) => format!("{}K{earlier}", self.spell("", "-> ")),
                None => value.to_string(),
            };
            lines.push(format!("    constant K{index} = {value}"));
        }
        lines.push("def_end".to_owned());
        lines
    }

    fn measure(self, measure: Measure) -> String {
        match self.dialect {
            Dialect::Legos => format!("{{{}}}", measure_name(measure)),
            Dialect::Tk => measure_name(measure),
        }
    }

    fn group(self, (text, binding): (String, Binding), needed: Binding) -> String {
        let needed = if self.dialect == Dialect::Legos { Binding::Atom } else { needed };
        if binding < needed { format!("({text})") } else { text }
    }

    fn number(self, number: &Number, needed: Binding) -> String {
        let infix = |a, op, b, own, tighter| {
            (format!("{} {op} {}", self.number(a, own), self.number(b, tighter)), own)
        };
        let written = match number {
            Number::Literal(n) => (n.to_string(), Binding::Atom),
            Number::Constant(index) => (format!("K{index}"), Binding::Atom),
            Number::Measure(measure) => (self.measure(*measure), Binding::Atom),
            Number::Negate(a) => (format!("-{}", self.number(a, Binding::Atom)), Binding::Minus),
            Number::Add(a, b) => infix(a, "+", b, Binding::Sum, Binding::Product),
            Number::Subtract(a, b) => infix(a, "-", b, Binding::Sum, Binding::Product),
            Number::Multiply(a, b) => infix(a, "*", b, Binding::Product, Binding::Minus),
        };
        self.group(written, needed)
    }

    fn condition(self, condition: &Condition, needed: Binding) -> String {
        let compare = |a: String, op: Comparison, b: String| {
            let op = match op {
                Comparison::Less => "<",
                Comparison::AtMost => "<=",
                Comparison::Equal => "=",
                Comparison::Unequal => "<>",
                Comparison::AtLeast => ">=",
                Comparison::Greater => ">",
            };
            (format!("{a} {op} {b}"), Binding::Comparison)
        };
        let join = |a, word, b| {
            let (a, b) = (self.condition(a, Binding::Junction), self.condition(b, Binding::Not));
            (format!("{a} {word} {b}"), Binding::Junction)
        };
        let atom = |a| self.condition(a, Binding::Atom);
        let sum = |a| self.number(a, Binding::Sum);
        let written = match condition {
            Condition::Truth(truth) => (truth.to_string(), Binding::Atom),
            Condition::Flag(measure) => (self.measure(*measure), Binding::Atom),
            Condition::Compare(a, op, b) => compare(sum(a), *op, sum(b)),
            &Condition::MeasureToLevel(m, op, l) => compare(self.measure(m), op, level_name(m, l)),
            &Condition::LevelToMeasure(l, op, m) => compare(level_name(m, l), op, self.measure(m)),
            Condition::Not(a) => (format!("not {}", self.condition(a, Binding::Not)), Binding::Not),
            Condition::And(a, b) => join(a, "and", b),
            Condition::Or(a, b) => join(a, "or", b),
            Condition::Same(a, b) => compare(atom(a), Comparison::Equal, atom(b)),
            Condition::Differ(a, b) => compare(atom(a), Comparison::Unequal, atom(b)),
        };
        self.group(written, needed)
    }

    fn duration(self, duration: &Duration) -> String {
        let unit = match duration.unit {
            Unit::Seconds => "seconds",
            Unit::Minutes => "minutes",
            Unit::Hours => "hours",
            Unit::Days => "days",
        };
        format!("{} {unit}", self.number(&duration.amount, Binding::Sum))
    }

    fn simple(self, simple: &Simple) -> String {
        let not = if simple.forbidden { "not " } else { "" };
        let limit = match &simple.limit {
            Limit::Now => String::new(),
            Limit::Within(upper) => format!(" within {}", self.duration(upper)),
            Limit::Between(lower, upper) => {
                format!(" within [{}, {}]", self.duration(lower), self.duration(upper))
            }
            Limit::Eventually => " eventually".to_owned(),
        };
        let mut text = format!("{not}{}{limit}", event_name(simple.event));
        if let Some(until) = simple.until {
            text += &format!(" until {}", event_name(until));
        }
        if let Some(fallback) = &simple.otherwise {
            // Without braces, the `else` that follows would attach to the fallback.
            text += &format!(" otherwise {}", self.inner(fallback, simple.alternative.is_some()));
        }
        if let Some(alternative) = &simple.alternative {
            text += &format!(" else {}", self.inner(alternative, false));
        }
        text
    }

    fn inner(self, response: &Response, braced: bool) -> String {
        let text = self.response(response);
        if braced || self.dialect == Dialect::Legos || !response.defeaters.is_empty() {
            format!("{{ {text} }}")
        } else {
            text
        }
    }

    fn response(self, response: &Response) -> String {
        let mut text = self.simple(&response.base);
        for defeater in &response.defeaters {
            text += &format!(" unless {}", self.condition(&defeater.condition, Binding::Junction));
            if let Some(response) = &defeater.response {
                text += &format!(" then {}", self.inner(response, false));
            }
        }
        text
    }

    fn trigger(self, trigger: &Trigger) -> String {
        let event = event_name(trigger.event);
        match &trigger.condition {
            Some(it) => format!("{event} and {}", self.condition(it, Binding::Junction)),
            None => event,
        }
    }

    fn rule(self, index: usize, rule: &Rule) -> String {
        let number = if self.repeat_names { 0 } else { index };
        let mark = self.spell("", [" :=", ":"][index % 2]);
        let Trigger { event, condition } = &rule.trigger;
        let body = match (&rule.response, condition) {
            (Some(response), _) => {
                format!("when {} then {}", self.trigger(&rule.trigger), self.response(response))
            }
            (None, Some(it)) => {
                format!(
                    "never {} when {}",
                    event_name(*event),
                    self.condition(it, Binding::Junction)
                )
            }
            (None, None) => format!("never {}", event_name(*event)),
        };
        format!("R{number}{mark} {body}")
    }

    fn fact(self, fact: &Fact) -> String {
        let mut text = format!("{} {}", self.spell("when", "exists"), self.trigger(&fact.trigger));
        for (index, response) in fact.responses.iter().enumerate() {
            // A later `then` could be taken for that of a defeater.
            let word = if index == 0 { self.spell("then", "while") } else { "while" };
            text += &format!(" {word} {}", self.response(response));
        }
        if let Some(other) = &fact.meanwhile {
            text += &format!(" meanwhile ({})", self.fact(other));
        }
        text
    }

    fn relation(self, relation: &Relation) -> String {
        let atom = |p| self.condition(p, Binding::Atom);
        let events = |word, a, b| format!("{word} {} {}", event_name(a), event_name(b));
        let measures = |word, p, q| format!("measure {word} {} {}", atom(p), atom(q));
        let mixed = |word, event, p| format!("{word} {} {}", event_name(event), atom(p));
        let span = |start, p| format!("when {} then {}", self.trigger(start), atom(p));
        match relation {
            &Relation::Witness(a, b) => events("witness", a, b),
            &Relation::Equal(a, b) => events(self.spell("equal", "coincide"), a, b),
            &Relation::Exclusive(a, b) => {
                let older = ["conflict", "isContradictoryWith"][a % 2];
                events(self.spell("mutualExclusive", older), a, b)
            }
            &Relation::HappenBefore(a, b) => events("happenBefore", a, b),
            Relation::Imply(p, q) => measures("imply", p, q),
            Relation::Iff(p, q) => measures("iff", p, q),
            Relation::Invariant(p) => format!("measure invariant {}", atom(p)),
            Relation::NeverBoth(p, q) => measures(self.spell("mutualExclusive", "conflict"), p, q),
            Relation::Opposite(p, q) => measures(self.spell("opposite", "negate"), p, q),
            Relation::Includes(event, p) => mixed(self.spell("includes", "effect"), *event, p),
            Relation::Forbid(event, p) => mixed("forbid", *event, p),
            Relation::Causation(event, p) => mixed("causation", *event, p),
            Relation::Until(start, p, None) => span(start, p),
            Relation::Until(start, p, Some(end)) => {
                format!("{} until {}", span(start, p), self.trigger(end))
            }
            Relation::For(start, p, length) => {
                format!("{} for {}", span(start, p), self.duration(length))
            }
        }
    }
}
