//! The safety net: whether two texts say the same, judged apart from how either was printed.
//!
//! Structures are taken apart field by field, so that a new field cannot be overlooked.

use std::borrow::Cow;
use std::mem::discriminant;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::rewrite::without_an_abs;
use super::unused::LEFT_OUT;
use crate::base::source::Span;
use crate::sleec::spec::*;
use crate::sleec::syntax::tokens::is_line_end;
use crate::sleec::syntax::words::{BlockKind, normalise};

/// A part of a specification without its places, and without brackets that change nothing.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Term {
    Text(String),
    Integer(i128),
    Node(&'static str, Vec<Term>),
}

/// What a rule or relation says, whatever its name. Two are comparable only if they use the same
/// ids.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Meaning(Term);

impl Meaning {
    pub fn of_rule(rule: &Rule) -> Self {
        let later = rule.if_overridden.iter().map(|it| response(&it.response));
        let own = [trigger(&rule.trigger), response(&rule.response)];
        Meaning(node("rule", own.into_iter().chain(later)))
    }

    pub fn of_behaviour(it: &Behaviour) -> Self {
        let item = Item { name: String::new(), ..it.item.clone() };
        Meaning(behaviour("behaviour", &Behaviour { item, facts: it.facts.clone() }))
    }

    pub fn of_relation(it: &Relation) -> Self {
        Meaning(relation(&it.kind))
    }
}

fn node(label: &'static str, parts: impl IntoIterator<Item = Term>) -> Term {
    Term::Node(label, parts.into_iter().collect())
}

/// Flattens nested uses of an associative operator.
fn flat(label: &'static str, parts: impl IntoIterator<Item = Term>) -> Vec<Term> {
    let open = |part| match part {
        Term::Node(inner, parts) if inner == label => parts,
        other => vec![other],
    };
    parts.into_iter().flat_map(open).collect()
}

fn atom(value: impl std::fmt::Debug) -> Term {
    Term::Text(format!("{value:?}"))
}

/// A conversion leaves out the groups, and the states that nothing reads.
pub(super) fn is_same(one: &Spec, other: &Spec, converts: bool) -> bool {
    items(one).eq(items(other)) && (converts || states_and_groups(one).eq(states_and_groups(other)))
}

fn states_and_groups(spec: &Spec) -> impl Iterator<Item = Term> {
    let state = |Fluent { item, from, until, is_initially_true }: &Fluent| {
        let events = [from, until].map(|list| list.iter().map(|it| it.id).collect_vec());
        atom((&item.name, events, is_initially_true))
    };
    let groups = spec.groups.iter().map(|Group { item, rules }| atom((&item.name, rules)));
    spec.fluents.iter().map(move |it| state(it)).chain(groups)
}

fn items(spec: &Spec) -> impl Iterator<Item = Term> {
    // The allows are judged with the comments, and the reading has been applied to the limits.
    let Spec {
        source: _,
        allows: _,
        attributions: _,
        chosen_reading: _,
        calendar_durations: _,
        fluents: _,
        groups: _,
        priorities,
        events,
        measures,
        rules,
        concerns,
        purposes,
        relations,
    } = spec;
    let rule =
        |rule @ Rule { item, trigger: when, response: then, if_overridden, norm: _ }: &Rule| {
            let own = [atom((&item.name, rule.is_guard())), trigger(when), response(then)];
            node(
                "rule",
                own.into_iter().chain(if_overridden.iter().map(|it| response(&it.response))),
            )
        };
    let priority = |Priority { higher, lower, span: _, line: _ }: &Priority| {
        atom([higher, lower].map(|side| side.iter().map(|it| &it.rules).collect_vec()))
    };
    (events.iter().map(|Event { item, actor }| atom((&item.name, actor))))
        .chain(measures.iter().map(|Measure { item, kind, actor }| atom((&item.name, kind, actor))))
        .chain(rules.iter().map(rule))
        .chain(priorities.iter().map(priority))
        .chain(concerns.iter().map(|it| behaviour("concern", it)))
        .chain(purposes.iter().map(|it| behaviour("purpose", it)))
        .chain(relations.iter().map(|it| relation(&it.kind)))
}

fn behaviour(label: &'static str, Behaviour { item, facts }: &Behaviour) -> Term {
    let fact = |Fact { trigger: when, responses, parts: _ }: &Fact| {
        node("fact", [trigger(when)].into_iter().chain(responses.iter().map(response)))
    };
    node(label, facts.iter().map(fact).chain([atom(&item.name)]))
}

fn trigger(Trigger { event, condition: test }: &Trigger) -> Term {
    node("trigger", [atom(event.map(|it| it.id))].into_iter().chain(test.iter().map(condition)))
}

