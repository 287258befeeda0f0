//! The declarations that keep two versions from being compared.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic, clip, quote};
use crate::sleec::spec::{Item, MeasureKind, Spec};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind<'s> {
    Event,
    Measure(&'s MeasureKind),
    State,
}

fn declarations(spec: &Spec) -> impl Iterator<Item = (&Item, Kind<'_>)> {
    (spec.events.iter().map(|it| (&it.item, Kind::Event)))
        .chain(spec.measures.iter().map(|it| (&it.item, Kind::Measure(&it.kind))))
        .chain(spec.fluents.iter().map(|it| (&it.item, Kind::State)))
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Event => "an event".to_owned(),
        Kind::State => "a state".to_owned(),
        Kind::Measure(MeasureKind::Boolean) => "a boolean measure".to_owned(),
        Kind::Measure(MeasureKind::Numeric) => "a numeric measure".to_owned(),
        Kind::Measure(MeasureKind::Decimal) => "a decimal measure".to_owned(),
        Kind::Measure(MeasureKind::Scale(levels)) => {
            format!("a scale({})", clip(&levels.join(", ")))
        }
    }
}

/// The place that each old level has among the new ones. `None` unless all are there, in order.
pub(super) fn places_of_levels(old: &[String], new: &[String]) -> Option<Vec<i64>> {
    let mut rest = new.iter().zip(0..);
    old.iter().map(|level| rest.find(|it| it.0 == level).map(|it| it.1)).collect()
}

/// How to make the two comparable. `None` if they are.
fn obstacle(was: Kind, is: Kind) -> Option<&'static str> {
    use MeasureKind::{Boolean, Decimal, Numeric, Scale};
    match (was, is) {
        (Kind::Measure(Boolean), Kind::State) | (Kind::State, Kind::Measure(Boolean)) => None,
        (Kind::Measure(Scale(old)), Kind::Measure(Scale(new))) => {
            places_of_levels(old, new).is_none().then_some(
                "a scale may gain levels, but must keep the old ones in their order; \
                 if one has a new name, say so with `--renamed OLD=NEW`",
            )
        }
        (Kind::Measure(Decimal), Kind::Measure(Numeric)) => {
            Some("a measure may gain fractions, but not lose them: declare it `decimal` in both")
        }
        _ => (was != is).then_some(
            "to compare the files, declare it in the same way in both, or rename it in one",
        ),
    }
}

/// An error, placed in `new`, for each name whose type has changed in a way that cannot be compared.
pub(super) fn mismatches(old: &Spec, new: &Spec) -> Vec<Diagnostic> {
    let [before, after] = [old, new].map(|spec| {
        let keyed = declarations(spec).map(|it| ((it.0.name.as_str(), it.1 == Kind::Event), it));
        keyed.collect::<FxHashMap<_, _>>()
    });
    let mismatch = |(item, kind): (&Item, Kind)| {
        let [same, opposite] =
            [kind == Kind::Event, kind != Kind::Event].map(|it| (item.name.as_str(), it));
        let replaced = || before.get(&opposite).filter(|_| !after.contains_key(&opposite));
        let &(earlier, was) = before.get(&same).or_else(replaced)?;
        let help = obstacle(was, kind)?;
        let message = format!(
            "{} is {} here, but {} on line {} of the old file",
            quote(&item.name),
            describe(kind),
            describe(was),
            earlier.line
        );
        Some(Diagnostic::new(Code::TypeMismatch, item.name_span, message).with_help(help))
    };
    declarations(new).filter_map(mismatch).collect()
}
