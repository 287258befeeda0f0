//! Brings two files to one vocabulary, so that a name means the same in both.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{mismatches, places_of_levels};
use super::renaming::{self, Renaming, Sort, levels};
use super::restate::{Places, Restatement};
use super::{Side, sides};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::sleec::spec::{
    Condition, ConditionKind, Fluent, Item, Loaded, Measure, MeasureId, MeasureKind, Number, Past,
    Relation, RelationKind, Spec,
};
use crate::sleec::syntax::tokens::code_tokens;
use crate::sleec::syntax::tree::{self, ItemKind};
use crate::sleec::syntax::words::normalise;

/// Two versions that can be compared.
pub(crate) struct Versions {
    /// The old one has the new one's names for its events, measures, states and levels, and the new
    /// one's types. Each keeps its own text, ids and names of items.
    pub specs: [Spec; 2],
    /// A specification holds only the values of constants, where they are used.
    pub constants: [Vec<Constant>; 2],
    pub renaming: Renaming,
    pub widenings: Vec<Widening>,
}

pub(crate) struct Constant {
    pub name: String,
    /// A number, or the name of another constant, as it is written.
    pub value: String,
    pub line: usize,
}

/// A measure that has more values in one file than in the other.
pub(crate) enum Widening {
    /// The scale of a measure has gained the level at this place. The ids are the old file's, and
    /// the comparisons are those of that measure in its rules and relations.
    Level { measure: MeasureId, place: i64, comparisons: Vec<Condition> },
    /// A `numeric` measure of the old file is `decimal` in the new one.
    Fractions(MeasureId),
    /// This side defines as a state what the other has as a Boolean measure. It is read as having
    /// that measure too, and a relation that gives the measure the state's value.
    State(Side, MeasureId),
}

/// Why two files cannot be compared.
pub(crate) enum Refusal {
    Renaming(String),
    /// Errors that are placed in the new file.
    Mismatches(Vec<Diagnostic>),
}

impl Versions {
    /// Each file comes with its specification. `renamed` has old names with their new ones.
    pub fn of(files: [(&Loaded, &Spec); 2], renamed: &[(String, String)]) -> Result<Self, Refusal> {
        let constants = files.map(|it| constants(it.0));
        let names = sides(|side| {
            let constants = side.of(constants.each_ref()).iter().map(|it| it.name.as_str());
            renaming::names(side.of(files).1, &constants.collect_vec())
        });
        let renaming = Renaming::new(renamed, names).map_err(Refusal::Renaming)?;
        let (specs, widenings) = (files.map(|it| it.1.clone()), Vec::new());
        let mut versions = Versions { specs, constants, renaming, widenings };
        versions.allow_fractions(files[0].0)?;
        let mut restatement = versions.rename()?;
        match mismatches(&versions.specs[0], &versions.specs[1]) {
            errors if errors.is_empty() => {}
            errors => return Err(Refusal::Mismatches(errors)),
        }
        versions.add_levels(&mut restatement)?;
        versions.define_measures(Side::Old);
        versions.define_measures(Side::New);
        Ok(versions)
    }

    pub fn spec(&self, side: Side) -> &Spec {
        side.of(self.specs.each_ref())
    }

    /// The state that a declaration or a relation of a side stands for, if it stands for one.
    pub fn state_at(&self, side: Side, span: Span) -> Option<&Fluent> {
        self.spec(side).fluents.iter().find(|it| it.item.span == span).map(|it| &**it)
    }

