//! Other words for priorities, the past and quotas, each with the way to write it.

use super::FailureSite;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::sleec::syntax::grammar::Rule as R;
use crate::sleec::syntax::openings::is_among;
use crate::sleec::syntax::tokens::{Token, code_tokens};
use crate::sleec::syntax::words::{BlockKind, Reserved};

/// Phrases, with `|` between them, and the advice for any of them. Longer phrases come first.
type Advice = (&'static str, &'static str);

const PRIORITY: &str = "say which rule wins in an item of its own: `R1 overrides R2`";
const QUOTA: &str = "a limit on how often is a rule of its own: `R at most 3 Remind within 1 hour`";
const LOOK_BACK: &str = "write `Give happened`, or `Give happened in the last 30 days`";
pub(super) const COUNT: &str = "compare a count, as in `count of Remind in the last 1 hour >= 3`";
const SINCE: &str = "define a state, as in `state consented: from Give until Withdraw`, \
    and use it as a condition; for the time since an event, write `Give happened in the last 30 days`";
const WINNING: &str = "takes priority over|takes precedence over|has priority over|\
    has precedence over|wins over|prevails over|comes before|priority over|beats|wins|prevails|\
    trumps|supersedes|overrules|outranks|outweighs|defeats|precedes|override|overriding|\
    notwithstanding|despite";
const LOSING: &str = "is overridden by|overridden by|gives way to|yields to|is subject to|subject to|\
    defers to|without prejudice to";
const WINNER_FIRST: &str =
    "name the rule that wins first, in an item of its own: `R1 overrides R2`";

/// What people write after the name of a rule.
#[rustfmt::skip]
const AFTER_A_NAME: &[Advice] = &[
    (WINNING, PRIORITY),
    (">|over|before", PRIORITY),
    (LOSING, WINNER_FIRST),
    ("<", WINNER_FIRST),
    ("no more than|not more than|up to|fewer than|less than|max|maximum|only", QUOTA),
    ("at least|no fewer than|no less than|exactly", "SLEEC cannot demand a number of occurrences; it \
        can demand that no gap is too long: `R when Admit then Check every 20 minutes`"),
    ("every|each|hourly|daily|weekly|monthly|yearly|annually", "a repeated duty starts from a \
        trigger: `R when Admit then Review every 1 day`, or from the start with `when true becomes true`"),
    ("always", "a rule asks for events; to forbid one, write `R never Open when locked`"),
];

/// What people write after a trigger or a condition.
#[rustfmt::skip]
const AFTER_A_CONDITION: &[Advice] = &[
    ("has not happened|has never happened|has not occurred|did not happen|never happened|\
      not happened|hasn ' t happened|didn ' t happen",
        "put `not` first: `not Give happened`, or `not Give happened in the last 30 days`"),
    ("has already happened|has happened|had happened|have happened|has occurred|already happened|\
      occurred|took place|was done|previously|earlier|already|before now|ago",
        LOOK_BACK),
    ("happens|occurs", "name a trigger's event alone, as in `when Fall then`; in a condition, \
        `Fall happened` is about earlier instants"),
    ("drops below|falls below|goes below|drops|falls|rises above|goes above|rises|exceeds|reaches|\
      turns|gets|is below|is above|changes to|become|became",
        "write a comparison; to act when it turns true, `when battery < 10 becomes true`"),
    ("changes", "SLEEC cannot compare a measure with its earlier value; write a rule for each value \
        that matters: `when risk = high becomes true`"),
    ("at least|at most|more than|fewer than|less than|twice|times", "write a comparison with `<`, \
        `<=`, `>=` or `>`; to count events, `count of Remind in the last 1 hour >= 3`"),
    ("before", "`Agree happened` says that an event came earlier; to say that it has not come yet, \
        write `when Film and not Agree happened`"),
    ("after|following", "say that the other event came first: `when Film and Agree happened`, \
        perhaps with `in the last 30 days`"),
    ("since|between", SINCE),
];

