//! Reads the text of a proof, and checks it step by step.

use thiserror::Error;
use typed_arena::Arena;

use super::ground::Attribute;
use super::kernel::{Kernel, Lemmas};
use super::parse::{Names, Parsed, Parser};
use super::write::Text;
use super::{MAGIC, Step, VERSION};
use crate::logic::fol::{End, Formula, Signature};

/// The rules that version 2 adds.
const LATER_RULES: [&str; 6] = ["farkas", "latest", "define", "peel", "further", "compare"];

/// The rules of version 1.
const RULES: [&str; 16] = [
    "input",
    "push",
    "split",
    "name",
    "unfold",
    "exists",
    "present",
    "forall",
    "first",
    "last",
    "agree",
    "least",
    "most",
    "cycle",
    "arithmetic",
    "propagate",
];

/// A text that is not a proof at all.
#[derive(Debug, PartialEq, Eq, Error)]
pub(crate) enum Unreadable {
    #[error("it does not start with `{MAGIC}` and a version")]
    NotAProof,
    #[error("it is in version {0} of the format, and this program reads up to version {VERSION}")]
    UnknownVersion(u64),
    #[error("it has no `claim` line")]
    NoClaim,
    #[error("line {0} is not a step of the form `NUMBER RULE ARGUMENTS : FACT`")]
    NotAStep(usize),
}

/// A proof that does not prove its claim.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Invalid {
    /// The number of the step at fault, unless the fault is in the claim.
    pub step: Option<u64>,
    pub line: usize,
    pub reason: String,
}

/// A valid proof.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Checked {
    pub steps: usize,
    /// How many lemmas Z3 was asked about.
    pub solver_lemmas: usize,
}

struct Line<'t> {
    line: usize,
    number: u64,
    rule: &'t str,
    arguments: &'t str,
    fact: &'t str,
}

/// A proof that has been split into its claim and its steps, none of which has been checked yet.
pub(crate) struct Document<'t> {
    pub version: u64,
    /// What follows the word `claim`, and each later line before the first step, with its line.
    pub claim: Vec<(usize, &'t str)>,
    steps: Vec<Line<'t>>,
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl<'t> Document<'t> {
    pub fn parse(text: &'t str) -> Result<Self, Unreadable> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let mut lines =
            lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')).peekable();
        let version = lines.next().and_then(|(_, it)| it.strip_prefix(MAGIC)?.trim().parse().ok());
        let version = version.ok_or(Unreadable::NotAProof)?;
        if !(1..=VERSION).contains(&version) {
            return Err(Unreadable::UnknownVersion(version));
        }
        let claim =
            lines.next().and_then(|(line, text)| Some((line, text.strip_prefix("claim ")?)));
        let mut claim = vec![claim.ok_or(Unreadable::NoClaim)?];
        claim.extend(std::iter::from_fn(|| lines.next_if(|(_, text)| text.starts_with("at "))));
        let step = |line, text: &'t str| {
            let (head, fact) = text.split_once(" : ")?;
            let (number, rest) = first_word(head);
            let (rule, arguments) = first_word(rest);
            let number = number.parse().ok()?;
            let is_known = RULES.contains(&rule) || (LATER_RULES.contains(&rule) && version >= 2);
            is_known.then_some(Line { line, number, rule, arguments, fact })
        };
        let steps = lines.map(|(line, text)| step(line, text).ok_or(Unreadable::NotAStep(line)));
        Ok(Document { version, claim, steps: steps.collect::<Result<_, _>>()? })
    }

    /// `input` gives the formula of an input by its name, or says why the claim does not allow it.
    pub fn check(
        &self,
        signature: &Signature,
        lemmas: Lemmas,
        input: impl Fn(&str) -> Result<Formula, String>,
    ) -> Result<Checked, Invalid> {
        let (names, formulas) = (Names::new(signature), Arena::new());
        let mut kernel = Kernel::new(signature, &formulas, lemmas);
        for (place, line) in self.steps.iter().enumerate() {
            let invalid = |reason| Invalid { step: Some(line.number), line: line.line, reason };
            let earlier = &self.steps[..place];
            if earlier.last().is_some_and(|before| before.number >= line.number) {
                return Err(invalid("its number is not above that of the step before".to_owned()));
            }
            let step = line.step(earlier, &names, &input).map_err(invalid)?;
            kernel.apply(&step, Formula::clone).map_err(|flaw| invalid(flaw.to_string()))?;
            let states_its_clause = matches!(
                step,
                Step::Cycle(_) | Step::Farkas(..) | Step::Arithmetic(_) | Step::Propagate(..)
            );
            let mut derived = String::new();
            Text { signature }.fact(&mut derived, &kernel.facts[place]);
            if !states_its_clause && !derived.split_whitespace().eq(line.fact.split_whitespace()) {
                let source =
                    if line.rule == "input" { "the translation gives" } else { "its rule gives" };
                let shown: String = derived.chars().take(300).collect();
                return Err(invalid(format!(
                    "it does not state what {source}, which is `{shown}`"
                )));
            }
        }
        if !kernel.is_refuted() {
            let last = self.steps.last();
            return Err(Invalid {
                step: last.map(|last| last.number),
                line: last.map_or(self.claim[0].0, |last| last.line),
                reason: "the proof ends without a contradiction".to_owned(),
            });
        }
        let solver_lemmas = self.steps.iter().filter(|line| line.rule == "arithmetic").count();
        Ok(Checked { steps: self.steps.len(), solver_lemmas })
    }
}

