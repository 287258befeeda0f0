//! What is said about wrong and doubtful files.

use super::{DEFINITIONS, block, rules};
use crate::base::diagnostic::Code::{self, *};
use crate::sleec::spec::{load, load_text};
use crate::sleec::syntax::tree::ItemKind;

/// The items, then the code, the text pointed at, and some words of their one diagnostic.
type Case = (&'static str, Code, &'static str, &'static str);

#[rustfmt::skip]
const RULES: &[Case] = &[
    ("/* wfcheck: reading tkk */ R when A then B", InvalidReading, "/* wfcheck: reading tkk */", "no reading"),
    ("R when Fal then B", UndeclaredName, "Fal", "did you mean `Fall`?"),
    ("R when A then B within .5 hours", Syntax, ".", "`0.5`"),
    ("R when A and n ⩽ 7 then B", Syntax, "⩽", "`<=`"),
    ("R when A then B within 1 hour and 30 minutes", Syntax, "and", "`within 90 minutes`"),
    ("R when A then B with\u{AD}in 1 hour", Syntax, "with\u{AD}in", "U+00AD"),
    ("R when A then Dance", UndeclaredName, "Dance", "`event Dance`"),
    ("R when A and {alnoe} then B", UndeclaredName, "alnoe", "`alone`"),
    ("R when A and risk = hihg then B", UndeclaredName, "hihg", "`high`"),
    ("R when A and risk = grave then B", UndeclaredName, "grave", "`low`, `medium`, `high`"),
    ("R when A and low < rsik then B", UndeclaredName, "rsik", "`risk`"),
    ("R when A and rsik > low then B", UndeclaredName, "rsik", "`risk`"),
    ("R when not A then B", InvalidTrigger, "not", "`otherwise`"),
    ("R when (Fall or Smoke) and p then B", InvalidTrigger, "Fall or Smoke", "a rule for each"),
    ("R when Fall or Smoke then B", InvalidTrigger, "or", "a rule for each"),
    ("R when {alone} then B", InvalidTrigger, "alone", "`and {alone}`"),
    ("R when alone then B", InvalidTrigger, "alone", "`and {alone}`"),
    ("R when risk > low then B", InvalidTrigger, "risk > low", "`risk > low becomes true`"),
    ("R when (A and p) then B", InvalidTrigger, "(", "not a bracket"),
    ("R when A and Smoke then B", TypeMismatch, "Smoke", "is an event"),
    ("R when A then alone", TypeMismatch, "alone", "is a measure"),
    ("R when A and n then B", TypeMismatch, "n", "a condition is needed"),
    ("R when A and {risk} then B", TypeMismatch, "{risk}", "compare it with a level"),
    ("R when A and high then B", TypeMismatch, "high", "is a level"),
    ("R when A and n = high then B", TypeMismatch, "high", "is a level"),
    ("R when A and risk > 1 then B", TypeMismatch, ">", "its levels are"),
    ("R when A and risk = pain then B", ForeignLevel, "risk = pain", "by position"),
    ("R when A and p > 1 then B", TypeMismatch, ">", "cannot be compared"),
    ("R when A and p < q then B", TypeMismatch, "<", "no order"),
    ("R when A and risk + 1 > n then B", TypeMismatch, "risk", "a number is needed"),
    ("R when A and 1 < n < 3 then B", TypeMismatch, "1 < n < 3", "two sides"),
    ("R when A then B within p seconds", TypeMismatch, "p", "a number is needed"),
    ("R when A then B within 10", MissingUnit, "10", "needs a unit"),
    ("R when A then B within 10 unless p", MissingUnit, "10", "needs a unit"),
    ("R when A then B within [1, 5] minutes", MissingUnit, "1", "each end"),
    ("R when A then B within 1 500 seconds", MissingUnit, "1", "without spaces"),
    ("R when A then B within 5 minuts", MissingUnit, "minuts", "`minutes`"),
    ("R when A then B within 5m", MissingUnit, "m", "not a unit"),
    ("R when A then B within 500 ms", MissingUnit, "ms", "whole `seconds`"),
    ("R when A then B within minutes", MissingUnit, "minutes", "how many"),
    ("R when A then B within 1,500 seconds", InvalidNumber, "1,500", "thousands"),
    ("R when A then B within 1.500 hours", InvalidNumber, "1.500", "thousands"),
    ("R when A then B within 0.5 seconds", InvalidNumber, "0.5", "whole number of seconds"),
    ("R when A and n > 0.5 then B", ReadAsDecimal, "numeric", "read as `decimal`"),
    ("R when A and n > 0.1234567 then B", InvalidNumber, "0.1234567", "6 decimal places"),
    ("R when A then B within -5 seconds", InvalidDuration, "-5 seconds", "negative"),
    ("R when A then B within 1 - TEN s", InvalidDuration, "1 - TEN s", "negative"),
    ("R when A then B within [1 min, 5 s]", InvalidDuration, "within [1 min, 5 s]", "ends before"),
    ("R when A and n > 9223372036854775808 then B", LimitExceeded, "9223372036854775808", "limit"),
    ("R when A and n + 9223372036854775807 > 0 then B", LimitExceeded, "n + 9223372036854775807", "limit"),
    ("R when A then B within 999999999999999 weeks", LimitExceeded, "999999999999999", "limit"),
    ("R when A and (p and (q) then B", UnbalancedBracket, "(", "never closed"),
    ("R when A and {p then B", UnbalancedBracket, "{", "never closed"),
    ("R when A and (p} then B", UnbalancedBracket, "(", "`)`"),
    ("R when A and (p)) then B", UnbalancedBracket, ")", "closes nothing"),
    ("R when A then {B unless p", UnbalancedBracket, "{", "never closed"),
    ("R when A then B within [1 s, 2 s", UnbalancedBracket, "[", "never closed"),
    ("R when A and {p or q} then B", Syntax, "or", "one measure"),
    ("R when A B", Syntax, "B", "`then` is missing"),
    ("R when A\n  B within 5 s", Syntax, "B", "`then` is missing"),
    ("R when A, then B", Syntax, ",", "`then`"),
    ("R when A {p} then B", Syntax, "{", "`and` is missing"),
    ("R when A then B unless p not C", Syntax, "not", "`then` is missing"),
    ("R when A and p", Syntax, "p", "has no `then`"),
    ("R when A then", Syntax, "then", "expected an event"),
    ("R when A and then B", Syntax, "then", "expected a condition"),
    ("R when A and n > then B", Syntax, "then", "expected a measure or a value"),
    ("R when A and n => 1 then B", Syntax, ">", "`>=`"),
    ("R when A thn B", Syntax, "thn", "`then`"),
    ("R when A\n  thn B", Syntax, "thn", "`then`"),
    ("R wehn A then B", Syntax, "wehn", "`when`"),
    ("R if A then B", Syntax, "if", "`when`"),
    ("R when A then nto B", Syntax, "nto", "`not`"),
    ("R when A then B withn 5 s", Syntax, "withn", "`within`"),
    ("R when A then B\n  unles p then C", Syntax, "unles", "`unless`"),
    ("R when A then B within 5 s eventually", Syntax, "eventually", "one time limit"),
    ("R when A then B and C", Syntax, "and", "a rule for each"),
    ("R when A then B or C", Syntax, "or", "`else`"),
    ("R when A then B unless p otherwise C", Syntax, "otherwise", "attach"),
    ("R when A then B while C", Syntax, "while", "only a concern"),
    ("R when A and p && q then B", Syntax, "&", "`and`"),
    ("R when A then B.", Syntax, ".", "remove it"),
    ("R when A then B\u{1B}", Syntax, "\u{1B}", "U+001B"),
    ("when A then B", Syntax, "when", "needs a name"),
    ("R when A then B\nwhen A then C", Syntax, "when", "needs a name"),
    ("R when A then B within 5 s\nwhen A then C", Syntax, "when", "needs a name"),
    ("R when A then B\neventually\nwhen A then C", Syntax, "when", "needs a name"),
    ("Rule 1 when A then B", Syntax, "Rule", "one word"),
    ("R when A then B /* oh", UnclosedComment, "/*", "`*/`"),
    ("event D\nevent E\nR when D then E", BlockStructure, "event D", "`def_start`"),
    ("c exists A", BlockStructure, "c exists A", "`concern_start`"),
    ("R when A then B\nR overrides R", CircularPriority, "R overrides R", "overrides itself"),
    ("R when A then B\nR when B then C", DuplicateName, "R", "another rule"),
    ("R when A and pain = low then B", ForeignLevel, "low", "read as `mild`"),
    ("R when A and pain = high then B", ForeignLevel, "high", "above every level"),
    ("R when A and risk = TEN then B", ConstantAsLevel, "TEN", "place 10"),
    ("R when A and p or q and alone or p then B", MixedAndOr, "and", "`(a or b) and c`"),
];

#[rustfmt::skip]
const DEFINED: &[Case] = &[
    ("event A", RepeatedDefinition, "A", "defined twice"),
    ("measure p: numeric", DuplicateDefinition, "p", "defined twice"),
    ("constant TEN = 11", DuplicateDefinition, "TEN", "defined twice"),
    ("measure m: scale(up, down, up)", DuplicateDefinition, "up", "defined twice"),
    ("event alone", DuplicateName, "alone", "a measure"),
    ("constant X = X", CircularConstant, "X", "itself"),
    ("constant W = X constant X = Y constant Y = -> X", CircularConstant, "X", "itself"),
    ("constant X = TEM", UndeclaredName, "TEM", "`TEN`"),
    ("constant X = n", TypeMismatch, "n", "is a measure"),
    ("constant X = 1.500", InvalidNumber, "1.500", "thousands"),
    ("constant X", Syntax, "X", "`=`"),
    ("constant X =", Syntax, "=", "a whole number"),
    ("signal Fire", Syntax, "signal", "`event`, `measure`, `state` or `constant`"),
    ("evnt D", Syntax, "evnt", "`event`"),
    ("event User Falls", Syntax, "Falls", "one word"),
    ("event not", Syntax, "not", "keyword"),
    ("event when", Syntax, "when", "keyword"),
    ("event 2nd", Syntax, "2nd", "starts with a letter"),
    ("event D as sytem", Syntax, "sytem", "`system`"),
    ("measure m boolean", Syntax, "boolean", "`:`"),
    ("measure m: bool", Syntax, "bool", "`boolean`"),
    ("measure m: text", Syntax, "text", "`numeric`"),
    ("measure m: scale(up down)", Syntax, "down", "a comma"),
    ("measure m: scale(up, down\nevent D", UnbalancedBracket, "(", "never closed"),
    ("measure m: scale()", Syntax, ")", "a name"),
    ("measure m: scale(severe, grave) def_end rule_start R when A and risk = severe then B \
      rule_end def_start", AmbiguousLevel, "severe", "disagree"),
    ("measure m: bool def_end rule_start R when A and m then B rule_end def_start", Syntax, "bool", "`boolean`"),
];

#[rustfmt::skip]
const RELATIONS: &[Case] = &[
    ("conflict A B", OlderKeyword, "conflict", "`mutualExclusive`"),
    ("measure negate p q", OlderKeyword, "negate", "`opposite`"),
    ("witnes A B", Syntax, "witnes", "`witness`"),
    ("witness A\nequal A B", Syntax, "A", "expected an event"),
    ("measure implies p q", Syntax, "implies", "`imply`"),
    ("measure imply p", Syntax, "p", "expected a condition"),
    ("witness A p", TypeMismatch, "p", "is a measure"),
    ("when A then p for 5", MissingUnit, "5", "needs a unit"),
    ("when A then p until not B", InvalidTrigger, "not", "happens"),
];

/// What follows the usual definitions.
#[rustfmt::skip]
const BLOCKS: &[Case] = &[
    ("rule_start R when A then B", BlockStructure, "rule_start", "no `rule_end`"),
    ("rule_start R when A then B concern_start concern_end", BlockStructure, "rule_start", "no `rule_end`"),
    ("rule_start concern_end", BlockStructure, "concern_end", "`rule_end`"),
    ("rule_end", BlockStructure, "rule_end", "no `rule_start`"),
    ("R1 when A then B\nR2 when B then C\nrule_end", BlockStructure, "R1", "outside"),
    ("relation_begin\nwitness A B\nwhen A then p\nrelation_end", BlockStructure, "relation_begin", "`relation_start`"),
    ("rule start\nR when A then B\nrule_end", BlockStructure, "rule start", "`rule_start`"),
    ("rule_start\nR when A then B\nrule_ned", BlockStructure, "rule_ned", "`rule_end`"),
    ("Our rules\nof May", BlockStructure, "Our", "`//`"),
];

const FILES: &[Case] = &[
    ("", EmptyFile, "", "def_start"),
    (" // to do\n", EmptyFile, "", "comments"),
    ("{\\rtf1 def_start}", NotPlainText, "", "RTF"),
];

/// All but the codes of the command line, of `fmt`, and of what comes after reading.
fn codes_of_the_reader() -> impl Iterator<Item = &'static Code> {
    let while_reading = Code::ALL.iter().filter(|&&code| code < UnusedDefinition);
    while_reading.filter(|code| {
        !matches!(code, UnreadablePath | NoInput | UnknownName | Inexpressible | NotFormatted)
    })
}