fn response(whole: &Response) -> Term {
    match whole {
        Response::Duty(Duty {
            kind,
            event,
            head: _,
            limit: time,
            until,
            fallback,
            obstacles: _,
        }) => {
            let fallback = fallback.as_deref().map(response);
            let own = [atom((kind, event.id, until.map(|it| it.id))), limit(time)];
            node("duty", own.into_iter().chain(fallback))
        }
        Response::Choice(ways) => node("else", ways.iter().map(response)),
        Response::Defeasible { default, defeaters } => {
            let defeater = |Defeater { condition: test, response: then, span: _ }: &Defeater| {
                node("defeater", [condition(test)].into_iter().chain(then.iter().map(response)))
            };
            let parts = [response(default)].into_iter().chain(defeaters.iter().map(defeater));
            node("unless", flat("unless", parts))
        }
    }
}

fn limit(limit: &Limit) -> Term {
    match limit {
        Limit::Now => node("within", [Term::Integer(0)]),
        Limit::Within { from, to, span: _ } => {
            node("within", from.iter().chain([to]).map(|it| number(&it.seconds)))
        }
        Limit::Eventually(_) => node("eventually", []),
        Limit::Every { period, span: _ } => node("every", [number(&period.seconds)]),
    }
}

fn condition(whole: &Condition) -> Term {
    if let Some(cases) = without_an_abs(whole) {
        return condition(&cases);
    }
    match &whole.kind {
        ConditionKind::Past(Past::Fluent(fluent)) => node("state", [atom(&fluent.item.name)]),
        ConditionKind::Past(Past::Rises(inner)) => node("rises", [condition(inner)]),
        ConditionKind::Past(Past::Happened(counted)) => count(counted, Comparison::AtLeast, 1),
        ConditionKind::Past(Past::Count(counted, how, constant)) => count(counted, *how, *constant),
        ConditionKind::Constant(truth) => atom(truth),
        ConditionKind::Measure(id) => atom(id),
        ConditionKind::Not(inner) => match &inner.kind {
            ConditionKind::Same(left, right) => {
                node("same", [condition(left), node("not", [condition(right)])])
            }
            _ => node("not", [condition(inner)]),
        },
        ConditionKind::All(parts) => node("and", flat("and", parts.iter().map(condition))),
        ConditionKind::Any(parts) => node("or", flat("or", parts.iter().map(condition))),
        ConditionKind::Compare(left, Comparison::AtLeast, right) => {
            node("compare", [number(right), atom(Comparison::AtMost), number(left)])
        }
        ConditionKind::Compare(left, how, right) => {
            node("compare", [number(left), atom(how), number(right)])
        }
        ConditionKind::Same(left, right) => node("same", [condition(left), condition(right)]),
    }
}

fn count(LookBack { event, within }: &LookBack, how: Comparison, constant: i64) -> Term {
    let own = atom((event.id, how.counts(constant)));
    node("count", [own].into_iter().chain(within.iter().map(|it| number(&it.seconds))))
}

fn number(whole: &Number) -> Term {
    let (label, parts, neutral, combine): (_, _, _, fn(i128, i128) -> i128) = match whole {
        Number::Constant(value) => return Term::Integer((*value).into()),
        Number::Decimal(it) => return Term::Integer(it.units.into()),
        Number::Abs(inner) => return node("abs", [number(inner)]),
        Number::Measure(id) => return atom(id),
        Number::Sum(parts) => ("+", parts, 0, i128::saturating_add),
        Number::Product(parts) => ("*", parts, 1, i128::saturating_mul),
    };
    let mut constant = neutral;
    let mut terms = flat(label, parts.iter().map(number));
    terms.retain(|term| match term {
        Term::Integer(value) => {
            constant = combine(constant, *value);
            false
        }
        _ => true,
    });
    terms.extend((constant != neutral).then_some(Term::Integer(constant)));
    if terms.len() == 1 { terms.remove(0) } else { node(label, terms) }
}

fn relation(kind: &RelationKind) -> Term {
    match kind {
        RelationKind::Witness(a, b) => atom(("witness", a.id, b.id)),
        RelationKind::Equal(a, b) => atom(("equal", a.id, b.id)),
        RelationKind::MutualExclusive(a, b) => atom(("exclusive", a.id, b.id)),
        RelationKind::HappenBefore(a, b) => atom(("before", a.id, b.id)),
        RelationKind::Invariant(test) => node("invariant", [condition(test)]),
        RelationKind::Includes(event, test) => node("includes", [atom(event.id), condition(test)]),
        RelationKind::Causation(event, test) => node("causes", [atom(event.id), condition(test)]),
        RelationKind::HoldsUntil { start, condition: test, end } => {
            let end = end.iter().map(trigger);
            node("until", [trigger(start), condition(test)].into_iter().chain(end))
        }
        RelationKind::HoldsFor { start, condition: test, duration } => {
            node("for", [trigger(start), condition(test), number(&duration.seconds)])
        }
    }
}

