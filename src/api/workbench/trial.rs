//! Plays some steps to the monitor, and tells where they lead.

use itertools::Itertools;
use serde_json::{Value, json};

use super::compose;
use crate::analysis::checks::Allowance;
use crate::analysis::checks::monitor::{Act, Advice, Advisor, Content, Danger, Duty, with_advisor};
use crate::analysis::explain::{English, Explainer, MonitorWords, clock};
use crate::api::{Error, Options};
use crate::base::escape::visible;
use crate::base::wording::list;
use crate::report::html::fragment;
use crate::report::json::{State, Value as Named};
use crate::sleec::spec::{DutyKind, EventId, MeasureId, RuleId, Sides, Spec, Ties};
use crate::sleec::trace::{self, Time, Trace};

pub(super) struct Played {
    /// It has a state at 0, and every measure in every state.
    pub trace: Trace,
    pub advice: Advice,
    /// The system's events that it may do now.
    pub allowed: Vec<EventId>,
    pub shown: Value,
}

pub(super) fn play(spec: &Spec, steps: &[State], options: &Options) -> Result<Played, Error> {
    let settings = (&options.settings, Allowance::BESIDE_THE_CHECKS, &Default::default());
    with_advisor(spec, settings, options.control(), |advisor| follow(advisor, steps)).map_err(
        |why| {
            // The rest is advice about logs.
            let cause = why.split("; ").next().unwrap_or_default();
            Error::request(format!("This story does not fit the rules as they are now: {cause}."))
        },
    )
}

fn follow(advisor: &mut Advisor, steps: &[State]) -> Result<Played, String> {
    let (spec, mut start) = (advisor.spec(), trace::State::at(0));
    let measures = (0..spec.measures.len()).map(MeasureId::new).collect_vec();
    measures.iter().for_each(|&it| start.set(it, advisor.stand_in(it)));
    let values =
        measures.iter().map(|&it| (spec[it].item.name.clone(), Named::of(spec, it, &start)));
    let first = State { measures: values.collect(), ..State::at(0) };
    let (mut trace, mut advice) = (Trace { states: vec![start.clone()] }, None);
    for step in [&first].into_iter().chain(steps) {
        let answer = advisor.answer(json!(step).to_string().as_bytes())?;
        let last = trace.states.last().filter(|it| it.time < step.time);
        trace.states.extend(last.map(|it| trace::State {
            measures: it.measures.clone(),
            ..trace::State::at(step.time)
        }));
        let state = trace.states.last_mut().expect("there is a first state");
        answer.line.events.iter().for_each(|&it| state.add(it));
        answer
            .line
            .values
            .iter()
            .for_each(|&(it, value)| state.set(it, value.in_a_state(&spec[it].kind)));
        if let Content::Advice(mut all) = answer.content {
            advice = all.pop().map(|it| it.1);
        }
    }
    let (advice, now) = (advice.expect("no step is a question"), trace.end());
    let teller = Teller { spec, english: English::new(spec), words: MonitorWords::new(spec), now };
    let (sides, mut allowed, mut events) =
        (Sides::new(spec, &Ties::new(spec)), Vec::new(), Vec::new());
    for event in spec.event_ids() {
        let (name, is_system) = (&spec[event].item.name, sides.system_does(event));
        let question = json!({"time": now, "may": [name]}).to_string();
        let refusal = match is_system
            .then(|| advisor.answer(question.as_bytes()))
            .transpose()?
            .map(|it| it.content)
        {
            Some(Content::Refusals(all)) => {
                all.first().map(|it| teller.words.refused(&[event], &it.1))
            }
            _ => None,
        };
        allowed.extend((is_system && refusal.is_none()).then_some(event));
        events.push(json!({"name": name, "is_system": is_system, "refusal": refusal}));
    }
    let last = &trace.states[trace.states.len() - 1];
    let measures = measures.iter().map(|&it| {
        let mut entry = compose::measure(&spec[it].item.name, &spec[it].kind);
        entry["value"] = json!(Named::of(spec, it, last));
        entry
    });
    let duties = |is_demand| {
        let own = advice.duties.iter().filter(|it| it.is_demand == is_demand);
        own.map(|it| teller.entry(it.rule, teller.duty(it))).collect_vec()
    };
    let shown = json!({
        "now": now,
        "clock": clock::short(now),
        "events": events,
        "measures": measures.collect_vec(),
        "due": duties(true),
        "forbidden": duties(false),
        "broken": teller.broken(&advice),
        "is_safe": advice.danger.is_none(),
        "standing": teller.standing(&advice),
        "next": advice.next.map(|it| json!({"time": it, "clock": clock::short(it)})),
        "notes": teller.words.notes(&advice).iter().map(|it| visible(it)).collect_vec(),
        "story": fragment::run(spec, &Explainer::new(spec).run_chart(&trace), teller.steps(&start, &trace)),
    });
    Ok(Played { trace, advice, allowed, shown })
}

