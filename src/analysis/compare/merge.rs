//! Restates the rules and relations of one specification in the ids of another.

use rustc_hash::FxHashMap;

use crate::sleec::spec::*;

/// Adds the declarations that `host` lacks, and gives the guest's rules and relations in the
/// host's ids. Their spans stay those of the guest's text.
pub(super) fn adopt(host: &mut Spec, guest: &Spec) -> (Vec<Rule>, Vec<Relation>) {
    let ids = Ids {
        events: places(&mut host.events, &guest.events, |it| &it.item),
        measures: places(&mut host.measures, &guest.measures, |it| &it.item),
    };
    let rules = guest.rules.iter().map(|rule| {
        let (mut trigger, mut response) = (rule.trigger.clone(), rule.response.clone());
        ids.trigger(&mut trigger);
        ids.response(&mut response);
        Rule::new(rule.item.clone(), trigger, response, None /* TODO */, rule.is_guard())
    });
    let mut relations = guest.relations.clone();
    relations.iter_mut().for_each(|it| ids.relation(&mut it.kind));
    (rules.collect(), relations)
}

fn places<T: Clone>(host: &mut Vec<T>, guest: &[T], item: fn(&T) -> &Item) -> Vec<usize> {
    let known: FxHashMap<_, _> = host.iter().map(|it| item(it).name.clone()).zip(0..).collect();
    let place = |it: &T| {
        known.get(&item(it).name).copied().unwrap_or_else(|| {
            host.push(it.clone());
            host.len() - 1
        })
    };
    guest.iter().map(place).collect()
}

/// The host's place for each id of the guest. Structures are taken apart field by field, so that a
/// new field cannot be overlooked.
struct Ids {
    events: Vec<usize>,
    measures: Vec<usize>,
}

impl Ids {
    fn event(&self, event: &mut EventRef) {
        event.id = EventId::new(self.events[event.id.index()]);
    }

    fn measure(&self, id: &mut MeasureId) {
        *id = MeasureId::new(self.measures[id.index()]);
    }

    fn trigger(&self, Trigger { event, condition }: &mut Trigger) {
        event.iter_mut().for_each(|it| self.event(it));
        condition.iter_mut().for_each(|it| self.condition(it));
    }

    fn response(&self, response: &mut Response) {
        match response {
            Response::Duty(Duty {
                kind: _,
                event,
                head: _,
                limit,
                until,
                fallback,
                obstacles: _, /* TODO */
            }) => {
                self.event(event);
                until.iter_mut().for_each(|it| self.event(it));
                fallback.iter_mut().for_each(|it| self.response(it));
                match limit {
                    Limit::Within { from, to, span: _ } => {
                        from.iter_mut().chain([to]).for_each(|it| self.number(&mut it.seconds));
                    }
                    Limit::Every { period, span: _ } => self.number(&mut period.seconds),
                    Limit::Now | Limit::Eventually(_) => {}
                }
            }
            Response::Choice(ways) => ways.iter_mut().for_each(|it| self.response(it)),
            Response::Defeasible { default, defeaters } => {
                self.response(default);
                for Defeater { condition, response, span: _ } in defeaters {
                    self.condition(condition);
                    response.iter_mut().for_each(|it| self.response(it));
                }
            }
        }
    }

    fn condition(&self, condition: &mut Condition) {
        match &mut condition.kind {
            ConditionKind::Past(_) => todo!("TODO"),
            ConditionKind::Constant(_) => {}
            ConditionKind::Measure(id) => self.measure(id),
            ConditionKind::Not(inner) => self.condition(inner),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                parts.iter_mut().for_each(|it| self.condition(it));
            }
            ConditionKind::Compare(left, _, right) => {
                self.number(left);
                self.number(right);
            }
            ConditionKind::Same(left, right) => {
                self.condition(left);
                self.condition(right);
            }
        }
    }

    fn number(&self, number: &mut Number) {
        match number {
            Number::Constant(_) | Number::Decimal(_) => {}
            Number::Abs(inner) => self.number(inner),
            Number::Measure(id) => self.measure(id),
            Number::Sum(parts) | Number::Product(parts) => {
                parts.iter_mut().for_each(|it| self.number(it));
            }
        }
    }

    fn relation(&self, relation: &mut RelationKind) {
        match relation {
            RelationKind::Witness(a, b)
            | RelationKind::Equal(a, b)
            | RelationKind::MutualExclusive(a, b)
            | RelationKind::HappenBefore(a, b) => {
                self.event(a);
                self.event(b);
            }
            RelationKind::Invariant(condition) => self.condition(condition),
            RelationKind::Includes(event, condition)
            | RelationKind::Causation(event, condition) => {
                self.event(event);
                self.condition(condition);
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                self.trigger(start);
                self.condition(condition);
                end.iter_mut().for_each(|it| self.trigger(it));
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.trigger(start);
                self.condition(condition);
                self.number(&mut duration.seconds);
            }
        }
    }
}
