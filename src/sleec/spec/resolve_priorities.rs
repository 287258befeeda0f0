//! Resolves groups and priorities to the rules that they name, and refuses circles.

use std::borrow::Cow;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::scope::{Names, Scope};
use super::{Group, Item, Priority, Ranked, Ranking, RuleId};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::base::wording::list;
use crate::sleec::syntax::tokens::is_name_part;
use crate::sleec::syntax::tree::{self, ItemKind, Tree};
use crate::sleec::syntax::words::{BlockKind, normalise};

/// The most rules that the names in all groups and priorities may stand for, taken together.
const MOST_RANKED: usize = 1_000_000;

/// The most names, and the most places, that an error about a circle shows.
const MOST_SHOWN: usize = 12;

/// A group as it is written: its name and place, and its members.
pub(super) type WrittenGroup<'t> = (Item, &'t [Span]);

impl Scope<'_> {
    /// The result is of use only if no error has been reported: rules are numbered as in the tree.
    pub fn priorities(
        &mut self,
        tree: &Tree,
        groups: Vec<WrittenGroup>,
        priorities: &[(&tree::Priority, Span)],
    ) -> (Vec<Group>, Vec<Priority>) {
        if groups.is_empty() && priorities.is_empty() {
            return Default::default();
        }
        let mut ranker = Ranker::new(self, tree);
        let groups = ranker.groups(groups);
        let priorities =
            priorities.iter().map(|&(it, span)| ranker.priority(it, span)).collect_vec();
        for (places, rules) in Ranking::new(&priorities).circles() {
            let names = rules.iter().map(|rule| ranker.rules[rule.index()]).collect_vec();
            let places = places.iter().map(|&place| priorities[place].span).collect_vec();
            let help = "one of the rules has to win: take out a priority, or a member of a group";
            ranker.report_circle(
                &names,
                &places,
                ["overrides itself", "override one another in a circle"],
                help,
            );
        }
        (groups, priorities)
    }
}

/// What the name of a rule or group stands for.
#[derive(Default)]
struct Named {
    rules: Vec<RuleId>,
    /// Its place among the groups, if it is one.
    group: Option<usize>,
}

struct Ranker<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// The name of each rule.
    rules: Vec<Span>,
    names: Names<'a, Named>,
    /// The words of the items that did not parse, which get no second error for being unknown.
    unread: FxHashSet<Cow<'a, str>>,
    /// What is left of [`MOST_RANKED`], or none once its error has been reported.
    left: Option<usize>,
}

impl<'s, 'a> Ranker<'s, 'a> {
    fn new(scope: &'s mut Scope<'a>, tree: &Tree) -> Self {
        let (mut rules, mut names, mut unread) =
            (Vec::new(), Names::default(), FxHashSet::default());
        for (block, item) in tree.items() {
            match &item.kind {
                ItemKind::Rule(rule) => {
                    let id = RuleId::new(rules.len());
                    let named = Named { rules: vec![id], group: None };
                    if let Some(first) = names.define(scope.name(rule.name), rule.name, named) {
                        first.value.rules.push(id);
                    }
                    rules.push(rule.name);
                }
                ItemKind::Unread if block == BlockKind::Rules => {
                    let words = scope
                        .source
                        .slice(item.span)
                        .split(|c| !is_name_part(c) && c != '.' && c != '-');
                    unread.extend(words.map(normalise));
                }
                _ => {}
            }
        }
        Ranker { scope, rules, names, unread, left: Some(MOST_RANKED) }
    }