/// Such as `risk = high`.
pub(super) fn assignment(spec: &Spec, measure: MeasureId, value: i64) -> String {
    format!("{} = {}", spec[measure].item.name, spec[measure].kind.spell(value))
}

struct Teller<'s> {
    spec: &'s Spec,
    english: English<'s>,
    words: MonitorWords<'s>,
    now: Time,
}

impl Teller<'_> {
    fn entry(&self, rule: RuleId, text: String) -> Value {
        json!({"text": visible(&text), "why": visible(&self.english.rule(rule)), "span": self.spec[rule].item.span})
    }

    fn duty(&self, duty: &Duty) -> String {
        let (event, is_demand) = (self.english.event(duty.event), duty.is_demand);
        let left = |to: Time| clock::spoken(to - self.now);
        let when = match (duty.from, duty.to) {
            _ if duty.is_guard => "as things stand".to_owned(),
            (Some(from), Some(to)) => {
                format!("from {} to {}", clock::short(from), clock::short(to))
            }
            (Some(from), None) => format!("from {} on", clock::short(from)),
            (None, Some(to)) if to == self.now => "in this second".to_owned(),
            (None, Some(to)) if is_demand => format!("within {}", left(to)),
            (None, Some(to)) => format!("for {}", left(to)),
            (None, None) if is_demand => "with no deadline".to_owned(),
            (None, None) => "from now on".to_owned(),
        };
        let until = duty.until.map(|it| format!(", until {}", self.english.event(it)));
        let way_out = match list(duty.alternatives.iter().map(|&it| self.english.event(it)), "or") {
            others if !others.is_empty() => format!(", or else {others}"),
            _ if duty.has_way_out => ", but the rule has another way".to_owned(),
            _ => String::new(),
        };
        format!("{event} {when}{}{way_out}", until.unwrap_or_default())
    }

    fn broken(&self, advice: &Advice) -> Vec<Value> {
        let entries = advice.broken.iter().map(|it| {
            let (event, time) = (self.english.event(it.breach.event), clock::short(it.time));
            let text = match it.breach.kind {
                DutyKind::Demand => format!("{event} was due by {time}, and did not happen"),
                DutyKind::Prohibition => {
                    format!("{event} happened at {time}, while it was forbidden")
                }
            };
            self.entry(it.breach.rule, text)
        });
        entries.collect()
    }

    /// Whether the rules can still be obeyed, and what that takes now.
    fn standing(&self, advice: &Advice) -> String {
        let acts = advice.acts.iter().map(|act| match *act {
            Act::Do(event) => format!("do {}", self.english.event(event)),
            Act::Set(measure, value) => format!("set {}", assignment(self.spec, measure, value)),
        });
        let acts = Some(list(acts, "and")).filter(|it| !it.is_empty());
        let prospect = match advice.danger {
            None => "Every rule can still be obeyed, whatever happens next.".to_owned(),
            Some(Danger::Unrealizable | Danger::Undecided) => {
                "No rule has been broken so far.".to_owned()
            }
            Some(_) => self.words.danger(advice).unwrap_or_default(),
        };
        visible(
            &(prospect
                + &acts.map(|it| format!(" The system should {it} now.")).unwrap_or_default()),
        )
    }

    /// The seconds in which something happened or changed, and the last.
    fn steps(&self, start: &trace::State, trace: &Trace) -> Vec<(Time, String, String)> {
        let pairs = [start].into_iter().chain(&trace.states).tuple_windows();
        let steps = pairs.map(|(before, state): (&trace::State, &trace::State)| {
            let measures = (0..self.spec.measures.len()).map(MeasureId::new);
            let changed = measures.filter(|&it| before.value(it) != state.value(it));
            let changed = changed.map(|it| assignment(self.spec, it, state.value(it))).join(", ");
            (state.time, state.events.iter().map(|&it| self.english.event(it)).join(", "), changed)
        });
        steps
            .filter(|it| !(it.1.is_empty() && it.2.is_empty()) || it.0 == self.now && it.0 > 0)
            .collect()
    }
}
