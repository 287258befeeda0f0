//! A specification as a FOL* file.

use std::fmt::Write;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Premise, Translation};
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::logic::fol::{Class, Field, Printer, Signature, Sort};
use crate::logic::notation::{VERSION, spelled};
use crate::sleec::spec::{EventId, MeasureKind, RelationId, RuleId, Spec};
use crate::sleec::trace::Trace;

/// Its formulas say that a trace obeys the rules and relations. Its goals are the checks' questions.
pub(crate) fn to_text(spec: &Spec) -> String {
    let translation = Translation::new(spec);
    let mut file = File {
        signature: spelled_out(&translation.vocabulary.signature),
        translation,
        out: format!("wfcheck fol {VERSION}\n"),
        uses: FxHashMap::default(),
    };
    // Rules choose first, so that no made-up name takes one of theirs.
    let rules = spec.rules.iter().map(|rule| file.fresh(&rule.item.name)).collect_vec();
    file.classes();
    let states = spec.fluents.iter().map(|it| it.item.span);
    let groups = spec.groups.iter().map(|it| it.item.span);
    let inlined =
        states.chain(groups).chain(spec.priorities.iter().map(|it| it.span)).collect_vec();
    if !inlined.is_empty() {
        file.comment("The following are written out in each formula that they bear on.");
        inlined.into_iter().for_each(|span| file.source(span));
    }
    file.comment("No state lies before time 0, and every event happens in a state.");
    file.named("formula", "beginning", Premise::Beginning);
    for (index, event) in spec.events.iter().enumerate() {
        let name = format!("in_state_{}", event.item.name);
        file.named("formula", &name, Premise::InState(EventId::new(index)));
    }
    for (index, (rule, name)) in spec.rules.iter().zip(&rules).enumerate() {
        let id = RuleId::new(index);
        file.source(rule.item.span);
        file.statement(&format!("formula {}", spelled(name)), Premise::Rule(id));
        if !rule.is_guard() {
            file.named("goal", &format!("fires_{name}"), Premise::Fires(id));
        }
        let breaks = spelled(&file.fresh(&format!("breaks_{name}")));
        file.statement(&format!("goal {breaks} without {}", spelled(name)), Premise::Breaks(id));
    }
    for (index, relation) in spec.relations.iter().enumerate() {
        file.source(relation.span);
        let name = format!("relation_{}", index + 1);
        file.named("formula", &name, Premise::Relation(RelationId::new(index)));
    }
    for (index, concern) in spec.concerns.iter().enumerate() {
        file.source(concern.item.span);
        file.named("goal", &format!("concern_{}", concern.item.name), Premise::Concern(index));
    }
    for (index, purpose) in spec.purposes.iter().enumerate() {
        file.source(purpose.item.span);
        file.named("goal", &format!("purpose_{}", purpose.item.name), Premise::Purpose(index));
    }
    file.out
}

fn spelled_out(signature: &Signature) -> Signature {
    let classes = signature.classes.iter().map(|class| {
        let fields = class.fields.iter().map(|it| Field { name: spelled(&it.name), sort: it.sort });
        let keys = class.keys.iter().map(String::as_str).collect_vec();
        Class::new(spelled(&class.name), &keys, fields.collect())
    });
    Signature { classes: classes.collect() }
}

struct File<'s> {
    translation: Translation<'s>,
    /// With the names as they have to be written.
    signature: Signature,
    out: String,
    uses: FxHashMap<String, usize>,
}

impl File<'_> {
    /// The name, with `@2`, `@3`, … on later uses. No SLEEC name has an `@`.
    fn fresh(&mut self, name: &str) -> String {
        let uses = self.uses.entry(name.to_owned()).or_default();
        *uses += 1;
        let candidate = format!("{name}@{uses}");
        if *uses == 1 { name.to_owned() } else { self.fresh(&candidate) }
    }

    fn classes(&mut self) {
        let spec = self.translation.spec;
        self.comment("A class for each event, and one for states. Times are in seconds.");
        // The classes after that of states serve only the search for situations.
        for class in &self.signature.classes[..=spec.events.len()] {
            _ = write!(self.out, "class {}[{}]", class.name, class.keys.join(", "));
            self.out += if class.fields.is_empty() { "\n" } else { " {\n" };
            for (field, measure) in class.fields.iter().zip(&spec.measures) {
                _ = match field.sort {
                    Sort::Boolean => write!(self.out, "  {}: boolean,", field.name),
                    Sort::Integer => write!(self.out, "  {}: integer,", field.name),
                    Sort::UpTo(most) => write!(self.out, "  {}: 0..{most},", field.name),
                };
                if let MeasureKind::Scale(levels) = &measure.kind {
                    _ = write!(self.out, " // {}", visible(&levels.join(", ")));
                } else if measure.kind == MeasureKind::Decimal {
                    self.out += " // in millionths: 1500000 is 1.5";
                }
                self.out.push('\n');
            }
            self.out += if class.fields.is_empty() { "" } else { "}\n" };
        }
    }

    fn source(&mut self, span: Span) {
        self.comment(self.translation.spec.source.slice(span));
    }

    fn comment(&mut self, text: &str) {
        self.out.push('\n');
        for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
            _ = writeln!(self.out, "// {}", visible(line).trim_end());
        }
    }

    fn named(&mut self, keyword: &str, name: &str, premise: Premise) {
        let name = spelled(&self.fresh(name));
        self.statement(&format!("{keyword} {name}"), premise);
    }

    fn statement(&mut self, head: &str, premise: Premise) {
        _ = write!(self.out, "{head}:\n  ");
        let formula = self.translation.formula(premise, &Trace::default());
        Printer::new(&self.signature, &mut self.out, &|_, _, _, _| {}).formula(&formula);
        self.out.push('\n');
    }
}
