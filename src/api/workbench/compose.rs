//! Writes a rule from the parts that were picked in a form.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysis::explain::English;
use crate::api::Error;
use crate::api::editor::{Document, insertion};
use crate::base::diagnostic::quote;
use crate::base::source::Span;
use crate::sleec::spec::{MeasureKind, Spec};
use crate::sleec::syntax::tokens::{TokenKind, tokens};
use crate::sleec::syntax::words::{BlockKind, Word, normalise};

/// A part that is left empty is not written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::api) struct Parts {
    name: String,
    why: String,
    /// A guard has only its trigger, which is the event that it forbids, and conditions.
    is_guard: bool,
    trigger: String,
    conditions: Vec<Test>,
    is_forbidden: bool,
    event: String,
    /// A unit of time, `eventually`, or empty for at once.
    unit: String,
    amount: String,
    until: String,
    exceptions: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Test {
    measure: String,
    /// `is`, `is not` or the sign of a comparison.
    comparison: String,
    value: String,
}

/// The names that the form and the trial offer.
pub(super) fn vocabulary(spec: &Spec) -> Value {
    let is_free = |name: &String| spec.rules.iter().all(|it| it.item.name != *name);
    let names = (spec.rules.len() + 1..).map(|number| format!("R{number}"));
    let measures = spec.measures.iter().map(|it| measure(&it.item.name, &it.kind));
    let states = spec.fluents.iter().map(|it| measure(&it.item.name, &MeasureKind::Boolean));
    json!({
        "free_name": names.into_iter().find(is_free),
        "events": spec.events.iter().map(|it| &it.item.name).collect_vec(),
        "measures": measures.chain(states).collect_vec(),
    })
}

pub(super) fn measure(name: &str, kind: &MeasureKind) -> Value {
    let (kind, levels) = match kind {
        MeasureKind::Boolean => ("boolean", &[][..]),
        MeasureKind::Numeric => ("numeric", &[][..]),
        MeasureKind::Decimal => ("decimal", &[][..]),
        MeasureKind::Scale(levels) => ("scale", &levels[..]),
    };
    json!({"name": name, "kind": kind, "levels": levels})
}

struct Writer<'s> {
    spec: &'s Spec,
    /// Those of the names that are new.
    definitions: Vec<String>,
}

fn name(text: &str, what: &str) -> Result<String, Error> {
    let text = text.trim();
    match tokens(text, Span::new(0, text.len())).map(|it| it.kind).collect_vec()[..] {
        [] => Err(Error::request(format!("Fill in {what}."))),
        [TokenKind::Word(Word::Name)] => Ok(normalise(text).into_owned()),
        [TokenKind::Word(_)] => Err(Error::request(format!(
            "{} is a word of the language. Pick another name.",
            quote(text)
        ))),
        _ => Err(Error::request(format!(
            "{} cannot be a name. Write one word that starts with a letter, such as CallHelp.",
            quote(text)
        ))),
    }
}

fn number(text: &str, what: &str) -> Result<String, Error> {
    let digits = text.trim().strip_prefix('-').unwrap_or(text.trim());
    let is_number = !digits.is_empty() && digits.chars().all(|it| it.is_ascii_digit() || it == '.');
    is_number
        .then(|| text.trim().to_owned())
        .ok_or_else(|| Error::request(format!("Give a number for {what}.")))
}

impl Writer<'_> {
    fn event(&mut self, text: &str, what: &str) -> Result<String, Error> {
        let name = name(text, what)?;
        if self.spec.events.iter().all(|it| it.item.name != name) {
            self.definitions.push(format!("event {name}"));
        }
        Ok(name)
    }

    fn test(&mut self, Test { measure, comparison, value }: &Test) -> Result<String, Error> {
        let measure = name(measure, "what the condition is about")?;
        let known = self.spec.measures.iter().find(|it| it.item.name == measure).map(|it| &it.kind);
        let (test, kind) = match (comparison.as_str(), known) {
            ("is", _) => (format!("{{{measure}}}"), "boolean"),
            ("is not", _) => (format!("(not {{{measure}}})"), "boolean"),
            (sign, Some(MeasureKind::Scale(_))) => {
                (format!("({{{measure}}} {sign} {})", name(value, "a level")?), "")
            }
            (sign, _) => {
                let kind = if value.contains('.') { "decimal" } else { "numeric" };
                (format!("({{{measure}}} {sign} {})", number(value, &measure)?), kind)
            }
        };
        if known.is_none() && self.spec.fluents.iter().all(|it| it.item.name != measure) {
            self.definitions.push(format!("measure {measure}: {kind}"));
        }
        Ok(test)
    }

    fn rule(&mut self, parts: &Parts) -> Result<String, Error> {
        let (name, trigger) =
            (name(&parts.name, "the rule's name")?, self.event(&parts.trigger, "the event")?);
        if self.spec.rules.iter().any(|it| it.item.name == name) {
            return Err(Error::request(format!("There is a rule {} already.", quote(&name))));
        }
        let conditions: Vec<_> = parts.conditions.iter().map(|it| self.test(it)).try_collect()?;
        let conditions = conditions.join(" and ");
        let after = |word| {
            if conditions.is_empty() { String::new() } else { format!(" {word} {conditions}") }
        };
        if parts.is_guard {
            return Ok(format!("{name} never {trigger}{}", after("when")));
        }
        let (not, event) = (
            if parts.is_forbidden { "not " } else { "" },
            self.event(&parts.event, "what must or must not happen")?,
        );
        let mut rule = format!("{name} when {trigger}{} then {not}{event}", after("and"));
        match parts.unit.as_str() {
            "" => {}
            "eventually" if parts.until.trim().is_empty() => rule += " eventually",
            "eventually" => {}
            unit => rule += &format!(" within {} {unit}", number(&parts.amount, "the time")?),
        }
        if !parts.until.trim().is_empty() {
            // With no limit, `until` would make it last for as long as it takes.
            rule += if parts.unit.is_empty() { " immediately" } else { "" };
            rule += &format!(" until {}", self.event(&parts.until, "what ends it")?);
        }
        for exception in &parts.exceptions {
            rule += &format!(" unless {}", self.test(exception)?);
        }
        Ok(rule)
    }
}

pub(super) fn compose(document: &Document, parts: &Parts) -> Result<Value, Error> {
    let mut writer = Writer { spec: document.spec()?, definitions: Vec::new() };
    let rule = writer.rule(parts)?;
    let why = parts.why.split_whitespace().join(" ");
    let commented = if why.is_empty() { rule.clone() } else { format!("// {why}\n{rule}") };
    let definitions = writer.definitions.into_iter().unique().collect_vec();
    let items = definitions.iter().map(|it| (BlockKind::Definitions, it));
    let mut text = document.source().text().to_owned();
    for (kind, item) in items.chain([(BlockKind::Rules, &commented)]) {
        let (span, new) = insertion(&Document::new(&text), kind, item);
        text.replace_range(span.range(), &new);
    }
    let written = Document::new(&text);
    if let Some(error) = written.loaded.diagnostics.iter().find(|it| it.is_error()) {
        let help = error.help.iter().map(|it| format!("; {it}")).join("");
        return Err(Error::request(format!("This cannot be written: {}{help}.", error.message)));
    }
    let spec = written.spec()?;
    let new = spec.rule_ids().last().expect("a rule has been added");
    let english = English::new(spec).rule(new);
    Ok(
        json!({"text": text, "rule": rule, "span": spec[new].item.span, "english": english, "definitions": definitions}),
    )
}
