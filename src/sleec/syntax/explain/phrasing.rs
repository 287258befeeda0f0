//! Everyday phrasing that the language lacks, and how to say the same in it.

use super::FailureSite;
use super::paraphrase::COUNT;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::sleec::syntax::grammar::Rule as R;
use crate::sleec::syntax::openings::is_among;
use crate::sleec::syntax::tokens::{Bracket, Token, TokenKind, code_tokens};
use crate::sleec::syntax::words::{Reserved, Word, unit_seconds};

const AT_ONCE: &str = "write `immediately` after the event, or nothing: a response with no time limit already means at once";
const DELAY: &str = "to wait first, write `within [a, b]` with the earliest and the latest time:
`within [1 minute, 2 minutes]`";
const DEADLINE: &str = "a deadline is written `within 5 minutes`";
const NO_DEADLINE: &str = "for a response with no deadline, write `eventually` after its event";
const FROM_THE_TRIGGER: &str =
    "a time limit counts from the trigger; to count from another event, make that the trigger";
const BEFORE_AN_EVENT: &str = "a deadline is a length of time, as in `within 5 minutes`; to keep an \
    order, forbid the later event: `never Film when not Agree happened`";
const REPEATED: &str = "write `every` and a length of time after the event: `Review every 1 day`";
const CLOCK: &str = "SLEEC has no clock or calendar: define an event for that moment, or count from \
    the trigger with `within`";
const FOR_EVER: &str = "for a prohibition with no end, write `not Film eventually`; for a demand that \
    comes again, `Review every 1 day`";

/// Ways to say when a response is due, each with the advice for it.
#[rustfmt::skip]
const TIMINGS: &[(&[&str], &str)] = &[
    (&[
        "instantly", "now", "forthwith", "promptly", "directly", "straightaway", "at once",
        "right away", "right now", "straight away", "without delay", "asap", "as soon as possible",
    ], AT_ONCE),
    (&["without undue delay", "in due course", "in good time", "soon"], DEADLINE),
    (&[
        "hourly", "daily", "nightly", "weekly", "monthly", "quarterly", "yearly", "annually", "each",
        "at least once", "at least every", "once a", "once an", "once per", "once every", "regularly",
        "periodically", "repeatedly",
    ], REPEATED),
    (&["forever", "for ever", "ever", "always", "permanently", "indefinitely", "again"], FOR_EVER),
    (&[
        "after", "following", "between", "from", "wait", "waiting", "delay", "delayed", "at least",
        "exactly", "not before", "no sooner than", "no earlier than", "not sooner than",
        "not earlier than",
    ], DELAY),
    (&["before", "prior to", "by", "during", "at most", "no later than", "not later than"], DEADLINE),
    (&["later", "afterwards", "sometime", "finally", "at some point"], NO_DEADLINE),
    (&["at", "on", "today", "tonight", "tomorrow"], CLOCK),
];