/// Whether the comments have the same lines, and each that stood above an item still does.
pub(super) fn has_same_comments(before: &Loaded, after: &Loaded, converts: bool) -> bool {
    let [mut old, mut new] = [before, after].map(|file| {
        let comments = file.tree.comments.iter().map(|comment| file.source.slice(comment.span));
        // A conversion writes the comment that names the reading anew.
        let kept = comments.filter(|text| !converts || reading_named_in(text).is_none());
        kept.flat_map(lines).filter(|it| !converts || !it.starts_with(LEFT_OUT)).collect_vec()
    });
    if converts {
        old.sort_unstable();
        new.sort_unstable();
    }
    let mut above = comments_above(before).zip(comments_above(after));
    old == new
        && above.all(|(old, new)| old.is_none() || new.is_some())
        && allows(before) == allows(after)
        && attributions(before).eq(attributions(after))
}

/// The sources and owners of each item, with the blocks in their usual order.
fn attributions(file: &Loaded) -> impl Iterator<Item = (Place<'_>, [&Vec<String>; 2])> {
    places(file).filter_map(|(place, item)| {
        let own = file.spec.as_ref()?.attribution(item);
        (!own.markers.is_empty()).then_some((place, [&own.sources, &own.owners]))
    })
}

/// The block and name of an item, and how many before it have the same two.
type Place<'a> = (BlockKind, Option<Cow<'a, str>>, usize);

/// Each item with its place, which stays the same when a conversion leaves others out.
fn places(file: &Loaded) -> impl Iterator<Item = (Place<'_>, Span)> {
    let mut counts = FxHashMap::<_, usize>::default();
    let items = file.tree.items().sorted_by_key(|&(block, _)| block as usize);
    items.map(move |(block, item)| {
        let name = item.name().map(|it| normalise(file.source.slice(it)));
        let count = counts.entry((block, discriminant(&item.kind), name.clone())).or_default();
        *count += 1;
        ((block, name, *count), item.span)
    })
}

/// What each allow accepts, and for which item.
fn allows(file: &Loaded) -> Vec<(Place<'_>, &str, &[String])> {
    let Some(spec) = &file.spec else { return Vec::new() };
    let allows = places(file).flat_map(|(place, item)| {
        let own = allows_at(&spec.allows, item.start);
        own.map(move |(_, allow)| (place.clone(), allow.kind, &allow.with[..]))
    });
    allows.collect()
}

fn lines(comment: &str) -> impl Iterator<Item = &str> {
    let markers = if comment.starts_with("/*") { 2 } else { 0 };
    let inside = &comment[2..comment.len() - markers];
    inside.split(is_line_end).map(str::trim).filter(|line| !line.is_empty())
}

fn comments_above(file: &Loaded) -> impl Iterator<Item = Option<Span>> {
    file.spec.iter().flat_map(|spec| {
        let behaviours = spec.concerns.iter().chain(&spec.purposes).map(|it| it.item.comment);
        spec.rules.iter().map(|rule| rule.item.comment).chain(behaviours)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: &str = "// why\nR when A and p and n + 1 > 2 then B within 2 hours unless q then A";

    fn file(rule: &str) -> Loaded {
        let measures = "measure p: boolean measure q: boolean measure n: numeric";
        load_text(format!(
            "def_start event A event B {measures} def_end rule_start\n{rule} rule_end"
        ))
    }

    #[test]
    fn a_change_of_meaning_is_noticed() {
        let is_kept = |old, new| {
            is_same(&file(RULE).spec.unwrap(), &file(&RULE.replace(old, new)).spec.unwrap(), false)
        };
        assert!(is_kept("2 hours", "120 min") && is_kept("n + 1", "({n} + 1)"));
        let changes = [("p and", "p or"), ("+", "-"), (">", ">="), ("hours", "days")];
        for (old, new) in changes.into_iter().chain([("then B", "then not B"), (" then A", "")]) {
            assert!(!is_kept(old, new), "{new}");
        }
    }

    #[test]
    fn a_lost_or_detached_comment_is_noticed() {
        let is_kept =
            |new| has_same_comments(&file(RULE), &file(&RULE.replace("// why", new)), true);
        assert!(is_kept("/* why */"));
        assert!(!is_kept("") && !is_kept("// how") && !is_kept("// why\n"));
    }
}