    /// Reads the old text again, with `decimal` for each `numeric` that has become so. The two
    /// words are equally long, so every span stays as it is.
    fn allow_fractions(&mut self, file: &Loaded) -> Result<(), Refusal> {
        let [old, new] = &mut self.specs;
        let counterparts = by_name(new);
        let is_widened = |id: MeasureId| {
            let name = self.renaming.counterpart(Sort::Measure, &old[id].item.name)?;
            let now = *counterparts.get(name)?;
            let kinds = (&old[id].kind, &now.kind);
            matches!(kinds, (MeasureKind::Numeric, MeasureKind::Decimal)).then_some((id, now))
        };
        let widened = old.measure_ids().filter_map(is_widened).collect_vec();
        let Some(&(_, first)) = widened.first() else { return Ok(()) };
        let names: FxHashSet<_> = widened.iter().map(|it| old[it.0].item.name.as_str()).collect();
        let mut text = old.source.text().to_owned();
        for (_, item) in file.tree.items() {
            if let ItemKind::Measure { name, .. } = item.kind
                && names.contains(&*normalise(old.source.slice(name)))
            {
                let words = code_tokens(old.source.text(), Span { start: name.end, ..item.span });
                let is_type = |it: &Span| old.source.slice(*it).eq_ignore_ascii_case("numeric");
                let types = words.map(|it| it.span).filter(is_type);
                types.for_each(|it| text.replace_range(it.range(), "decimal"));
            }
        }
        let read = old.load_changed(&text);
        let Some(spec) = read.spec else {
            let refuse = |error: &Diagnostic| {
                let line = read.source.line_of(error.span.start);
                let why = format!("on its line {line}, {}", error.message);
                incomparable(&first.item, "has gained fractions", &why)
            };
            let errors = read.diagnostics.iter().filter(|it| it.is_error());
            return Err(Refusal::Mismatches(errors.take(1).map(refuse).collect()));
        };
        self.widenings.extend(widened.iter().map(|it| Widening::Fractions(it.0)));
        *old = Spec { source: old.source.clone(), ..spec };
        Ok(())
    }

    /// Renames the old declarations, and gives what is left to do wherever they are used.
    fn rename(&mut self) -> Result<Restatement, Refusal> {
        let ([old, new], renaming) = (&mut self.specs, &self.renaming);
        let (mut restatement, counterparts) = (Restatement::of(old), by_name(new));
        old.events.iter_mut().for_each(|it| renaming.rename(Sort::Event, &mut it.item.name));
        for fluent in &mut old.fluents {
            let name = fluent.item.name.clone();
            if renaming.given(Sort::State, &name).is_some() {
                renaming.rename(Sort::State, &mut Arc::make_mut(fluent).item.name);
                restatement.replace_fluent(&name, fluent);
            }
        }
        let mut unused = renaming.all.iter().filter(|it| it.sort == Sort::Level).collect_vec();
        for Measure { item, kind, .. } in &mut old.measures {
            renaming.rename(Sort::Measure, &mut item.name);
            let (MeasureKind::Scale(own), Some(now)) = (kind, counterparts.get(&*item.name)) else {
                continue;
            };
            let name_of = |level: &String| {
                let given = renaming.given(Sort::Level, level);
                given
                    .filter(|&name| levels(&now.kind).iter().any(|it| it == name))
                    .map(String::from)
            };
            let renamed = own.iter().map(|it| name_of(it).unwrap_or(it.clone())).collect_vec();
            // A scale that has both names already is not the one that was meant.
            if renamed.iter().all_unique() {
                unused.retain(|it| !own.contains(&it.old) || name_of(&it.old).is_none());
                *own = renamed;
            }
        }
        match unused.first() {
            Some(it) => Err(Refusal::Renaming(
                it.refusal("no measure has the second level in place of the first"),
            )),
            None => Ok(restatement),
        }
    }

    /// Gives the old measures the new scales, and restates the old file.
    fn add_levels(&mut self, restatement: &mut Restatement) -> Result<(), Refusal> {
        let [old, new] = &mut self.specs;
        let counterparts = by_name(new);
        for (id, measure) in old.measure_ids().zip(&mut old.measures) {
            let Some(now) = counterparts.get(&*measure.item.name) else { continue };
            let (before, after) = (levels(&measure.kind), levels(&now.kind));
            if let Some(of_levels) = places_of_levels(before, after).filter(|_| before != after) {
                let gained = (after.len() - before.len()) as i64;
                restatement.scales.insert(id, Places { of_levels, gained });
                measure.kind = now.kind.clone();
            }
        }
        if restatement.scales.is_empty() && restatement.fluents.is_empty() {
            return Ok(());
        }
        restatement.rules_and_relations(old);
        let comparisons = std::mem::take(&mut restatement.comparisons);
        restatement.concerns_and_purposes(old);
        let scales = &restatement.scales;
        if let Some((comparison, grown)) =
            comparisons.iter().find_map(|it| Some((it, shifted_apart(it, scales, old)?)))
        {
            let (text, line) = (old.source.slice(comparison.span), comparison.span.start);
            let why = format!(
                "on its line {}, {} compares two scales by position, and they have not grown alike",
                old.source.line_of(line),
                quote(text)
            );
            let item = &counterparts[&*old[grown].item.name].item;
            return Err(Refusal::Mismatches(vec![incomparable(item, "has gained a level", &why)]));
        }
        for (&measure, places) in scales.iter().sorted_by_key(|it| it.0) {
            let own = comparisons.iter().filter(|it| it.measures().contains(&measure));
            let own = own.cloned().collect_vec();
            let all = 0..levels(&old[measure].kind).len() as i64;
            let gained = all.filter(|it| places.of_levels.binary_search(it).is_err());
            let widening = |place| Widening::Level { measure, place, comparisons: own.clone() };
            self.widenings.extend(gained.map(widening));
        }
        Ok(())
    }

