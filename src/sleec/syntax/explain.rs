//! Puts the grammar's failure on an item into words for the item's author.

mod paraphrase;
mod phrasing;
mod trigger;

use itertools::Itertools;

pub(crate) use self::trigger::trigger_on_condition;
use super::expected::{KEYWORDS, RELATION_WORDS, WANTED, meant_keyword};
use super::grammar::{Failure, Rule as R};
use super::openings::is_among;
use super::tokens::{Bracket, Token, TokenKind, code_tokens, is_joiner};
use super::words::{BlockKind, Reserved, UNITS, Word, unit_seconds};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::base::suggest::nearest;

const WHOLE_SECONDS: &str = "time is counted in whole `seconds`, so nothing shorter can be said: write `immediately`, or a number of seconds as in `within 1 second`";

/// The error for the item at `span`, which failed to parse as one of `block`.
pub(super) fn explain(text: &str, span: Span, block: BlockKind, failure: &Failure) -> Diagnostic {
    let offset = span.start + failure.offset as u32;
    let mut before = [None; 2];
    let mut after = code_tokens(text, span).peekable();
    while let Some(token) = after.next_if(|token| token.span.end <= offset) {
        before = [Some(token), before[0]];
    }
    let mut found = after.next();
    if let Some(token) = &mut found {
        // The grammar stops inside a token such as `5mn`.
        token.span.start = token.span.start.max(offset);
    }
    let [previous, earlier] = before;
    let (next, expected) = (after.next(), &failure.expected[..]);
    let site = FailureSite { text, item: span, block, expected, earlier, previous, found, next };
    (site.function_call())
        .or_else(|| site.stray_symbol())
        .or_else(|| site.hidden_character())
        .or_else(|| site.paraphrase())
        .or_else(|| site.wrong_start())
        .or_else(|| site.wrong_trigger())
        .or_else(|| site.missing_unit())
        .or_else(|| site.wrong_timing())
        .or_else(|| site.misspelt_keyword())
        .or_else(|| site.unbalanced_bracket())
        .or_else(|| site.bracketed_response())
        .or_else(|| site.wrong_response())
        .or_else(|| site.missing_then())
        .unwrap_or_else(|| site.unexpected())
}

/// The place at which the grammar stopped.
struct FailureSite<'a> {
    text: &'a str,
    item: Span,
    block: BlockKind,
    expected: &'a [R],
    /// Four tokens in a row. `found` is the one that does not fit, or none at the item's end.
    earlier: Option<Token>,
    previous: Option<Token>,
    found: Option<Token>,
    next: Option<Token>,
}

