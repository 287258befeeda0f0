//! The parts of the grammar, in the words that an author knows them by.

use super::grammar::Rule as R;
use crate::base::suggest::nearest;

/// The words that each part of the grammar starts with.
pub(super) const KEYWORDS: &[(R, &[&str])] = &[
    (R::kw_then, &["then"]),
    (R::kw_when, &["when"]),
    (R::fact, &["when", "exists"]),
    (R::kw_and, &["and"]),
    (R::kw_or, &["or"]),
    (R::kw_within, &["within"]),
    (R::kw_eventually, &["eventually"]),
    (R::kw_immediately, &["immediately"]),
    (R::kw_every, &["every"]),
    (R::kw_overrides, &["overrides"]),
    (R::kw_becomes, &["becomes"]),
    (R::comparison, &["happened"]),
    (R::kw_otherwise, &["otherwise"]),
    (R::kw_else, &["else"]),
    (R::kw_unless, &["unless"]),
    (R::defeater, &["unless"]),
    (R::kw_while, &["while"]),
    (R::kw_meanwhile, &["meanwhile"]),
    (R::kw_until, &["until"]),
    (R::kw_never, &["never"]),
    (R::kw_for, &["for"]),
    (R::kw_as, &["as"]),
    (R::kw_system, &["system"]),
    (R::kw_environment, &["environment"]),
    (R::kw_boolean, &["boolean"]),
    (R::kw_numeric, &["numeric"]),
    (R::kw_decimal, &["decimal"]),
    (R::kw_scale, &["scale"]),
    (R::kw_imply, &["imply"]),
    (R::kw_iff, &["iff"]),
    (R::kw_exclusive, &["mutualExclusive"]),
    (R::kw_opposite, &["opposite"]),
    (R::kw_invariant, &["invariant"]),
];

/// Words of everyday English and of other languages, with the keyword that does their job.
const SYNONYMS: &[(&[&str], &str)] = &[
    (&["if", "whenever"], "when"),
    (&["except"], "unless"),
    (&["in", "for"], "within"),
    (&["bool"], "boolean"),
    (&["int", "integer", "number"], "numeric"),
    (&["real", "float", "double", "fraction"], "decimal"),
    (&["enum"], "scale"),
    (&["const"], "constant"),
    (&["implies"], "imply"),
];

/// What can be missing, the most telling first.
pub(super) const WANTED: &[(&[R], &str)] = &[
    (&[R::kw_boolean], "`boolean`, `numeric`, `decimal` or `scale(…)`"),
    (&[R::kw_system], "`system` or `environment`"),
    (&[R::kw_imply], "`imply`, `iff`, `mutualExclusive`, `opposite` or `invariant`"),
    (&[R::colon], "`:` and the measure's type"),
    (&[R::equals], "`=` and the constant's value"),
    (&[R::arrow], "a whole number or the name of another constant"),
    (&[R::fact], "`when` or `exists`"),
    (&[R::kw_when], "`when`"),
    (&[R::item_name], "the name of a rule or a group"),
    (&[R::event, R::trigger, R::response, R::duty], "an event"),
    (&[R::duration, R::amount], "a length of time"),
    (&[R::condition], "a condition"),
    (&[R::kw_true], "a measure or a value"),
    (&[R::number], "a number"),
    (&[R::name], "a name"),
    (&[R::comma], "a comma"),
    (&[R::open_round], "`(`"),
    (&[R::close_round, R::close_curly, R::close_square], "a closing bracket"),
    (&[R::kw_then], "`then`"),
];

/// The keyword that `word` misspells or stands in for.
pub(super) fn meant_keyword<'k>(word: &str, keywords: &[&'k str]) -> Option<&'k str> {
    let is_word = |other: &&str| other.eq_ignore_ascii_case(word);
    let synonym = SYNONYMS.iter().find(|(others, _)| others.iter().any(is_word));
    let by_meaning = synonym.and_then(|(_, meant)| keywords.iter().find(|k| *k == meant).copied());
    by_meaning.or_else(|| nearest(word, keywords.iter().copied())).filter(|meant| !is_word(meant))
}

pub(super) const RELATION_WORDS: &[&str] = &[
    "witness",
    "equal",
    "mutualExclusive",
    "happenBefore",
    "includes",
    "forbid",
    "causation",
    "measure",
    "when",
];