/// What people write after `never E`, in place of `when`.
#[rustfmt::skip]
const AFTER_NEVER: &[Advice] = &[
    ("before|prior to|until|without", "say that the other event has not come yet: \
        `never Film when not Agree happened`"),
    ("after|following|once", "say that the other event came first: `never Film when Refuse happened`, \
        perhaps with `in the last 30 days`"),
    ("since|between", SINCE),
    ("unless|except", "say when the event is forbidden: `never Film when not consented`"),
    ("while|if|during|whenever|as long as", "a guard's condition follows `when`: \
        `never Film when asleep`"),
    ("more than|twice|again", QUOTA),
];

/// What people write after `E happened` or `count of E`, in place of `in the last`.
const AFTER_THE_PAST: &[Advice] = &[(
    "within|during|over|for|recently|today|yesterday|per",
    "a look back is written `in the last 30 days`",
)];

/// What people write after a whole response.
#[rustfmt::skip]
const AFTER_A_RESPONSE: &[Advice] = &[
    (WINNING, PRIORITY),
    ("overrides", PRIORITY),
    (LOSING, WINNER_FIRST),
    ("since", SINCE),
    ("twice|no more than|not more than|per", QUOTA),
];

impl FailureSite<'_> {
    pub(super) fn paraphrase(&self) -> Option<Diagnostic> {
        self.unfinished_form().or_else(|| self.other_words()).or_else(|| self.stray_when())
    }

    fn advice_at(&self, first: Token, table: &[Advice]) -> Option<Diagnostic> {
        table.iter().find_map(|&(phrases, help)| {
            let span = phrases.split('|').find_map(|phrase| self.phrase_at(first, phrase))?;
            let message = format!("SLEEC does not read {} here", quote(&self.text[span.range()]));
            Some(Diagnostic::new(Code::Syntax, span, message).with_help(help))
        })
    }

    fn other_words(&self) -> Option<Diagnostic> {
        let (previous, found) = (self.previous?, self.found?);
        let at_found = |rule, table| self.advice_at(found, table).filter(|_| self.expects(rule));
        let at_previous =
            |rule, table| self.advice_at(previous, table).filter(|_| self.expects(rule));
        let starts_item = self.block == BlockKind::Rules && self.earlier.is_none();
        let as_first_word =
            [("priority|precedence|prefer|override|overrides", PRIORITY), (LOSING, WINNER_FIRST)];
        let follows_never = self.earlier.is_some_and(|it| is_among(self.text, it, &["never"]));
        at_found(R::kw_never, AFTER_A_NAME)
            .or_else(|| at_found(R::kw_when, AFTER_NEVER).filter(|_| follows_never))
            .or_else(|| at_previous(R::kw_most, AFTER_A_NAME))
            .or_else(|| self.advice_at(previous, &as_first_word).filter(|_| starts_item))
            .or_else(|| at_found(R::kw_in, AFTER_THE_PAST))
            .or_else(|| at_found(R::kw_and, AFTER_A_CONDITION))
            .or_else(|| at_previous(R::kw_and, &[("number of|times", COUNT)]))
            .or_else(|| at_found(R::kw_otherwise, AFTER_A_RESPONSE))
            .or_else(|| self.lasting_condition())
            .or_else(|| self.number_of_times())
    }

    /// `when battery < 10 for 5 minutes`. In a relation, `for` has its own meaning.
    fn lasting_condition(&self) -> Option<Diagnostic> {
        let help = "SLEEC cannot ask how long a condition has held; define an event for the moment at \
                    which it has, or look back at events: `not Move happened in the last 5 minutes`";
        let fits = self.expects(R::kw_and) && !self.expects(R::kw_for);
        self.advice_at(self.found.filter(|_| fits)?, &[("for", help)])
    }

    /// `Remind 3 times`, with or without `at most` or `at least`.
    fn number_of_times(&self) -> Option<Diagnostic> {
        let found = self.found?;
        let times =
            self.tokens_from(found).take(4).find(|&it| is_among(self.text, it, &["times"]))?;
        let help = match (self.expects(R::kw_otherwise), self.expects(R::kw_and)) {
            (true, _) => format!(
                "a demand is for one occurrence, or with `every` for one in each period; {QUOTA}"
            ),
            (_, true) => COUNT.to_owned(),
            _ => return None,
        };
        let error = Diagnostic::new(
            Code::Syntax,
            found.span.to(times.span),
            "SLEEC does not count in this way",
        );
        Some(error.with_help(help))
    }

    /// A construct that starts rightly, and then goes on in other words.
    fn unfinished_form(&self) -> Option<Diagnostic> {
        let first = code_tokens(self.text, self.item).next()?;
        let starts = |word| self.previous.is_some() && is_among(self.text, first, &[word]);
        let follows = |word| self.previous.is_some_and(|it| is_among(self.text, it, &[word]));
        let is_quota = self.expected == [R::kw_within] && self.block == BlockKind::Rules;
        let (what, help) = match self.block {
            BlockKind::Definitions if starts("state") => (
                "a state",
                "write `state consented: from Give until Withdraw, Expire`, perhaps with `initially \
                 true`; what is observed, and not set by events, is a `measure`",
            ),
            BlockKind::Definitions if starts("fluent") => {
                ("a fluent", "write `fluent consented <{Give}, {Withdraw, Expire}>`")
            }
            BlockKind::Rules if starts("group") && self.expects(R::colon) => {
                ("a group", "write `group safety: S1, S2`")
            }
            _ if self.expects(R::kw_overridden) => (
                "what follows `if`",
                "a rule may end in `if overridden then …`; a condition goes after the trigger, as in \
                 `when Fall and alone`, or after `unless`",
            ),
            _ if follows("overridden") && self.expected == [R::kw_then] => (
                "`if overridden`",
                "write `if overridden then AlertNurse`; it applies whichever rule wins",
            ),
            _ if self.expects(R::kw_the) || self.expects(R::kw_last) => {
                ("a look back", "write `in the last 30 days`")
            }
            _ if self.expects(R::kw_of) => ("a count", COUNT),
            _ if is_quota => ("`at most`", "write `R at most 3 Remind within 1 hour`"),
            BlockKind::Rules if self.expects(R::comma) && self.is_ranking() => (
                "a list of rules",
                "put commas between names, and each priority in an item of its own, with no \
                 condition: `A, B overrides C, D`",
            ),
            _ => return None,
        };
        let message = match self.found {
            Some(found) => format!("{} does not fit in {what}", quote(self.spelling(found))),
            None => format!("{what} stops short here"),
        };
        Some(self.error(Code::Syntax, message).with_help(help))
    }

    /// Whether the item seems to be a group or a priority.
    fn is_ranking(&self) -> bool {
        let has =
            |words| code_tokens(self.text, self.item).any(|it| is_among(self.text, it, words));
        has(&["group", "overrides"]) && !has(&["when", "never", "most"])
    }

    /// A `when` after a whole rule, which is taken for the start of the next.
    fn stray_when(&self) -> Option<Diagnostic> {
        let when = self.found.filter(|it| it.kind.is(Reserved::When) && self.previous.is_none())?;
        let is_overridden = self.next.is_some_and(|it| is_among(self.text, it, &["overridden"]));
        let has_then = self.tokens_from(when).any(|it| it.kind.is(Reserved::Then));
        let help = match (is_overridden, has_then) {
            _ if self.block != BlockKind::Rules => return None,
            (true, _) => "write `if overridden then …`",
            (_, false) => {
                "a condition goes after the trigger, as in `when Fall and alone`; a priority has no \
                 condition; for `at most` with one, write \
                 `never Remind when asleep and count of Remind in the last 1 hour >= 3`"
            }
            _ => return None,
        };
        let message = "this `when` neither starts a rule nor belongs to the one before";
        Some(self.error(Code::Syntax, message).with_help(help))
    }
}
