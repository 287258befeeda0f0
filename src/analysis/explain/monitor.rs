//! What the monitor says in words.

use itertools::Itertools;

use super::English;
use crate::analysis::checks::monitor::{Advice, Danger, Refusal, RefusalKind};
use crate::base::wording::{MOST_LISTED, list};
use crate::sleec::spec::{EventId, MeasureId, Spec};

pub(crate) struct MonitorWords<'s> {
    spec: &'s Spec,
    english: English<'s>,
}

impl<'s> MonitorWords<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        MonitorWords { spec, english: English::new(spec) }
    }

    fn asked(&self, events: &[EventId]) -> String {
        match events {
            [] => "Adding nothing".to_owned(),
            _ => events.iter().unique().map(|&it| self.english.event(it)).join(" with "),
        }
    }

    pub fn allowed(&self, events: &[EventId]) -> String {
        format!("{} is allowed.", self.asked(events))
    }

    pub fn refused(&self, events: &[EventId], refusal: &Refusal) -> String {
        let (asked, names) = (self.asked(events), self.names(refusal));
        let verdict = match refusal.kind {
            RefusalKind::Now if refusal.rules.is_empty() => format!("{asked} cannot happen now."),
            RefusalKind::Now => format!("{asked} would break {names} in this second."),
            RefusalKind::Later => format!(
                "{asked} breaks no rule now, but after it the system could be forced to break \
                 {names}."
            ),
            RefusalKind::Unsure => return format!("{asked} could not be shown to be safe."),
        };
        verdict + &self.grounds(refusal)
    }

    fn names(&self, refusal: &Refusal) -> String {
        list(refusal.rules.iter().map(|&it| self.english.rule_name(it)), "or")
    }

    /// What the rules and the relations say, each with a space before it.
    fn grounds(&self, refusal: &Refusal) -> String {
        let rules = refusal.rules.iter().take(MOST_LISTED).map(|&it| self.english.rule(it));
        rules.map(|it| format!(" {it}")).join("") + &self.english.given(&refusal.relations)
    }

    /// Why a run is not safe, if it is not.
    pub fn danger(&self, advice: &Advice) -> Option<String> {
        Some(match advice.danger.as_ref()? {
            Danger::Broken => {
                let rules = advice.broken.iter().map(|it| it.breach.rule).collect_vec();
                format!("The run has broken {}.", self.english.rule_names(&rules))
            }
            Danger::Unrealizable => "The system cannot always obey these rules, so the monitor \
                                     does not look ahead. `wfcheck realizability` shows why."
                .to_owned(),
            Danger::Undecided => "It is not decided whether the system can always obey these \
                                  rules, so the monitor does not look ahead."
                .to_owned(),
            Danger::Lost(refusal) => {
                let (names, grounds) = (self.names(refusal), self.grounds(refusal));
                match refusal.kind {
                    RefusalKind::Now => {
                        format!(
                            "Whatever the system does, it breaks {names} in this second.{grounds}"
                        )
                    }
                    RefusalKind::Later => {
                        format!("The system can now be forced to break {names}.{grounds}")
                    }
                    RefusalKind::Unsure => "The run could not be shown to be safe.".to_owned(),
                }
            }
        })
    }

    /// What the sender of the lines should know, and may not.
    pub fn notes(&self, advice: &Advice) -> Vec<String> {
        let name = |measure: MeasureId| &self.spec[measure].item.name;
        let changed = advice.changed.iter().map(|&it| {
            format!(
                "`{}` has changed within this second. A second has one value for each measure, so \
                 its earlier events now count with the new one.",
                name(it)
            )
        });
        let lack = advice.lack.iter().map(|&(rule, measure)| {
            let (rule, measure) = (self.english.rule_name(rule), name(measure));
            format!("{rule} will need `{measure}`, which has no value yet. Send it before you act.")
        });
        let contradicted = advice.contradicted.iter().map(|&it| {
            format!("This second so far contradicts {}.", self.english.relation_name(it))
        });
        changed.chain(lack).chain(contradicted).collect()
    }
}
