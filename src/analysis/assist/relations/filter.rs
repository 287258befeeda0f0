//! Has the engine judge each proposed relation, and find what it would change.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::Candidate;
use crate::analysis::checks::{self, Cause, Check, Control, Implication, Link, Settings, Subject};
use crate::analysis::compare::{self, Side};
use crate::analysis::explain::English;
use crate::base::source::Span;
use crate::base::wording::list;
use crate::sleec::spec::{EventId, RelationId, Spec};
use crate::sleec::syntax::tokens::{TokenKind, tokens};
use crate::sleec::syntax::words::Word;

pub(crate) struct Review {
    /// The relations that are kept, starting with the one that changes the most findings.
    pub kept: Vec<Kept>,
    /// The effect of all the kept relations together.
    pub together: Effect,
    /// In the order in which they were proposed, each with the reason in words.
    pub dropped: Vec<(Candidate, Objection, String)>,
}

pub(crate) struct Kept {
    pub candidate: Candidate,
    /// The effect of this relation alone.
    pub effect: Effect,
}

/// The findings that some relations would bring, and those that they would end.
pub(crate) struct Effect {
    pub adds: Vec<(Check, Vec<String>)>,
    pub removes: Vec<(Check, Vec<String>)>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Objection {
    IllTyped,
    AlreadyFollows,
    NoState,
    ImpossibleEvent,
    Unknown,
}

type Refusal = (Objection, String);

/// Each candidate is judged with the file's relations and those kept before it.
pub(crate) fn review(
    spec: &Spec,
    candidates: Vec<Candidate>,
    settings: &Settings,
    control: Control,
) -> Review {
    let (mut so_far, mut kept, mut dropped) = (spec.clone(), Vec::new(), Vec::new());
    let already =
        checks::impossible_events(spec, settings, control).ok().flatten().unwrap_or_default();
    for candidate in candidates {
        let judged = with(&so_far, &candidate)
            .and_then(|it| judge(&it, &already, settings, control).map(|()| it));
        match judged {
            Ok(larger) => {
                so_far = larger;
                kept.push(candidate);
            }
            Err((objection, why)) => dropped.push((candidate, objection, why)),
        }
    }
    let settings = &Settings { game: None, ..*settings };
    let check = |spec: &Spec| checks::run(spec, &Subject::all(spec), settings, control);
    let before = check(spec);
    let effect_of = |larger: &Spec| {
        let changes =
            compare::changes([(spec, &before), (larger, &check(larger))], &Default::default());
        let [removes, adds] = [Side::Old, Side::New].map(|side| {
            let changes = changes.iter().filter(|it| it.side == side && it.is_certain);
            changes
                .map(|it| (it.check, it.items.iter().map(|it| it.name.clone()).collect()))
                .collect()
        });
        Effect { adds, removes }
    };
    let consequences = |candidate: Candidate| {
        let larger = with(spec, &candidate).expect("it was read with more relations beside it");
        Kept { candidate, effect: effect_of(&larger) }
    };
    let mut kept: Vec<Kept> = kept.into_par_iter().map(consequences).collect();
    kept.sort_by_key(|it| std::cmp::Reverse(it.effect.adds.len() + it.effect.removes.len()));
    Review { kept, together: effect_of(&so_far), dropped }
}

/// The specification with the candidate as its last relation, if that is one relation and no more.
fn with(spec: &Spec, candidate: &Candidate) -> Result<Spec, Refusal> {
    let ill_typed = |why: &str| (Objection::IllTyped, why.to_owned());
    candidate.defect.as_deref().map_or(Ok(()), |defect| Err(ill_typed(defect)))?;
    let escapes = |kind| {
        matches!(
            kind,
            TokenKind::Comment | TokenKind::UnclosedComment | TokenKind::Word(Word::Block(_))
        )
    };
    if tokens(&candidate.text, Span::new(0, candidate.text.len())).any(|token| escapes(token.kind))
    {
        return Err(ill_typed("it is not one relation"));
    }
    let before = spec.source.text();
    let loaded =
        spec.load_changed(&format!("{before}\nrelation_start\n{}\nrelation_end\n", candidate.text));
    // A warning about the candidate, such as a level of another scale, also disqualifies it.
    let is_own = |span: Span| span.start as usize > before.len();
    if let Some(fault) = loaded.diagnostics.iter().find(|it| it.is_error() || is_own(it.span)) {
        return Err(ill_typed(&fault.message));
    }
    loaded
        .spec
        .filter(|it| it.relations.len() == spec.relations.len() + 1)
        .ok_or(ill_typed("it is not one relation"))
}

fn judge(
    spec: &Spec,
    already: &[EventId],
    settings: &Settings,
    control: Control,
) -> Result<(), Refusal> {
    let (english, last) = (English::new(spec), spec.relations.len() - 1);
    let unknown = || (Objection::Unknown, "a search for it ended without an answer".to_owned());
    let earlier = Cause { relations: (0..last).map(RelationId::new).collect(), ..Cause::default() };
    let candidate = [Link::Relation(RelationId::new(last))];
    match checks::implications(spec, &earlier, &candidate, settings, control).remove(0) {
        Implication::Fails { .. } => {}
        Implication::Unknown(_) => return Err(unknown()),
        Implication::Holds(cause) => {
            let written = |&id: &RelationId| {
                format!("`{}`", spec.source.slice(spec[id].span).split_whitespace().join(" "))
            };
            let why = match list(cause.relations.iter().map(written), "and") {
                none if none.is_empty() => "it is true of every trace".to_owned(),
                others => format!("it already follows from {others}"),
            };
            return Err((Objection::AlreadyFollows, why));
        }
    }
    let Some(events) = checks::impossible_events(spec, settings, control).map_err(|_| unknown())?
    else {
        let why = "with the other relations, it allows no state at all";
        return Err((Objection::NoState, why.to_owned()));
    };
    let new = events.iter().filter(|it| !already.contains(it));
    let names = list(new.map(|&it| english.event(it)), "and");
    let why = format!("with the other relations, it makes {names} impossible");
    if names.is_empty() { Ok(()) } else { Err((Objection::ImpossibleEvent, why)) }
}
