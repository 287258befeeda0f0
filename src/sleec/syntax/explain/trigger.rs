//! Triggers that are neither an event nor a condition that becomes true.

use itertools::Itertools;

use super::FailureSite;
use crate::base::diagnostic::{Code, Diagnostic, clip, quote};
use crate::base::source::Span;
use crate::sleec::syntax::grammar::Rule as R;
use crate::sleec::syntax::openings::is_among;
use crate::sleec::syntax::tokens::{Bracket, Token, TokenKind, code_tokens};
use crate::sleec::syntax::words::{BlockKind, Reserved, Word};

/// The advice for a condition that stands where the event of a trigger should.
pub(crate) fn trigger_on_condition(condition: &str) -> String {
    format!(
        "to act when it turns true, write `{condition} becomes true`; to act on an event while it \
         holds, start with an event and add `and {condition}`"
    )
}

impl FailureSite<'_> {
    pub(super) fn wrong_trigger(&self) -> Option<Diagnostic> {
        let before = Span { end: self.previous?.span.end, ..self.item };
        let opener = code_tokens(self.text, before).filter(|&it| self.opens_trigger(it)).last()?;
        let trigger =
            code_tokens(self.text, Span { start: opener.span.end, ..before }).collect_vec();
        match &trigger[..] {
            [first, .., last, word] | [first @ last, word]
                if is_among(self.text, *word, &["becomes"]) =>
            {
                self.expects(R::kw_true).then(|| self.becomes_other(first.span.to(last.span)))
            }
            _ if self.expects(R::kw_becomes) => self.condition_as_trigger(&trigger),
            _ => None,
        }
    }

    fn opens_trigger(&self, token: Token) -> bool {
        is_among(self.text, token, &["when", "exists"])
            || self.block == BlockKind::Relations && is_among(self.text, token, &["until"])
    }

    /// Some of the text on one line, and short enough for a message.
    fn excerpt(&self, span: Span) -> String {
        let tokens = code_tokens(self.text, span).take(64).collect_vec();
        let spaced = tokens.iter().enumerate().map(|(place, &token)| {
            let touches = place == 0 || tokens[place - 1].span.end == token.span.start;
            format!("{}{}", if touches { "" } else { " " }, self.spelling(token))
        });
        clip(&spaced.collect::<String>()).to_string()
    }

    /// `becomes false`, `becomes high` and so on.
    fn becomes_other(&self, condition: Span) -> Diagnostic {
        let condition = self.excerpt(condition);
        let help = match self.found {
            Some(found) if found.kind.is(Reserved::False) => {
                format!(
                    "write `not ({condition}) becomes true`, which also fires if it is false from the start"
                )
            }
            _ => "say what becomes true, as in `when risk = high becomes true`".to_owned(),
        };
        self.error(Code::InvalidTrigger, "only `true` can follow `becomes`").with_help(help)
    }

    /// A whole condition with no `becomes true` after it.
    fn condition_as_trigger(&self, trigger: &[Token]) -> Option<Diagnostic> {
        if self.found.is_some_and(|it| {
            !it.kind.is(Reserved::Then) && !is_among(self.text, it, &["while", "meanwhile"])
        }) {
            return None;
        }
        let error = |span, message: &str| Diagnostic::new(Code::InvalidTrigger, span, message);
        let noun = self.block.item_noun();
        let one_event = |span| {
            error(span, &format!("a {noun} has one trigger event")).with_help(format!(
                "write a {noun} for each event; if these are measures, add `becomes true`"
            ))
        };
        let whole = trigger.first()?.span.to(trigger.last()?.span);
        let brackets = trigger.iter().take_while(|it| it.kind == TokenKind::Open(Bracket::Round));
        let (brackets, inside) = trigger.split_at(brackets.count());
        let is_name = |token: &Token| token.kind == TokenKind::Word(Word::Name);
        Some(match inside {
            [not, _] | [not, _, Token { kind: TokenKind::Word(Word::Reserved(_)) | TokenKind::Close(_), .. }, ..]
                if not.kind.is(Reserved::Not) =>
            {
                error(not.span, "a trigger is an event that happens, so it cannot start with `not`")
                    .with_help(
                        "to react to an event that does not happen, give it a deadline and use \
                         `otherwise`: `when Ask then Answer within 5 minutes otherwise Remind`; for \
                         a measure that turns false, write `when not alone becomes true`",
                    )
            }
            [first, or, second, ..] if is_name(first) && or.kind.is(Reserved::Or) => {
                one_event(if brackets.is_empty() { or.span } else { first.span.to(second.span) })
            }
            [first, next, ..]
                if !brackets.is_empty()
                    && is_name(first)
                    && (next.kind.is(Reserved::And) || matches!(next.kind, TokenKind::Close(_))) =>
            {
                error(brackets[0].span, "a trigger starts with an event, not a bracket").with_help(
                    "write the event first: `when Fall and ({risk} = high)`; if this is a \
                     condition, add `becomes true`",
                )
            }
            [Token { kind: TokenKind::Open(Bracket::Curly), .. }, name, _] => {
                let quoted = quote(self.spelling(*name));
                let message = format!("{quoted} is a measure here, but a trigger starts with an event");
                error(name.span, &message).with_help(trigger_on_condition(&self.excerpt(whole)))
            }
            _ => error(whole, "this is a condition, but a trigger is something that happens")
                .with_help(trigger_on_condition(&self.excerpt(whole))),
        })
    }
}
