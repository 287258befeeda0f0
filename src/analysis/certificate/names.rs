//! How a proof names the parts of a specification. No name depends on a line, so comments and
//! layout can change without spoiling a proof.

use rustc_hash::FxHashMap;

use crate::analysis::translate::Premise;
use crate::sleec::spec::{EventId, Item, MeasureId, RelationId, RuleId, Spec};

/// The items of one kind. The second item of a name is `name#2`.
pub(super) struct Table {
    kind: &'static str,
    names: Vec<String>,
    places: FxHashMap<String, usize>,
}

impl Table {
    fn new<'i>(kind: &'static str, items: impl Iterator<Item = &'i Item>) -> Table {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        let name = |item: &'i Item| {
            let count = counts.entry(&item.name).or_default();
            *count += 1;
            if *count == 1 { item.name.clone() } else { format!("{}#{count}", item.name) }
        };
        let names: Vec<_> = items.map(name).collect();
        Table { kind, places: names.iter().cloned().zip(0..).collect(), names }
    }

    pub fn name(&self, place: usize) -> &str {
        &self.names[place]
    }

    pub fn place(&self, name: &str) -> Result<usize, String> {
        let place = self.places.get(name).copied();
        place.ok_or_else(|| format!("the specification has no {} `{name}`", self.kind))
    }
}

pub(super) struct Names<'s> {
    pub spec: &'s Spec,
    pub events: Table,
    pub measures: Table,
    pub rules: Table,
    pub concerns: Table,
    pub purposes: Table,
}

impl<'s> Names<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        Names {
            spec,
            events: Table::new("event", spec.events.iter().map(|event| &event.item)),
            measures: Table::new("measure", spec.measures.iter().map(|measure| &measure.item)),
            rules: Table::new("rule", spec.rules.iter().map(|rule| &rule.item)),
            concerns: Table::new("concern", spec.concerns.iter().map(|concern| &concern.item)),
            purposes: Table::new("purpose", spec.purposes.iter().map(|purpose| &purpose.item)),
        }
    }

    pub fn of_premise(&self, premise: Premise) -> String {
        match premise {
            Premise::Rule(rule) => format!("rule {}", self.rules.name(rule.index())),
            Premise::Unaided(rule) => format!("unaided {}", self.rules.name(rule.index())),
            Premise::Fires(rule) => format!("fires {}", self.rules.name(rule.index())),
            Premise::Breaks(rule) => format!("breaks {}", self.rules.name(rule.index())),
            Premise::Concern(index) => format!("concern {}", self.concerns.name(index)),
            Premise::Purpose(index) => format!("purpose {}", self.purposes.name(index)),
            Premise::Relation(relation) => format!("relation {}", relation.index() + 1),
            Premise::InState(event) => format!("in-state {}", self.events.name(event.index())),
            Premise::Beginning => "beginning".to_owned(),
            Premise::StatesKept => "states-kept".to_owned(),
            Premise::EventKept(event) => format!("event-kept {}", self.events.name(event.index())),
            Premise::MeasureKept(measure) => {
                format!("measure-kept {}", self.measures.name(measure.index()))
            }
            Premise::RuleSoFar(_) | Premise::NotLast(_) | Premise::Ending | Premise::Question => {
                unreachable!("no claim rests on the search for a situation")
            }
        }
    }

    pub fn premise(&self, text: &str) -> Result<Premise, String> {
        let rule = |name| self.rules.place(name).map(RuleId::new);
        let event = |name| self.events.place(name).map(EventId::new);
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["rule", name] => rule(name).map(Premise::Rule),
            ["unaided", name] => rule(name).map(Premise::Unaided),
            ["fires", name] => rule(name).map(Premise::Fires),
            ["breaks", name] => rule(name).map(Premise::Breaks),
            ["concern", name] => self.concerns.place(name).map(Premise::Concern),
            ["purpose", name] => self.purposes.place(name).map(Premise::Purpose),
            ["relation", number] => match number.parse::<usize>() {
                Ok(number) if (1..=self.spec.relations.len()).contains(&number) => {
                    Ok(Premise::Relation(RelationId::new(number - 1)))
                }
                _ => Err(format!("the specification has no relation {number}")),
            },
            ["in-state", name] => event(name).map(Premise::InState),
            ["beginning"] => Ok(Premise::Beginning),
            ["states-kept"] => Ok(Premise::StatesKept),
            ["event-kept", name] => event(name).map(Premise::EventKept),
            ["measure-kept", name] => {
                self.measures.place(name).map(MeasureId::new).map(Premise::MeasureKept)
            }
            _ => Err(format!("`{text}` is no kind of input")),
        }
    }
}