    /// Turns each state of a side that the other side has as a measure into that measure.
    fn define_measures(&mut self, side: Side) {
        let [old, new] = &mut self.specs;
        let (own, other) = if side == Side::Old { (old, &*new) } else { (new, &*old) };
        let (measures, mut restatement) = (by_name(other), Restatement::of(own));
        let mut definitions = Vec::new();
        for fluent in own.fluents.iter_mut().filter(|it| measures.contains_key(&*it.item.name)) {
            let (item, id) = (fluent.item.clone(), MeasureId::new(own.measures.len()));
            Arc::make_mut(fluent).item.name = format!("the state {}", item.name);
            let part = |kind| Box::new(Condition { kind, span: item.name_span });
            let state = part(ConditionKind::Past(Past::Fluent(fluent.clone())));
            let same = ConditionKind::Same(part(ConditionKind::Measure(id)), state);
            let kind = RelationKind::Invariant(Condition { kind: same, span: item.span });
            definitions.push(Relation { kind, span: item.span, line: item.line });
            restatement.fluents.insert(item.name.clone(), ConditionKind::Measure(id));
            own.measures.push(Measure { item, kind: MeasureKind::Boolean, actor: None });
            self.widenings.push(Widening::State(side, id));
        }
        if !definitions.is_empty() {
            restatement.rules_and_relations(own);
            restatement.concerns_and_purposes(own);
            own.relations.extend(definitions);
        }
    }
}

fn by_name(spec: &Spec) -> FxHashMap<&str, &Measure> {
    spec.measures.iter().map(|it| (it.item.name.as_str(), it)).collect()
}

fn constants(file: &Loaded) -> Vec<Constant> {
    let constant = |item: &tree::Item| {
        let ItemKind::Constant { name, .. } = item.kind else { return None };
        let words = code_tokens(file.source.text(), Span { start: name.end, ..item.span });
        let value = words.map(|it| normalise(file.source.slice(it.span))).join("");
        Some(Constant {
            name: normalise(file.source.slice(name)).into_owned(),
            value: value.trim_start_matches('=').trim_start_matches("->").to_owned(),
            line: file.source.line_of(name.start),
        })
    };
    file.tree.items().filter_map(|(_, item)| constant(item)).collect()
}

/// For a comparison of two scale measures that no longer says the same of the old levels, a measure
/// whose scale has grown. The specification has the new scales.
fn shifted_apart(
    comparison: &Condition,
    scales: &FxHashMap<MeasureId, Places>,
    spec: &Spec,
) -> Option<MeasureId> {
    let ConditionKind::Compare(Number::Measure(left), _, Number::Measure(right)) = comparison.kind
    else {
        return None;
    };
    let grown = [left, right].into_iter().find(|it| scales.contains_key(it))?;
    let moved = |measure, place| scales.get(&measure).map_or(place, |it| it.of(place));
    let [ours, theirs] = [left, right].map(|measure| {
        let gained = scales.get(&measure).map_or(0, |it| it.gained);
        0..levels(&spec[measure].kind).len() as i64 - gained
    });
    let is_kept = |(a, b): (i64, i64)| a.cmp(&b) == moved(left, a).cmp(&moved(right, b));
    (!ours.cartesian_product(theirs).all(is_kept)).then_some(grown)
}

fn incomparable(measure: &Item, change: &str, why: &str) -> Diagnostic {
    let name = quote(&measure.name);
    let message = format!("{name} {change}, and the old file cannot be read with that: {why}");
    let help = "to compare the files, first make that change in a copy of the old file";
    Diagnostic::new(Code::TypeMismatch, measure.name_span, message).with_help(help)
}
