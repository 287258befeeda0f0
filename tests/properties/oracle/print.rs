//! Writes a specification as SLEEC text, one item a line.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::ast::*;
use super::parts::Parts;
use super::trace::{MILLION, State};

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
    /// The line of each priority.
    pub priorities: Vec<u64>,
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

/// The sources of a rule, in a specification that has sources.
pub fn sources(rule: usize) -> Vec<String> {
    (0..(rule + 1) % 3).map(|part| format!("Act Art. {rule}({part})")).collect()
}

pub fn owner(rule: usize) -> Option<String> {
    rule.is_multiple_of(2).then(|| format!("Officer of ward {rule}"))
}

/// A number of millionths, with the fewest digits.
pub fn decimal(millionths: i64) -> String {
    let (sign, size) = (if millionths < 0 { "-" } else { "" }, millionths.abs());
    let text = format!("{sign}{}.{:06}", size / MILLION, size % MILLION);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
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
    // A priority has to tell the rules apart by their names.
    let style = Style {
        repeat_names: style.repeat_names && spec.groups.is_empty() && spec.priorities.is_empty(),
        ..style
    };
    let mut lines = style.definitions(spec);
    let (mut items, mut priorities) = (BTreeMap::new(), Vec::new());
    let mut block = |name: &str, item: fn(usize) -> Item, bodies: Vec<String>| {
        if bodies.is_empty() && name != "rule" {
            return;
        }
        lines.push(format!("{name}_start"));
        for (index, body) in bodies.iter().enumerate() {
            let mut line = format!("    {body}");
            if name == "rule" && spec.has_sources {
                lines
                    .extend(sources(index).iter().map(|it| format!("    // wfcheck: source {it}")));
                line.extend(owner(index).map(|it| format!(" // wfcheck: owner {it}")));
            }
            lines.push(line);
            items.insert(lines.len() as u64, item(index));
        }
        if name == "rule" {
            for priority in &spec.priorities {
                lines.push(format!(
                    "    {} overrides {}",
                    side(&priority.higher),
                    side(&priority.lower)
                ));
                priorities.push(lines.len() as u64);
            }
            for (index, rules) in spec.groups.iter().enumerate().filter(|it| !it.1.is_empty()) {
                let rules = rules.iter().map(|rule| format!("R{rule}")).join(", ");
                lines.push(format!("    group g{index}: {rules}"));
            }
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
    Printed { text: lines.join("\n") + "\n", items, priorities }
}

fn side(names: &[Name]) -> String {
    let name = |name: &Name| match name {
        Name::Rule(rule) => format!("R{rule}"),
        Name::Group(group) => format!("g{group}"),
    };
    names.iter().map(name).join(", ")
}

/// Whether a rule compares the measure with a decimal, which makes it one even if it is `numeric`.
fn is_compared_with_a_decimal(spec: &Spec, measure: Measure) -> bool {
    Parts::of(spec, spec.rule_items()).conditions.iter().any(|condition| {
        matches!(condition, Condition::Compare(Number::Measure(it), _, Number::Decimal(_)) if *it == measure)
    })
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
                Sort::Decimal if is_compared_with_a_decimal(spec, measure) => {
                    self.spell("decimal", "numeric").to_owned()
                }
                Sort::Decimal => "decimal".to_owned(),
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
        lines.extend(
            spec.fluents.iter().enumerate().map(|(i, it)| format!("    {}", self.fluent(i, it))),
        );
        lines.push("def_end".to_owned());
        lines
    }

    fn fluent(self, index: usize, fluent: &Fluent) -> String {
        let [from, until] =
            [&fluent.from, &fluent.until].map(|it| it.iter().map(|&it| event_name(it)).join(", "));
        if self.variants && !until.is_empty() && !fluent.initially {
            return format!("fluent s{index} <{{{from}}}, {{{until}}}>");
        }
        let word = if until.is_empty() { "" } else { " until " };
        let initially = if fluent.initially { " initially true" } else { "" };
        format!("state s{index}: from {from}{word}{until}{initially}")
    }

    fn measure(self, measure: Measure) -> String {
        self.braced(measure_name(measure))
    }

    fn braced(self, name: String) -> String {
        match self.dialect {
            Dialect::Legos => format!("{{{name}}}"),
            Dialect::Tk => name,
        }
    }

    fn in_the_last(self, look_back: &LookBack) -> String {
        let length = look_back.length.as_ref();
        length.map(|it| format!(" in the last {}", self.duration(it))).unwrap_or_default()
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
            Number::Decimal(millionths) => (decimal(*millionths), Binding::Atom),
            Number::Abs(a) => (format!("abs({})", self.number(a, Binding::Sum)), Binding::Atom),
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
        let count =
            |it: &LookBack| format!("count of {}{}", event_name(it.event), self.in_the_last(it));
        let written = match condition {
            Condition::Truth(truth) => (truth.to_string(), Binding::Atom),
            Condition::Flag(measure) => (self.measure(*measure), Binding::Atom),
            Condition::Compare(a, op, b) => compare(sum(a), *op, sum(b)),
            &Condition::MeasureToLevel(m, op, l) => compare(self.measure(m), op, level_name(m, l)),
            &Condition::LevelToMeasure(l, op, m) => compare(level_name(m, l), op, self.measure(m)),
            Condition::Fluent(fluent) => (self.braced(format!("s{fluent}")), Binding::Atom),
            Condition::Happened(it) => (
                format!("{} happened{}", event_name(it.event), self.in_the_last(it)),
                Binding::Comparison,
            ),
            Condition::CountToNumber(it, op, number) => compare(count(it), *op, sum(number)),
            Condition::NumberToCount(number, op, it) => compare(sum(number), *op, count(it)),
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
            Unit::Months => self.spell("months", "month"),
            Unit::Years => self.spell("years", "year"),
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
            Limit::Immediately => " immediately".to_owned(),
            Limit::Every(period) => format!(" every {}", self.duration(period)),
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
        let condition = trigger.condition.as_ref().map(|it| self.condition(it, Binding::Junction));
        let text = trigger.event.map(event_name).into_iter().chain(condition).join(" and ");
        if trigger.event.is_some() { text } else { format!("{text} becomes true") }
    }

    fn rule(self, index: usize, rule: &Rule) -> String {
        let number = if self.repeat_names { 0 } else { index };
        let mark = self.spell("", [" :=", ":"][index % 2]);
        let mut body = match &rule.response {
            Some(it) => format!("when {} then {}", self.trigger(&rule.trigger), self.response(it)),
            None => self.guard(&rule.trigger),
        };
        if let Some(response) = &rule.if_overridden {
            let text =
                if self.variants { self.response(response) } else { self.inner(response, false) };
            body += &format!(" if overridden then {text}");
        }
        format!("R{number}{mark} {body}")
    }

    fn guard(self, trigger: &Trigger) -> String {
        let event = trigger.event.expect("a guard has an event");
        let name = event_name(event);
        match &trigger.condition {
            Some(Condition::CountToNumber(
                LookBack { event: counted, length: Some(length) },
                Comparison::AtLeast,
                most @ (Number::Literal(1..) | Number::Constant(_)),
            )) if *counted == event => {
                let most = self.number(most, Binding::Atom);
                format!("at most {most} {name} within {}", self.duration(length))
            }
            Some(it) => format!("never {name} when {}", self.condition(it, Binding::Junction)),
            None => format!("never {name}"),
        }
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
