//! What a proof claims, and the inputs that it may therefore use.

use itertools::Itertools;

use super::names::Names;
use crate::analysis::translate::Premise;
use crate::logic::proof::Invalid;
use crate::sleec::spec::{EventId, FixedPoint, MeasureId, MeasureKind, RuleId};
use crate::sleec::trace::{State, Trace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// No trace obeys all rules and fires this one.
    Vacuous(RuleId),
    /// No trace obeys the other rules and breaks this one.
    Redundant(RuleId),
    /// No trace obeys all rules and shows this purpose.
    Blocked(usize),
    /// No trace obeys all rules and shows this concern.
    Prevented(usize),
    /// No continuation of this situation obeys these rules.
    Conflict { rules: Vec<RuleId>, situation: Trace },
}

impl Claim {
    pub(super) fn allows(&self, premise: Premise) -> bool {
        match (self, premise) {
            (_, Premise::Relation(_) | Premise::InState(_) | Premise::Beginning) => true,
            (Claim::Redundant(subject), Premise::Rule(rule)) => *subject != rule,
            (Claim::Conflict { rules, .. }, Premise::Rule(rule) | Premise::Unaided(rule)) => {
                rules.contains(&rule)
            }
            (_, Premise::Rule(_)) => true,
            (Claim::Vacuous(subject), Premise::Fires(rule))
            | (Claim::Redundant(subject), Premise::Breaks(rule)) => *subject == rule,
            (Claim::Blocked(subject), Premise::Purpose(index))
            | (Claim::Prevented(subject), Premise::Concern(index)) => *subject == index,
            (
                Claim::Conflict { .. },
                Premise::StatesKept | Premise::EventKept(_) | Premise::MeasureKept(_),
            ) => true,
            _ => false,
        }
    }

    /// Empty, unless this is a conflict.
    pub fn situation(&self) -> &Trace {
        static NONE: Trace = Trace { states: Vec::new() };
        match self {
            Claim::Conflict { situation, .. } => situation,
            _ => &NONE,
        }
    }

    pub(super) fn title(&self, names: &Names) -> String {
        let rule = |rule: &RuleId| names.rules.name(rule.index());
        match self {
            Claim::Vacuous(subject) => format!("vacuous {}", rule(subject)),
            Claim::Redundant(subject) => format!("redundant {}", rule(subject)),
            Claim::Blocked(purpose) => format!("blocked {}", names.purposes.name(*purpose)),
            Claim::Prevented(concern) => format!("prevented {}", names.concerns.name(*concern)),
            Claim::Conflict { rules, .. } => {
                format!("conflict {}", rules.iter().map(rule).join(" "))
            }
        }
    }

    pub(super) fn text(&self, names: &Names) -> String {
        let state = |state: &State| {
            let events =
                state.events.iter().map(|event| format!(" {}", names.events.name(event.index())));
            let measures = state.measures.iter().map(|&(id, value)| {
                let value = match names.spec[id].kind {
                    MeasureKind::Decimal => FixedPoint::from_millionths(value),
                    _ => value.into(),
                };
                format!(" {}={value}", names.measures.name(id.index()))
            });
            format!("\nat {}{}", state.time, events.chain(measures).join(""))
        };
        format!("claim {}{}", self.title(names), self.situation().states.iter().map(state).join(""))
    }

    pub(super) fn read(lines: &[(usize, &str)], names: &Names) -> Result<Claim, Invalid> {
        let at = |line| move |reason| Invalid { step: None, line, reason };
        let states =
            lines[1..].iter().map(|&(line, text)| read_state(text, names).map_err(at(line)));
        let situation = Trace { states: states.try_collect()? };
        let rule = |name: &&str| names.rules.place(name).map(RuleId::new);
        let (line, text) = lines[0];
        match &text.split_whitespace().collect_vec()[..] {
            ["conflict", rules @ ..] => {
                let rules = rules.iter().map(rule).try_collect();
                rules.map(|rules| Claim::Conflict { rules, situation })
            }
            _ if !situation.states.is_empty() => Err("only a conflict has a situation".to_owned()),
            ["vacuous", name] => rule(name).map(Claim::Vacuous),
            ["redundant", name] => rule(name).map(Claim::Redundant),
            ["blocked", name] => names.purposes.place(name).map(Claim::Blocked),
            ["prevented", name] => names.concerns.place(name).map(Claim::Prevented),
            _ => Err(format!("`{text}` is no claim about a SLEEC specification")),
        }
        .map_err(at(line))
    }
}

fn read_state(text: &str, names: &Names) -> Result<State, String> {
    let number =
        |text: &str| text.parse::<i64>().map_err(|_| format!("`{text}` is not a whole number"));
    let mut words = text.split_whitespace().skip(1);
    let mut state = State::at(number(words.next().unwrap_or_default())?);
    for word in words {
        let Some((name, value)) = word.split_once('=') else {
            state.add(EventId::new(names.events.place(word)?));
            continue;
        };
        let measure = MeasureId::new(names.measures.place(name)?);
        let value = match names.spec[measure].kind {
            MeasureKind::Decimal => (FixedPoint::parse(value).and_then(FixedPoint::as_millionths))
                .ok_or_else(|| format!("`{name}` cannot be {value}"))?,
            _ => number(value)?,
        };
        let is_in_range = match &names.spec[measure].kind {
            MeasureKind::Boolean => (0..2).contains(&value),
            MeasureKind::Scale(levels) => (0..levels.len() as i64).contains(&value),
            MeasureKind::Numeric | MeasureKind::Decimal => true,
        };
        if !is_in_range {
            return Err(format!("`{name}` cannot be {value}"));
        }
        state.set(measure, value);
    }
    Ok(state)
}