impl FailureSite<'_> {
    fn expects(&self, rule: R) -> bool {
        self.expected.contains(&rule)
    }

    fn spelling(&self, token: Token) -> &str {
        &self.text[token.span.range()]
    }

    /// The token that does not fit, or else the last one of the item.
    fn span(&self) -> Span {
        self.found.or(self.previous).map_or(self.item, |token| token.span)
    }

    fn error(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.span(), message)
    }

    fn example(&self) -> &'static str {
        match self.block {
            BlockKind::Definitions => {
                "definitions look like `event Fall`, `measure risk: scale(low, high)` and \
                 `constant LIMIT = 5`"
            }
            BlockKind::Rules => {
                "a rule looks like `R1 when Fall and {alone} then CallHelp within 2 minutes`"
            }
            BlockKind::Concerns => {
                "a concern looks like `C1 when Fall then not CallHelp within 5 minutes`"
            }
            BlockKind::Purposes => "a purpose looks like `P1 exists Fall while CallHelp`",
            BlockKind::Relations => {
                "relations look like `mutualExclusive Open Close`, `measure imply {asleep} \
                 {inBed}` and `when Lock then {locked} until Unlock`"
            }
        }
    }

    fn stray_symbol(&self) -> Option<Diagnostic> {
        let TokenKind::Symbol(symbol) = self.found?.kind else { return None };
        let help = match symbol {
            '&' | '∧' => "write `and`",
            '|' | '∨' => "write `or`",
            '!' if self.next.is_some_and(|next| next.kind == TokenKind::Symbol('=')) => {
                return None;
            }
            '!' | '¬' | '~' => "write `not`",
            '#' | '%' => "a comment starts with `//`",
            '/' | '÷' => {
                "there is no division: multiply the other side; a comment starts with `//`"
            }
            '.' if self.next.is_some_and(|next| next.kind == TokenKind::Number) => {
                "a fraction has a digit before its point and no space, as in `0.5`"
            }
            '⩽' | '≦' => "write `<=`",
            '⩾' | '≧' => "write `>=`",
            ';' | '.' => "remove it: an item needs no mark at its end",
            '"' | '\'' | '`' | '‘' | '’' | '“' | '”' => {
                "a name is one word, without quotation marks"
            }
            ',' | ':' | '=' | '<' | '>' | '+' | '-' | '*' | '≤' | '≥' | '≠' | '×' => {
                return None;
            }
            _ => "remove it: a name is made of letters, digits and `_`",
        };
        let shown = match symbol {
            _ if symbol.is_ascii_graphic() => format!("`{symbol}`"),
            _ if symbol.escape_debug().len() > 1 => format!("U+{:04X}", u32::from(symbol)),
            _ => format!("`{symbol}` (U+{:04X})", u32::from(symbol)),
        };
        let message = format!("the character {shown} has no meaning here");
        Some(self.error(Code::Syntax, message).with_help(help))
    }

    fn hidden_character(&self) -> Option<Diagnostic> {
        let word = self.spelling(self.found?);
        let (hidden, plain) =
            (word.chars().find(|&it| is_joiner(it))?, word.replace(is_joiner, ""));
        let message = format!(
            "{} has an invisible character in it (U+{:04X})",
            quote(&plain),
            u32::from(hidden)
        );
        Some(self.error(Code::Syntax, message).with_help("delete the word and type it again"))
    }

    /// An item that does not start as those of its block do.
    fn wrong_start(&self) -> Option<Diagnostic> {
        let noun = self.block.item_noun();
        let (keywords, help): (&[&str], _) = match self.block {
            _ if self.block.has_named_items() => return self.wrong_name(),
            _ if self.previous.is_some() => return None,
            BlockKind::Definitions => {
                (&["event", "measure", "state", "constant"], "a definition starts")
            }
            _ => (RELATION_WORDS, "a relation starts"),
        };
        let word = self.spelling(self.found?);
        let error = self.error(Code::Syntax, format!("{} is not a SLEEC {noun}", quote(word)));
        if let Some(meant) = meant_keyword(word, keywords) {
            return Some(error.suggesting(meant));
        }
        let (last, others) = keywords.split_last()?;
        let others = others.iter().map(|word| quote(word)).join(", ");
        Some(error.with_help(format!("{help} with {others} or `{last}`")))
    }

    fn wrong_name(&self) -> Option<Diagnostic> {
        let noun = self.block.item_noun();
        let first = self.previous.or(self.found).filter(|_| self.earlier.is_none())?;
        let word = self.spelling(first);
        if first.kind.is(Reserved::When) || first.kind == TokenKind::Word(Word::Exists) {
            let message = format!("this {noun} needs a name before {}", quote(word));
            return Some(
                Diagnostic::new(Code::Syntax, first.span, message).with_help(self.example()),
            );
        }
        // A line that carries on the item above it, but for a slip in its first word.
        let links = ["unless", "otherwise", "within", "else", "eventually", "while", "meanwhile"];
        let meant = meant_keyword(word, &links)?;
        let message = format!("{} is not a keyword", quote(word));
        Some(Diagnostic::new(Code::Syntax, first.span, message).suggesting(meant))
    }

    fn missing_unit(&self) -> Option<Diagnostic> {
        if !self.expects(R::unit) {
            return None;
        }
        const HELP: &str = "after the amount, write `seconds`, `minutes`, `hours`, `days`, `weeks`, `months` or `years`";
        let last = self.previous?;
        let leads = code_tokens(self.text, Span { end: last.span.start, ..self.item });
        let lead = leads.filter(|&it| is_among(self.text, it, &["within", "every", "last"])).last();
        let (noun, example) = match lead.map(|it| self.spelling(it).to_ascii_lowercase()).as_deref()
        {
            Some("every") => ("period", "every 1 day"),
            Some("last") => ("look back", "in the last 1 hour"),
            _ => ("deadline", "within 5 minutes"),
        };
        if unit_seconds(self.spelling(last)).is_some()
            && self.found.is_none_or(|t| !t.kind.ends_operand())
        {
            let message = format!("the {noun} needs an amount and a unit");
            let error = Diagnostic::new(Code::MissingUnit, last.span, message);
            return Some(error.with_help(format!("say how many, as in `{example}`")));
        }
        let word = self.found.filter(|token| match token.kind {
            TokenKind::Number => !self.spelling(*token).starts_with(|c: char| c.is_ascii_digit()),
            kind => kind == TokenKind::Word(Word::Name),
        });
        let Some(word) = word.map(|token| self.spelling(token)) else {
            let help = match self.found.map(|token| token.kind) {
                Some(TokenKind::Symbol(',') | TokenKind::Close(Bracket::Square)) => {
                    "each end of a window has its own unit: `within [1 minutes, 5 minutes]`"
                }
                Some(TokenKind::Number) => "write a number without spaces, and then its unit",
                _ => HELP,
            };
            let message = format!("the {noun} needs a unit");
            return Some(Diagnostic::new(Code::MissingUnit, last.span, message).with_help(help));
        };
        let error = self.error(Code::MissingUnit, format!("{} is not a unit of time", quote(word)));
        let units = UNITS.iter().flat_map(|(spellings, _)| &spellings[..2]).copied();
        Some(match word.to_lowercase().trim_end_matches('s') {
            _ if word.eq_ignore_ascii_case("ms") => error.with_help(WHOLE_SECONDS),
            "millisecond" | "msec" | "milli" | "microsecond" | "nanosecond" => {
                error.with_help(WHOLE_SECONDS)
            }
            "working" | "busine" | "weekday" | "workday" => error.with_help(
                "SLEEC has no calendar, so it cannot count working days: give a number of `days`",
            ),
            "calendar" => error.with_help(
                "leave it out: SLEEC has no calendar, and counts 30 days in a month and 365 in a year",
            ),
            _ => match nearest(word, units) {
                Some(unit) => error.suggesting(unit),
                None => error.with_help(HELP),
            },
        })
    }

    fn misspelt_keyword(&self) -> Option<Diagnostic> {
        let expected = KEYWORDS.iter().filter(|(rule, _)| self.expects(*rule));
        let keywords = expected.flat_map(|(_, words)| *words).copied().collect_vec();
        let misspelt = |token: Option<Token>, keywords: &[&str]| {
            let token =
                token.filter(|t| matches!(t.kind, TokenKind::Word(Word::Name | Word::Link)))?;
            let word = self.spelling(token);
            let meant = meant_keyword(word, keywords)?;
            let message = format!("{} is not a keyword that fits here", quote(word));
            Some(Diagnostic::new(Code::Syntax, token.span, message).suggesting(meant))
        };
        // A misspelt `not` is taken for a name, so the grammar stops only after it.
        let before_operand = self.found.is_some_and(|token| {
            matches!(token.kind, TokenKind::Word(Word::Name) | TokenKind::Open(_))
        });
        let may_be_not = before_operand && self.block != BlockKind::Definitions;
        misspelt(self.previous.filter(|_| may_be_not && self.earlier.is_some()), &["not"])
            .or_else(|| misspelt(self.found, &keywords))
    }

    fn unbalanced_bracket(&self) -> Option<Diagnostic> {
        let mut open: Vec<(Bracket, Token)> = Vec::new();
        let mut stray = None;
        for token in code_tokens(self.text, self.item) {
            match token.kind {
                TokenKind::Open(bracket) => open.push((bracket, token)),
                TokenKind::Close(bracket) if open.pop_if(|last| last.0 == bracket).is_none() => {
                    stray = Some(token);
                    break;
                }
                _ => {}
            }
        }
        let closers = [R::close_round, R::close_curly, R::close_square];
        let wants_closer = closers.iter().any(|&closer| self.expects(closer));
        let at_stray = stray.is_some() && stray == self.found;
        match open.iter().rfind(|(_, token)| token.span.start <= self.span().start) {
            Some(&(bracket, opener)) if wants_closer || at_stray => {
                let message = format!("this {} is never closed", quote(self.spelling(opener)));
                let closer = bracket.closer();
                let place = if self.found.is_some() { "by" } else { "after" };
                Some(
                    Diagnostic::new(Code::UnbalancedBracket, opener.span, message)
                        .with_related(self.span(), format!("`{closer}` was expected {place} here"))
                        .with_help(format!("add the `{closer}`, or remove the bracket")),
                )
            }
            None if at_stray => {
                let message = format!("this {} closes nothing", quote(self.spelling(stray?)));
                let error = self.error(Code::UnbalancedBracket, message);
                Some(error.with_help("remove it, or add the bracket that it should close"))
            }
            _ => None,
        }
    }

    /// What people add to a whole response, where the language has another way to say it.
    fn wrong_response(&self) -> Option<Diagnostic> {
        let found =
            self.found.filter(|_| self.expects(R::kw_unless) || self.expects(R::defeater))?;
        let word = self.spelling(found).to_ascii_lowercase();
        let after_duty = self.expects(R::kw_otherwise);
        let (message, help) = match word.as_str() {
            "eventually" | "within" | "immediately" | "every" if after_duty => (
                "a response has one time limit, straight after its event",
                "keep one of `within`, `eventually`, `immediately` and `every`, before any `until`",
            ),
            "and" | ","
                if after_duty && self.next.is_some_and(|it| it.kind == TokenKind::Number) =>
            {
                ("a deadline has one amount and one unit", "add them up, as in `within 90 minutes`")
            }
            "and" | "," if after_duty && self.block == BlockKind::Rules => {
                ("a response names one event", "write a rule for each event")
            }
            "and" | "," if after_duty => ("a response names one event", "add another with `while`"),
            "or" if after_duty => {
                ("`or` joins conditions, not events", "for a choice of events, write `else`")
            }
            "otherwise" | "else" => (
                "there is no event here for this to attach to",
                "write it straight after an event and its deadline, with `otherwise` before `else`",
            ),
            "while" | "meanwhile" if self.block == BlockKind::Rules => (
                "only a concern or a purpose can go on like this, not a rule",
                "to add a condition, put it after the trigger: `when Fall and {alone}`",
            ),
            _ => return None,
        };
        Some(self.error(Code::Syntax, message).with_help(help))
    }

    fn missing_then(&self) -> Option<Diagnostic> {
        let previous = self.previous.filter(|_| self.expects(R::kw_then))?;
        let Some(found) = self.found else {
            let message = format!("this {} has no `then`", self.block.item_noun());
            let is_needed = !self.expects(R::close_curly) && !self.expects(R::close_round);
            return is_needed.then(|| self.error(Code::Syntax, message).with_help(self.example()));
        };
        let starts_response = found.kind.is(Reserved::Not)
            || matches!(found.kind, TokenKind::Word(Word::Name) | TokenKind::Open(Bracket::Curly));
        let rest = code_tokens(self.text, Span { start: found.span.start, ..self.item });
        let mut clause = rest.take_while(|token| !token.kind.is(Reserved::Unless));
        if !starts_response {
            return None;
        }
        let missing =
            if clause.any(|token| token.kind.is(Reserved::Then)) { "and" } else { "then" };
        let message = format!("`{missing}` is missing before {}", quote(self.spelling(found)));
        let error = self.error(Code::Syntax, message).with_help(self.example());
        let after_previous = Span { start: previous.span.end, ..previous.span };
        Some(error.with_replacement(after_previous, format!(" {missing}")))
    }

    fn unexpected(&self) -> Diagnostic {
        let noun = self.block.item_noun();
        let wanted = WANTED.iter().find(|(rules, _)| rules.iter().any(|&rule| self.expects(rule)));
        let quoted = |token: Option<Token>| token.map(|token| quote(self.spelling(token)));
        let message = match (wanted, quoted(self.previous), quoted(self.found)) {
            (Some((_, wanted)), Some(previous), Some(found)) => {
                format!("expected {wanted} after {previous}, but found {found}")
            }
            (Some((_, wanted)), Some(previous), None) => {
                format!("this {noun} stops short: expected {wanted} after {previous}")
            }
            (_, None, Some(found)) => format!("a {noun} cannot start with {found}"),
            (None, _, Some(found)) => format!("{found} does not fit here in a {noun}"),
            _ => format!("this {noun} stops short"),
        };
        let found = self.found.map(|token| token.kind);
        let help = match found {
            Some(TokenKind::Word(Word::Reserved(_)))
                if self.expects(R::name) && self.is_definition() =>
            {
                "this word is a keyword, so it cannot be a name"
            }
            Some(TokenKind::Word(Word::Name) | TokenKind::Symbol('-' | ','))
                if self.expects(R::kw_as)
                    && self.text[self.item.range()].starts_with(['e', 'E'])
                    || self.expects(R::colon) && self.next.is_some() =>
            {
                "a definition gives one name, of one word: `event UserFalls`, `measure isAlone: boolean`"
            }
            Some(TokenKind::Number) if self.expects(R::name) && self.is_definition() => {
                "a name starts with a letter"
            }
            Some(TokenKind::Symbol('<' | '>')) if self.expects(R::kw_true) => {
                "the comparisons are `<`, `<=`, `=`, `<>`, `>=` and `>`"
            }
            _ if self.expected == [R::close_curly] => {
                "braces hold one measure; to group conditions, use `(` and `)`"
            }
            None if self.earlier.is_none() && self.block.has_named_items() => {
                "each item starts with a name of one word, and then `when`: `Rule1 when Fall …`"
            }
            _ => self.example(),
        };
        self.error(Code::Syntax, message).with_help(help)
    }

    fn is_definition(&self) -> bool {
        self.block == BlockKind::Definitions
    }
}
