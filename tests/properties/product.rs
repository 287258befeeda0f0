//! Runs the product on a printed specification, and reads its JSON into the oracle's terms.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;
use wfcheck::{Check, Options, Report, Specification};

use crate::harness::{Fault, ensure};
use crate::oracle::ast::{Event, Item, Side, Sort, Spec};
use crate::oracle::eval::Goal;
use crate::oracle::print::{self, Printed, Style};
use crate::oracle::trace::{MILLION, State, Trace, Valuation};

/// Small, so that a search with no end gives up soon.
const BOUND: usize = 60;
/// Far beyond need: a verdict must not depend on the machine, so reaching it is a fault.
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Ok,
    Issue,
    Unknown,
}

/// What a verdict of one of the four checks on whole traces claims.
#[derive(Debug)]
pub enum Claim {
    Reached(Trace),
    Unreachable {
        cause: Option<Vec<Item>>,
    },
    /// A rule that overrides another is not redundant, and no trace is given.
    Needed,
    Unknown,
}

#[derive(Debug)]
pub struct Conflict {
    pub rules: Vec<usize>,
    pub relations: Vec<Item>,
    pub situation: Trace,
    pub forced: Option<bool>,
}

#[derive(Debug)]
pub struct Realizability {
    pub verdict: Verdict,
    /// The owner of each event, in order.
    pub sides: Vec<(Event, Side)>,
    /// The rules of each core, in order.
    pub cores: Vec<Vec<usize>>,
    pub more_cores: bool,
}

#[derive(Debug)]
pub struct Findings {
    /// The text that was checked.
    pub text: String,
    pub claims: Vec<(Goal, Claim)>,
    /// The situational verdict of each rule.
    pub situational: Vec<Verdict>,
    /// The rules whose situational verdict has the basis `exhaustive`.
    pub exhaustive: Vec<usize>,
    pub conflicts: Vec<Conflict>,
    pub realizability: Realizability,
}

impl Findings {
    /// Whether the rule's situational verdict is unknown, or rules out only clashes.
    pub fn is_cut_short(&self, rule: usize) -> bool {
        self.situational[rule] != Verdict::Issue && !self.exhaustive.contains(&rule)
    }
}

pub fn options() -> Options {
    Options::default().bound(BOUND).timeout(TIMEOUT).witnesses(true).jobs(1)
}

pub fn check(spec: &Spec, style: Style) -> Result<Findings, Fault> {
    check_with(spec, style, &options())
}

pub fn check_with(spec: &Spec, style: Style, options: &Options) -> Result<Findings, Fault> {
    Ok(Checked::new(spec, style, options, Check::ALL)?.findings)
}

/// A specification that the product has read and checked.
pub struct Checked {
    pub printed: Printed,
    pub parsed: Specification,
    pub report: Report,
    pub findings: Findings,
}

impl Checked {
    pub fn in_full(spec: &Spec, style: Style) -> Result<Checked, Fault> {
        Checked::new(spec, style, &options(), Check::ALL)
    }

    /// Runs only the two checks for conflicts, which also decide realizability.
    pub fn for_conflicts(spec: &Spec, style: Style) -> Result<Checked, Fault> {
        Checked::new(spec, style, &options(), &[Check::Vacuous, Check::Situational])
    }

    fn new(spec: &Spec, style: Style, options: &Options, checks: &[Check]) -> Result<Self, Fault> {
        let printed = print::spec(spec, style);
        let parsed =
            Specification::parse(&printed.text).map_err(|it| format!("rejected: {it:?}"))?;
        let report = parsed.check(&options.clone().checks(checks));
        let json = serde_json::to_value(&report).map_err(|it| it.to_string())?;
        let findings = Reader { spec, printed: &printed }.findings(&json)?;
        let subjects = |check: &Check| match check {
            Check::Insufficiency => spec.concerns.len(),
            Check::Restrictiveness => spec.purposes.len(),
            _ => spec.rules.len(),
        };
        ensure!(
            report.results.len() == checks.iter().map(subjects).sum::<usize>()
                && findings.situational.len() == spec.rules.len(),
            "results are missing: {json}"
        );
        let attributed = report.attributions.iter().map(|it| {
            (printed.items.get(&(it.line as u64)).copied(), it.sources.clone(), it.owners.clone())
        });
        let written = (0..spec.rules.len())
            .map(|it| (Some(Item::Rule(it)), print::sources(it), Vec::from_iter(print::owner(it))))
            .filter(|(_, sources, owners)| spec.has_sources && sources.len() + owners.len() > 0);
        ensure!(attributed.eq(written), "wrong sources or owners: {:?}", report.attributions);
        Ok(Checked { printed, parsed, report, findings })
    }
}