fn cases() -> impl Iterator<Item = (String, &'static Case)> {
    let wrap = |cases: &'static [Case], file: fn(&str) -> String| {
        cases.iter().map(move |case| (file(case.0), case))
    };
    wrap(RULES, rules)
        .chain(wrap(DEFINED, |items| block("def", items)))
        .chain(wrap(RELATIONS, |items| block("relation", items)))
        .chain(wrap(BLOCKS, |rest| format!("{DEFINITIONS}\n{rest}")))
        .chain(wrap(FILES, str::to_owned))
}

#[test]
fn each_fault_has_one_diagnostic() {
    let mut wrong = Vec::new();
    for (text, &(items, code, place, words)) in cases() {
        let loaded = load(text.as_bytes());
        let said: Vec<_> = (loaded.diagnostics.iter())
            .map(|d| {
                let words = format!("{}: {}", d.message, d.help.as_deref().unwrap_or_default());
                (d.code, loaded.source.slice(d.span), words)
            })
            .collect();
        if !matches!(&said[..], [one] if (one.0, one.1) == (code, place) && one.2.contains(words)) {
            wrong.push(format!("{items:?}\n    {said:?}"));
        }
        assert_eq!(loaded.spec.is_none(), loaded.diagnostics.iter().any(|d| d.is_error()));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_code_has_a_case() {
    for code in codes_of_the_reader() {
        assert!(cases().any(|(_, case)| case.1 == *code), "{code:?}");
    }
}

#[test]
fn a_replacement_mends_its_fault() {
    for (text, case) in cases() {
        let replacement = load(text.as_bytes()).diagnostics.pop().and_then(|d| d.replacement);
        if let Some((span, replacement)) = replacement {
            let mut mended = text;
            mended.replace_range(span.range(), &replacement);
            assert_eq!(load_text(mended).diagnostics, [], "{case:?}");
        }
    }
}

#[test]
fn every_error_is_found_in_one_run_and_the_rest_is_kept() {
    let loaded = load_text(rules(
        "R1 when Fal and alnoe then Smok within 0.5 s
R2 when A and (p then B
R3 when A then B
R4 wehn A then B
R5 wehn A then B
R6 when A then
R7 when A then B unless risk = hihg",
    ));
    let lines: Vec<_> =
        loaded.diagnostics.iter().map(|d| loaded.source.line_of(d.span.start)).collect();
    assert_eq!(lines, [3, 3, 3, 3, 4, 6, 7, 8, 9]);
    let kept = loaded.tree.items().filter_map(|(_, item)| match &item.kind {
        ItemKind::Rule(rule) => Some(loaded.source.slice(rule.name)),
        _ => None,
    });
    assert_eq!(kept.collect::<Vec<_>>(), ["R1", "R3", "R7"]);
}

#[test]
fn the_manual_lists_every_code_and_the_example_of_the_language_is_clean() {
    let page = include_str!("../../../../docs/errors.md");
    for code in codes_of_the_reader() {
        assert!(page.contains(&format!("| `{}` |", code.as_str())), "{code:?}");
    }
    let page = include_str!("../../../../docs/language.md");
    let example = page.split("```").find_map(|part| part.strip_prefix("sleec")).unwrap();
    assert_eq!(load(example.as_bytes()).diagnostics, []);
}

#[test]
fn one_stray_byte_is_named_as_the_cause_of_misread_symbols() {
    let text = rules("R when A and n ≥ 3 then B");
    let loaded = load(&[b"// caf\xE9\n", text.as_bytes()].concat());
    let first = &loaded.diagnostics[0];
    assert_eq!((first.code, loaded.source.slice(first.span)), (NotPlainText, "é"));
}
