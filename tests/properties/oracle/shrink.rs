//! Cuts a failing specification down to one that a person can read.

use super::ast::*;

/// A specification that still `fails`, and that no single step makes smaller.
pub fn shrink(mut spec: Spec, mut fails: impl FnMut(&Spec) -> bool) -> Spec {
    while let Some(smaller) = specs(&spec).into_iter().find(&mut fails) {
        spec = smaller;
    }
    spec
}

/// Copies of `whole`, each with one of `parts` put in by `set`.
fn each<W: Clone, P>(whole: &W, parts: Vec<P>, set: impl Fn(&mut W, P)) -> Vec<W> {
    let with = |part| {
        let mut copy = whole.clone();
        set(&mut copy, part);
        copy
    };
    parts.into_iter().map(with).collect()
}

/// The list with one member dropped, or made smaller.
fn lists<T: Clone>(list: &[T], smaller: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let dropped = (0..list.len()).map(|i| [&list[..i], &list[i + 1..]].concat());
    dropped.chain(members(list, smaller)).collect()
}

/// The list with one member made smaller.
fn members<T: Clone>(list: &[T], smaller: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    (0..list.len())
        .flat_map(|i| each(&list.to_vec(), smaller(&list[i]), move |list, it| list[i] = it))
        .collect()
}

/// The list with one member dropped, unless that is its last.
fn fewer<T: Clone>(list: &[T]) -> Vec<Vec<T>> {
    if list.len() > 1 { lists(list, |_| Vec::new()) } else { Vec::new() }
}

fn options<T>(option: Option<&T>, smaller: impl Fn(&T) -> Vec<T>) -> Vec<Option<T>> {
    let Some(value) = option else { return Vec::new() };
    [None].into_iter().chain(smaller(value).into_iter().map(Some)).collect()
}

fn specs(spec: &Spec) -> Vec<Spec> {
    let mut smaller = [
        each(spec, lists(&spec.concerns, facts), |spec, it| spec.concerns = it),
        each(spec, lists(&spec.purposes, facts), |spec, it| spec.purposes = it),
        each(spec, lists(&spec.relations, |_| Vec::new()), |spec, it| spec.relations = it),
        (0..spec.rules.len()).map(|rule| spec.without_rule(rule)).collect(),
        each(spec, lists(&spec.priorities, priorities), |spec, it| spec.priorities = it),
        each(spec, members(&spec.rules, rules), |spec, it| spec.rules = it),
        each(spec, members(&spec.groups, |it| fewer(it)), |spec, it| spec.groups = it),
        each(spec, members(&spec.fluents, fluents), |spec, it| spec.fluents = it),
        each(spec, lists(&spec.sides, |_| Vec::new()), |spec, it| spec.sides = it),
        each(spec, Vec::from_iter(spec.has_sources.then_some(false)), |spec, it| {
            spec.has_sources = it
        }),
    ]
    .concat();
    for spec in &mut smaller {
        for rule in 0..spec.rules.len() {
            if spec.above(rule).is_empty() {
                spec.rules[rule].if_overridden = None;
            }
        }
    }
    smaller
}

fn priorities(priority: &Priority) -> Vec<Priority> {
    [
        each(priority, fewer(&priority.higher), |priority, it| priority.higher = it),
        each(priority, fewer(&priority.lower), |priority, it| priority.lower = it),
    ]
    .concat()
}

fn fluents(fluent: &Fluent) -> Vec<Fluent> {
    [
        each(fluent, fewer(&fluent.from), |fluent, it| fluent.from = it),
        each(fluent, lists(&fluent.until, |_| Vec::new()), |fluent, it| fluent.until = it),
        each(fluent, Vec::from_iter(fluent.initially.then_some(false)), |fluent, it| {
            fluent.initially = it
        }),
    ]
    .concat()
}

fn rules(rule: &Rule) -> Vec<Rule> {
    [
        each(rule, triggers(&rule.trigger), |rule, it| rule.trigger = it),
        each(rule, rule.response.iter().flat_map(responses).collect(), |rule, it| {
            rule.response = Some(it)
        }),
        each(rule, options(rule.if_overridden.as_ref(), responses), |rule, it| {
            rule.if_overridden = it
        }),
    ]
    .concat()
}

fn facts(fact: &Fact) -> Vec<Fact> {
    let meanwhile = options(fact.meanwhile.as_deref(), facts);
    [
        each(fact, meanwhile, |fact, it| fact.meanwhile = it.map(Box::new)),
        each(fact, triggers(&fact.trigger), |fact, it| fact.trigger = it),
        each(fact, lists(&fact.responses, responses), |fact, it| fact.responses = it),
    ]
    .concat()
}

fn triggers(trigger: &Trigger) -> Vec<Trigger> {
    let mut smaller = options(trigger.condition.as_ref(), conditions);
    smaller.retain(|condition| condition.is_some() || trigger.event.is_some());
    each(trigger, smaller, |trigger, it| trigger.condition = it)
}

fn responses(response: &Response) -> Vec<Response> {
    let base = &response.base;
    let (otherwise, alternative) = (base.otherwise.as_deref(), base.alternative.as_deref());
    let defeating = response.defeaters.iter().filter_map(|defeater| defeater.response.as_ref());
    let limits = if matches!(base.limit, Limit::Now) { vec![] } else { vec![Limit::Now] };
    [
        otherwise.into_iter().chain(alternative).chain(defeating).cloned().collect(),
        each(response, lists(&response.defeaters, defeaters), |r, it| r.defeaters = it),
        each(response, options(otherwise, responses), |r, it| r.base.otherwise = it.map(Box::new)),
        each(response, options(alternative, responses), |r, it| {
            r.base.alternative = it.map(Box::new);
        }),
        each(response, options(base.until.as_ref(), |_| Vec::new()), |r, it| r.base.until = it),
        each(response, limits, |r, it| r.base.limit = it),
    ]
    .concat()
}

fn defeaters(defeater: &Defeater) -> Vec<Defeater> {
    [
        each(defeater, options(defeater.response.as_ref(), responses), |d, it| d.response = it),
        each(defeater, conditions(&defeater.condition), |d, it| d.condition = it),
    ]
    .concat()
}

fn conditions(condition: &Condition) -> Vec<Condition> {
    condition.operands().cloned().collect()
}