/// A state in the product's terms.
pub fn state(spec: &Spec, state: &State) -> wfcheck::State {
    let mut named = wfcheck::State::at(state.time);
    let events = (0..spec.events).filter(|&it| state.events.has(it));
    named.events = events.map(print::event_name).collect();
    for (measure, (sort, value)) in spec.measures.iter().zip(state.measures).enumerate() {
        let value = match sort {
            Sort::Boolean => (value == 1).into(),
            Sort::Numeric => value.into(),
            Sort::Decimal => decimal(value),
            Sort::Scale { .. } => print::level_name(measure, value).as_str().into(),
        };
        named.measures.insert(print::measure_name(measure), value);
    }
    named
}

pub fn decimal(millionths: i64) -> wfcheck::Value {
    serde_json::from_str(&print::decimal(millionths)).expect("a number is a value")
}

/// A trace in the product's JSON.
pub fn trace(spec: &Spec, printed: &Printed, json: &Value) -> Result<Trace, Fault> {
    Reader { spec, printed }.trace(json)
}

struct Reader<'a> {
    spec: &'a Spec,
    printed: &'a Printed,
}

fn list<T>(json: &Value, read: impl Fn(&Value) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    json.as_array().ok_or_else(|| format!("not a list: {json}"))?.iter().map(read).collect()
}

fn verdict(json: &Value) -> Result<Verdict, Fault> {
    match json["verdict"].as_str() {
        Some("ok") => Ok(Verdict::Ok),
        Some("issue") => Ok(Verdict::Issue),
        Some("unknown") if json["reason"] != "timeout" => Ok(Verdict::Unknown),
        _ => Err(format!("no usable verdict: {json}")),
    }
}

