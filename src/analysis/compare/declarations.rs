//! The declarations that keep two versions from being compared.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic, clip, quote};
use crate::sleec::spec::{Item, MeasureKind, Spec};

/// `None` for an event.
type Kind<'s> = Option<&'s MeasureKind>;

fn declarations(spec: &Spec) -> impl Iterator<Item = (&Item, Kind<'_>)> {
    let events = spec.events.iter().map(|it| (&it.item, None));
    events.chain(spec.measures.iter().map(|it| (&it.item, Some(&it.kind))))
}

fn describe(kind: Kind) -> String {
    match kind {
        None => "an event".to_owned(),
        Some(MeasureKind::Boolean) => "a boolean measure".to_owned(),
        Some(MeasureKind::Numeric) => "a numeric measure".to_owned(),
        Some(MeasureKind::Decimal) => "a decimal measure".to_owned(),
        Some(MeasureKind::Scale(levels)) => format!("a scale({})", clip(&levels.join(", "))),
    }
}

/// An error, placed in `new`, for each name whose type has changed. Levels are part of a type,
/// since nothing says which old level a new one stands for.
pub(crate) fn mismatches(old: &Spec, new: &Spec) -> Vec<Diagnostic> {
    let [before, after] = [old, new].map(|spec| {
        let keyed = declarations(spec).map(|it| ((it.0.name.as_str(), it.1.is_some()), it));
        keyed.collect::<FxHashMap<_, _>>()
    });
    let mismatch = |(item, kind): (&Item, Kind)| {
        let [same, opposite] = [kind.is_some(), kind.is_none()].map(|it| (item.name.as_str(), it));
        let replaced = || before.get(&opposite).filter(|_| !after.contains_key(&opposite));
        let &(earlier, was) = before.get(&same).or_else(replaced).filter(|it| it.1 != kind)?;
        let message = format!(
            "{} is {} here, but {} on line {} of the old file",
            quote(&item.name),
            describe(kind),
            describe(was),
            earlier.line
        );
        let help = "to compare the files, declare it in the same way in both, or rename it in one";
        Some(Diagnostic::new(Code::TypeMismatch, item.name_span, message).with_help(help))
    };
    declarations(new).filter_map(mismatch).collect()
}