    fn groups(&mut self, mut written: Vec<WrittenGroup>) -> Vec<Group> {
        let mut contains = DiGraph::<(), ()>::new();
        written.retain(|(item, _)| {
            let is_new = self.define_group(item.name_span, contains.node_count());
            is_new.then(|| contains.add_node(())).is_some()
        });
        for (outer, (_, members)) in written.iter().enumerate() {
            for inner in
                members.iter().filter_map(|&it| self.names.get(&self.scope.name(it))?.value.group)
            {
                contains.add_edge(NodeIndex::new(outer), NodeIndex::new(inner), ());
            }
        }
        let mut rules = vec![Vec::new(); written.len()];
        // Each group comes after those that it contains.
        for component in kosaraju_scc(&contains) {
            let places = component.iter().map(|it| it.index()).sorted().collect_vec();
            if places.len() > 1 || contains.contains_edge(component[0], component[0]) {
                let names = places.iter().map(|&it| written[it].0.name_span).collect_vec();
                let help = "take a group out of the members";
                self.report_circle(
                    &names,
                    &names,
                    ["contains itself", "contain one another"],
                    help,
                );
                continue;
            }
            let (item, members) = &written[places[0]];
            let all =
                members.iter().flat_map(|&it| self.ranked(it).rules).sorted().dedup().collect_vec();
            if let Some(group) = self.names.get_mut(&item.name) {
                group.value.rules.clone_from(&all);
            }
            rules[places[0]] = all;
        }
        written.into_iter().zip(rules).map(|((item, _), rules)| Group { item, rules }).collect()
    }

    /// Says whether the name was still free.
    fn define_group(&mut self, name: Span, place: usize) -> bool {
        let named = Named { rules: Vec::new(), group: Some(place) };
        let Some(first) = self.names.define(self.scope.name(name), name, named) else {
            return true;
        };
        let (problem, help) = match first.value.group {
            Some(_) => ("is defined twice", "list all its members in one place"),
            None => ("is the name of both a rule and a group", "rename the group"),
        };
        let message = format!("{} {problem}", self.scope.quote(name));
        let error = Diagnostic::new(Code::DuplicateDefinition, name, message);
        self.scope
            .diagnostics
            .push(error.with_related(first.span, "the other is here").with_help(help));
        false
    }

    fn priority(&mut self, written: &tree::Priority, span: Span) -> Priority {
        let [higher, lower] = [&written.higher, &written.lower]
            .map(|side| side.iter().map(|&name| self.ranked(name)).collect());
        Priority { higher, lower, span, line: self.scope.source.line_of(span.start) }
    }

    /// The rules that a name stands for, or none after an error.
    fn ranked(&mut self, span: Span) -> Ranked {
        let rules = match self.names.get(&self.scope.name(span)) {
            Some(named) => {
                let (before, rules) = (self.left, &named.value.rules);
                self.left = before.and_then(|left| left.checked_sub(rules.len()));
                if before.is_some() && self.left.is_none() {
                    self.scope.diagnostics.push(too_many(span));
                }
                self.left.map(|_| rules.clone())
            }
            None => self.unknown(span),
        };
        Ranked { rules: rules.unwrap_or_default(), span }
    }

    fn unknown<T>(&mut self, span: Span) -> Option<T> {
        let name = self.scope.name(span);
        if self.unread.contains(&name) || self.scope.diagnostics.is_full() {
            return None;
        }
        let message = format!("no rule or group is called {}", quote(&name));
        let error = Diagnostic::new(Code::UndeclaredName, span, message);
        let error = match self.scope.suggester.nearest(&name, self.names.names()) {
            Some(nearest) => error.suggesting(nearest),
            None => error.with_help(
                "name a rule by the word before its `when`, or define a group: `group safety: S1, S2`",
            ),
        };
        self.scope.fail(error)
    }

    /// `verbs` says what one name does, and what several do.
    fn report_circle(&mut self, names: &[Span], places: &[Span], verbs: [&str; 2], help: &str) {
        let mut quoted = names.iter().map(|&it| self.scope.quote(it)).unique().collect_vec();
        if quoted.len() > MOST_SHOWN {
            let others = format!("{} more", quoted.len() - (MOST_SHOWN - 1));
            quoted.splice(MOST_SHOWN - 1.., [others]);
        }
        let message = format!("{} {}", list(&quoted, "and"), verbs[usize::from(quoted.len() > 1)]);
        let Some((&last, others)) = places.split_last() else { return };
        let error = Diagnostic::new(Code::CircularPriority, last, message).with_help(help);
        let related = others.iter().take(MOST_SHOWN);
        self.scope.diagnostics.push(
            related.fold(error, |error, &it| error.with_related(it, "this is part of the circle")),
        );
    }
}

fn too_many(span: Span) -> Diagnostic {
    let message = format!(
        "the names in groups and priorities stand for more than the limit of {MOST_RANKED} rules in all"
    );
    Diagnostic::new(Code::LimitExceeded, span, message)
        .with_help("name each large group in fewer places: a side of `overrides` may be a list")
}