impl Reader<'_> {
    fn findings(&self, json: &Value) -> Result<Findings, Fault> {
        let mut findings = Findings {
            text: self.printed.text.clone(),
            claims: Vec::new(),
            situational: Vec::new(),
            exhaustive: Vec::new(),
            conflicts: list(&json["conflicts"], |it| self.conflict(it))?,
            realizability: self.realizability(&json["realizability"])?,
        };
        let mut guards = BTreeSet::new();
        for result in json["results"].as_array().ok_or("no results")? {
            let verdict = verdict(result)?;
            let goal = match (result["check"].as_str(), self.item(result)?) {
                (Some("situational"), Item::Rule(i)) if i == findings.situational.len() => {
                    findings.situational.push(verdict);
                    findings.exhaustive.extend((result["basis"] == "exhaustive").then_some(i));
                    continue;
                }
                (Some("vacuous"), Item::Rule(i)) if self.spec.rules[i].is_guard() => {
                    let is_bare = result["trace"].is_null() && result["because"].is_null();
                    ensure!(
                        verdict == Verdict::Ok && is_bare,
                        "a guard is never vacuous: {result}"
                    );
                    ensure!(guards.insert(i), "twice: {result}");
                    continue;
                }
                (Some("vacuous"), Item::Rule(i)) => Goal::Fire(i),
                (Some("redundancy"), Item::Rule(i)) => Goal::Break(i),
                (Some("insufficiency"), Item::Concern(i)) => Goal::Concern(i),
                (Some("restrictiveness"), Item::Purpose(i)) => Goal::Purpose(i),
                _ => return Err(format!("a result out of place: {result}")),
            };
            ensure!(findings.claims.iter().all(|(seen, _)| *seen != goal), "twice: {result}");
            let claim =
                self.claim(goal, verdict, result).map_err(|it| format!("{it}: {result}"))?;
            findings.claims.push((goal, claim));
        }
        Ok(findings)
    }

    fn claim(&self, goal: Goal, verdict: Verdict, result: &Value) -> Result<Claim, Fault> {
        let trace_is_issue = matches!(goal, Goal::Concern(_));
        Ok(match (verdict, trace_is_issue) {
            (Verdict::Unknown, _) => Claim::Unknown,
            (Verdict::Ok, _)
                if result["trace"].is_null()
                    && matches!(goal, Goal::Break(rule) if self.spec.overrides_any(rule)) =>
            {
                Claim::Needed
            }
            (Verdict::Issue, true) | (Verdict::Ok, false) => {
                Claim::Reached(self.trace(&result["trace"])?)
            }
            // A concern that the rules exclude is no issue, and so need not come with a cause.
            (Verdict::Ok, true) if result["because"].is_null() => {
                Claim::Unreachable { cause: None }
            }
            _ => Claim::Unreachable { cause: Some(list(&result["because"], |it| self.item(it))?) },
        })
    }

    fn item(&self, json: &Value) -> Result<Item, Fault> {
        let item = json["line"].as_u64().and_then(|line| self.printed.items.get(&line));
        item.copied().ok_or_else(|| format!("nothing is on the line of {json}"))
    }

    fn rules(&self, json: &Value) -> Result<Vec<usize>, Fault> {
        list(json, |json| match self.item(json)? {
            Item::Rule(rule) => Ok(rule),
            _ => Err(format!("not a rule: {json}")),
        })
    }

    fn event(&self, name: &Value) -> Option<Event> {
        (0..self.spec.events).find(|&it| *name == print::event_name(it))
    }

    fn conflict(&self, json: &Value) -> Result<Conflict, Fault> {
        Ok(Conflict {
            rules: self.rules(&json["rules"])?,
            relations: list(&json["relations"], |it| self.item(it))?,
            situation: self.trace(&json["situation"])?,
            forced: json["forced"].as_bool(),
        })
    }

    fn realizability(&self, json: &Value) -> Result<Realizability, Fault> {
        let owned = |key: &str, side| {
            list(&json[key], |it| Ok((self.event(it).ok_or(format!("not an event: {it}"))?, side)))
        };
        let mut sides =
            [owned("environment", Side::Environment)?, owned("system", Side::System)?].concat();
        sides.sort_by_key(|&(event, _)| event);
        let mut cores = list(&json["cores"], |it| self.rules(&it["rules"]))?;
        cores.iter_mut().for_each(|core| core.sort_unstable());
        Ok(Realizability {
            verdict: verdict(json)?,
            sides,
            cores,
            more_cores: json["more_cores"] == true,
        })
    }

    fn trace(&self, json: &Value) -> Result<Trace, Fault> {
        let trace = list(json, |it| self.state(it).ok_or_else(|| format!("not a state: {it}")))?;
        ensure!(trace.is_sorted_by(|a, b| a.time < b.time), "times do not increase: {json}");
        Ok(trace)
    }

    fn state(&self, json: &Value) -> Option<State> {
        let mut measures = Valuation::default();
        for (name, value) in json["measures"].as_object().into_iter().flatten() {
            let measure =
                (0..self.spec.measures.len()).find(|&it| *name == print::measure_name(it))?;
            measures[measure] = match self.spec.measures[measure] {
                Sort::Boolean => value.as_bool()?.into(),
                Sort::Numeric => value.as_i64()?,
                Sort::Decimal => (value.as_f64()? * MILLION as f64).round() as i64,
                Sort::Scale { levels } => {
                    (0..levels).find(|&it| *value == print::level_name(measure, it))?
                }
            };
        }
        Some(State {
            time: json["time"].as_i64().filter(|&time| time >= 0)?,
            events: json["events"]
                .as_array()?
                .iter()
                .map(|it| self.event(it))
                .collect::<Option<_>>()?,
            measures,
        })
    }
}