impl FailureSite<'_> {
    /// The tokens of the item from `first` on.
    pub(super) fn tokens_from(&self, first: Token) -> impl Iterator<Item = Token> {
        code_tokens(self.text, Span { start: first.span.start, ..self.item })
    }

    /// The span of `phrase`, if the item has it from `first` on.
    pub(super) fn phrase_at(&self, first: Token, phrase: &str) -> Option<Span> {
        let mut tokens = self.tokens_from(first);
        phrase.split(' ').try_fold(first.span, |span, word| {
            let token = tokens.next().filter(|&it| self.spelling(it).eq_ignore_ascii_case(word))?;
            Some(span.to(token.span))
        })
    }

    fn timing_at(&self, first: Token) -> Option<(Span, &'static str)> {
        TIMINGS.iter().find_map(|&(phrases, help)| {
            Some((phrases.iter().find_map(|phrase| self.phrase_at(first, phrase))?, help))
        })
    }

    fn timing_in_a_duty(&self) -> Option<(Span, &'static str)> {
        let found = self.found.filter(|_| self.expects(R::kw_otherwise))?;
        // Before the event, such a word is taken for the event, and the grammar stops only after it.
        let in_place_of_event =
            || self.timing_at(self.previous.filter(|_| self.expects(R::kw_within))?);
        let time_later = || {
            let mut time = self.tokens_from(found).take(3);
            let last = time.find(|&it| self.spelling(it).eq_ignore_ascii_case("later"))?;
            (found.kind == TokenKind::Number).then(|| (found.span.to(last.span), DELAY))
        };
        self.timing_at(found).or_else(in_place_of_event).or_else(time_later)
    }

    /// A word at the start of a line is taken for the name of the next item.
    fn timing_on_its_own_line(&self) -> Option<(Span, &'static str)> {
        let first = self.previous.filter(|_| self.earlier.is_none())?;
        let has_then = self.tokens_from(first).any(|it| it.kind.is(Reserved::Then));
        self.timing_at(first).filter(|_| self.block.has_named_items() && !has_then)
    }

    /// A time that is given in other words than `within` and `eventually`.
    pub(super) fn wrong_timing(&self) -> Option<Diagnostic> {
        if let Some(error) = self.limit_before_event() {
            return Some(error);
        }
        let (span, help) = self.timing_in_a_duty().or_else(|| self.timing_on_its_own_line())?;
        let phrase = &self.text[span.range()];
        let is = |phrases: &[&str]| phrases.iter().any(|it| it.eq_ignore_ascii_case(phrase));
        let rest = code_tokens(self.text, Span { start: span.end, ..self.item });
        let has_time = rest
            .take(4)
            .any(|it| it.kind == TokenKind::Number || unit_seconds(self.spelling(it)).is_some());
        let help = match has_time {
            false if is(&["after", "following", "from"]) => FROM_THE_TRIGGER,
            false if is(&["before", "prior to"]) => BEFORE_AN_EVENT,
            _ => help,
        };
        let message = format!("{} is not a time limit in SLEEC", quote(phrase));
        let error = Diagnostic::new(Code::Syntax, span, message).with_help(help);
        let follows_event =
            self.found.is_some_and(|it| it.span.start == span.start) && self.expects(R::kw_within);
        Some(match help == AT_ONCE {
            true => error.with_replacement(span, if follows_event { "immediately" } else { "" }),
            false => error,
        })
    }

    /// Before the event, the word of a limit is taken for the event.
    fn limit_before_event(&self) -> Option<Diagnostic> {
        let word = self.previous.filter(|_| self.expects(R::kw_within) && self.found.is_some())?;
        is_among(self.text, word, &["immediately", "eventually", "every"]).then(|| {
            let message = format!("{} comes after the event", quote(self.spelling(word)));
            Diagnostic::new(Code::Syntax, word.span, message)
                .with_help("write `Halt immediately`, `Erase eventually` or `Review every 1 day`")
        })
    }

    /// A function other than `abs(…)`, or bars for an absolute value.
    pub(super) fn function_call(&self) -> Option<Diagnostic> {
        let found = self.found?;
        let wants_operand = self.expects(R::condition) || self.expects(R::kw_true);
        if found.kind == TokenKind::Symbol('|') && wants_operand {
            return Some(
                self.error(Code::Syntax, "an absolute value is not written with bars")
                    .with_help("write `abs(a - b)`"),
            );
        }
        let name = self.previous.filter(|it| it.kind == TokenKind::Word(Word::Name))?;
        if found.kind != TokenKind::Open(Bracket::Round) || self.is_definition() {
            return None;
        }
        let help = match self.spelling(name).to_ascii_lowercase().as_str() {
            "count" => COUNT,
            "min" | "max" if self.expects(R::comparison) => {
                "compare each value: `max(a, b) > 5` is `(a > 5 or b > 5)`, and `min(a, b) > 5` is \
                 `(a > 5 and b > 5)`"
            }
            _ if self.expects(R::times) && name.span.end == found.span.start => {
                "define a measure for the value, or work it out with `+`, `-` and `*`"
            }
            _ => return None,
        };
        let message = format!("SLEEC has no functions such as {}", quote(self.spelling(name)));
        Some(Diagnostic::new(Code::Syntax, name.span, message).with_help(help))
    }

    /// Round brackets that take in a response, though they can hold only a condition.
    pub(super) fn bracketed_response(&self) -> Option<Diagnostic> {
        let found = self.found?;
        let wants_response = [R::response, R::duty, R::braced].iter().any(|&it| self.expects(it));
        if found.kind == TokenKind::Open(Bracket::Round) && wants_response {
            let error = self.error(Code::Syntax, "round brackets hold a condition, not a response");
            return Some(
                error.with_help("group a response with braces: `then {Call unless away}`"),
            );
        }
        let ends_condition = |it: Token| it.kind.is(Reserved::Then) || it.kind.is(Reserved::Unless);
        if !ends_condition(found) || !self.expects(R::close_round) {
            return None;
        }
        // The brackets of this condition that are still open, each with the token before it.
        let mut open = Vec::new();
        let mut before = found;
        for token in code_tokens(self.text, Span { end: found.span.start, ..self.item }) {
            match token.kind {
                TokenKind::Open(Bracket::Round) => open.push((before, token)),
                TokenKind::Close(Bracket::Round) => drop(open.pop()),
                kind if kind.is(Reserved::When) || kind == TokenKind::Word(Word::Exists) => {
                    open.clear();
                }
                _ => {}
            }
            before = token;
        }
        let &(lead, opener) = open.first()?;
        let [lead, word] = [lead, found].map(|token| quote(self.spelling(token)));
        let message = format!("the bracket after {lead} must close before {word}");
        let help =
            format!("round brackets hold only the condition: move the `)` in front of {word}");
        let error = self.error(Code::Syntax, message).with_related(opener.span, "it opens here");
        Some(error.with_help(help))
    }
}