impl Line<'_> {
    fn step(
        &self,
        earlier: &[Line],
        names: &Names,
        input: impl Fn(&str) -> Parsed<Formula>,
    ) -> Parsed<Step<Formula>> {
        let premise = |arguments: &mut Parser| {
            let number = arguments.number()?;
            let place = earlier.binary_search_by_key(&number, |line| line.number);
            place.map_err(|_| format!("it needs step {number}, which does not come before it"))
        };
        let whole =
            |parser: &Parser| if parser.is_done() { Ok(()) } else { parser.expected("the end") };
        let clause = || {
            let mut fact = Parser::new(names, self.fact);
            let clause = fact.clause()?;
            whole(&fact).map(|()| clause)
        };
        let end = if matches!(self.rule, "first" | "least") { End::First } else { End::Last };
        let arguments = &mut Parser::new(names, self.arguments);
        let step = match self.rule {
            "input" => return input(self.arguments).map(Step::Input),
            "push" => Step::Push(premise(arguments)?),
            "split" => {
                Step::Split(premise(arguments)?, arguments.number::<usize>()?.wrapping_sub(1))
            }
            "name" => Step::Name(premise(arguments)?, arguments.numbered("?")?),
            "unfold" => Step::Unfold(premise(arguments)?, arguments.numbered("?")?),
            "exists" => Step::Exists(premise(arguments)?, witnesses(arguments)?),
            "present" => Step::Present(premise(arguments)?),
            "forall" => Step::Forall(premise(arguments)?, arguments.object()?),
            "first" | "last" => Step::Finite(arguments.class()?, end),
            "latest" => Step::Latest(arguments.object()?),
            "define" => Step::Define(arguments.object()?),
            "peel" => {
                Step::Peel(premise(arguments)?, arguments.object()?, arguments.numbered("$")?)
            }
            "further" => Step::Further(premise(arguments)?, witnesses(arguments)?),
            "compare" => {
                Step::Compare(arguments.object()?, arguments.object()?, witnesses(arguments)?)
            }
            "agree" => {
                let (from, to) = (arguments.object()?, arguments.object()?);
                let attribute = arguments.field(&to)?.map_or(Attribute::Presence, Attribute::Field);
                Step::Agree(from, to, attribute)
            }
            "least" | "most" => {
                let object = arguments.object()?;
                let field =
                    arguments.field(&object)?.map_or_else(|| arguments.expected("a field"), Ok)?;
                Step::Bound(object, field, end)
            }
            "cycle" => Step::Cycle(clause()?),
            "farkas" => Step::Farkas(clause()?, all(arguments, |parser| parser.integer())?),
            "arithmetic" => Step::Arithmetic(clause()?),
            _ => Step::Propagate(clause()?, all(arguments, premise)?),
        };
        whole(arguments).map(|()| step)
    }
}

fn witnesses(parser: &mut Parser) -> Parsed<Vec<u32>> {
    all(parser, |parser| parser.numbered("$"))
}

fn all<T>(parser: &mut Parser, one: impl Fn(&mut Parser) -> Parsed<T>) -> Parsed<Vec<T>> {
    std::iter::from_fn(|| (!parser.is_done()).then(|| one(parser))).collect()
}
