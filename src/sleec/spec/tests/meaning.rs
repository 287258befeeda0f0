//! What right files are read as.

use super::outline::Outline;
use super::{DEFINITIONS, block, rules, spec};
use crate::sleec::spec::*;
use crate::sleec::syntax::accepts_file;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(Outline(&spec(text)).items(), expected, "{text}");
    assert!(accepts_file(text), "{text}");
}

#[test]
fn conditions() {
    for (written, expected) in [
        ("(({p} and (not {q})) and {alone})", "(p & !q & alone)"),
        ("p and not q and alone", "(p & !q & alone)"),
        ("p or q", "(p | q)"),
        ("p or q and alone", "((p | q) & alone)"),
        ("p and q or alone or p and q", "(((p & q) | alone | p) & q)"),
        ("p or (q and alone)", "(p | (q & alone))"),
        ("not n < 3 and true", "(!(n Less 3) & true)"),
        ("not not FALSE", "!!false"),
        ("n + 2 * days - 1 >= TEN", "((n + 2*days + -1) AtLeast 10)"),
        ("n - days - 1 = -TEN * (2 + 1)", "((n + -1*days + -1) Equal -30)"),
        ("n - (days - 1) > - -2", "((n + -1*(days + -1)) Greater 2)"),
        ("n × days ≠ −1", "(n*days Unequal -1)"),
        ("n ≤ 1 and n ≥ – 2", "((n AtMost 1) & (n AtLeast -2))"),
        (
            "n==1 or n!=2 or n<>3 or n<=4",
            "((n Equal 1) | (n Unequal 2) | (n Unequal 3) | (n AtMost 4))",
        ),
        ("{TEN} > 9.0", "(10 Greater 9)"),
        ("{risk} > medium and high = risk", "((risk Greater 1) & (2 Equal risk))"),
        ("risk < harm", "(risk Less harm)"),
        ("pain = medium", "(pain Equal 1)"),
        ("risk < TEN", "(risk Less 10)"),
        ("p = q", "(p iff q)"),
        ("(n > 0) <> true", "!((n Greater 0) iff true)"),
        ("p = not q and alone", "((p iff !q) & alone)"),
    ] {
        check(
            &rules(&format!("R when A and {written} then B")),
            &format!("R: A if {expected} -> B"),
        );
    }
}

#[test]
fn responses() {
    for (written, expected) in [
        ("not B within 1 minute", "!B[60]"),
        (
            "B within 5 min else B within 30s else B within 2 Weeks",
            "(B[300] else B[30] else B[1209600])",
        ),
        ("B within 1.5 hours", "B[5400]"),
        ("B within 0.125 days", "B[10800]"),
        ("B within [0 seconds,TEN minutes]", "B[0..600]"),
        ("B within days days", "B[86400*days]"),
        ("B within ({n} + 1) seconds", "B[(n + 1)]"),
        ("not B eventually", "!B[..]"),
        ("A otherwise B else C", "(A otherwise (B else C))"),
        ("A otherwise {B} else C", "((A otherwise B) else C)"),
        ("A else B otherwise C", "(A else (B otherwise C))"),
        ("A otherwise B otherwise C", "(A otherwise (B otherwise C))"),
        ("A otherwise B unless p", "((A otherwise B) unless p)"),
        ("A otherwise {B unless p}", "(A otherwise (B unless p))"),
        ("A unless p then B unless q", "(A unless p then B unless q)"),
        ("A unless p then {B unless q}", "(A unless p then (B unless q))"),
        ("A unless p then B otherwise C", "(A unless p then (B otherwise C))"),
        ("{A unless p} unless {q} then {B}", "((A unless p) unless q then B)"),
    ] {
        check(&rules(&format!("R when A then {written}")), &format!("R: A -> {expected}"));
    }
}

#[test]
fn concerns_and_purposes() {
    for (written, expected) in [
        ("c exists A", "c: A"),
        ("c when A and p then not B while C eventually", "c: A if p -> !B -> C[..]"),
        ("c exists A meanwhile (when B then C meanwhile (exists C))", "c: A & B -> C & C"),
        ("c exists A and p d exists B e: when C", "c: A if p; d: B; e: C"),
        ("c\nexists\nA\nwhile\nB\nwhile\nC", "c: A -> B -> C"),
    ] {
        check(&block("concern", written), expected);
        assert!(spec(&block("purpose", written)).concerns.is_empty());
    }
}

#[test]
fn relations() {
    for (written, expected) in [
        ("witness A B equal A B happenBefore A B", "witness A B; equal A B; before A B"),
        ("mutualExclusive A B conflict A C", "exclusive A B; exclusive A C"),
        ("coincide A B isContradictoryWith A C", "equal A B; exclusive A C"),
        ("measure imply {p} ({risk} = low)", "(!p | (risk Equal 0))"),
        ("measure imply p risk = low", "(!p | (risk Equal 0))"),
        ("measure imply p and q not alone", "(!(p & q) | !alone)"),
        ("measure\niff\np\nq\nmeasure invariant n > 0", "(p iff q); (n Greater 0)"),
        ("measure mutualExclusive p q measure conflict p q", "(!p | !q); (!p | !q)"),
        ("measure opposite p q measure negate p q", "!(p iff q); !(p iff q)"),
        ("includes A p effect A q forbid A p", "includes A p; includes A q; includes A !p"),
        ("causation A p when A then q", "causation A p; A holds q"),
        ("when A and p then q until B and alone", "A if p holds q until B if alone"),
        ("when A then p for 2 minutes witness A B", "A holds p for 120; witness A B"),
    ] {
        check(&block("relation", written), expected);
    }
}

#[test]
fn layouts_and_spellings() {
    for written in [
        "R1 when A then B unless p R2 when B then C",
        "R1: when A then B unless p\rR2 := when B then C",
        "R1:=WHEN A Then B UNLESS{p}R2:when B then C",
        "R1\nwhen\nA\nthen\nB\nunless\np\nR2\nwhen\nB\nthen\nC",
        "R1\twhen\u{A0}A\u{200B}then\u{200D} B\u{FEFF} unless p\r\nR2 when B then C",
        "R1 /* when */ when A // then C\n then B unless p /**/ R2 when B then C // rule_end",
        "// a soft line break\u{2028}R1 when A then B unless p R2 when B then C",
        "R1 when A then B unless p rule_end concern_start concern_end RULE_START R2 when B then C",
    ] {
        check(&rules(written), "R1: A -> (B unless p); R2: B -> C");
    }
    check(&format!("rule_start R when A then B rule_end {DEFINITIONS}"), "R: A -> B");
    check(&rules("R-1.2 when A then B 3b when A then B"), "R-1.2: A -> B; 3b: A -> B");
}

#[test]
fn most_keywords_can_be_names() {
    let words = "event measure constant as system boolean scale exists while meanwhile eventually \
                 until for never seconds s witness conflict effect imply notify android whenever \
                 state fluent from initially decimal group overrides if overridden at most becomes \
                 immediately every happened count of in the last abs months year";
    for w in words.split(' ') {
        let name = if w == "eventually" { "R" } else { w };
        let text = format!(
            "def_start event {w} event E measure {w}: numeric measure m: scale({w}) def_end
             rule_start
               {name} when {w} and {w} > 1-{w} then {w} within {w} seconds otherwise {w}
               R2 when E then {w}
             rule_end
             purpose_start P exists {w}
               while {w} while {w} purpose_end
             relation_start
               witness {w} {w}
               includes {w} 0 < {w}
               when {w} then 0 < {w} until {w}
             relation_end"
        );
        let expected = format!(
            "{name}: {w} if ({w} Greater (-1*{w} + 1)) -> ({w}[{w}] otherwise {w}); R2: E -> {w}; \
             P: {w} -> {w} -> {w}; witness {w} {w}; includes {w} (0 Less {w}); \
             {w} holds (0 Less {w}) until {w}"
        );
        check(&text, &expected);
    }
}

#[test]
fn definitions() {
    let text = "def_start
        event Cafe\u{301} as system  event 転倒 AS Environment  event Re\u{AD}port
        measure grade: Scale{bon, très_bon} as system  measure lit: boolean
        constant A = -> B  constant B = C  constant C = -3
      def_end
      rule_start Règle when Café and A < 0 and grade = tre\u{300}s_bon then 転倒 else Report rule_end";
    check(text, "Règle: Café if ((-3 Less 0) & (grade Equal 1)) -> (転倒 else Report)");
    let spec = spec(text);
    let actors: Vec<_> = spec.events.iter().map(|event| event.actor).collect();
    assert_eq!(actors, [Some(Actor::System), Some(Actor::Environment), None]);
    let actors: Vec<_> = spec.measures.iter().map(|measure| measure.actor).collect();
    assert_eq!(actors, [Some(Actor::System), None]);
    assert_eq!(spec.measures[0].kind, MeasureKind::Scale(vec!["bon".into(), "très_bon".into()]));
}

#[test]
fn spans_hold_just_their_words() {
    let rule = "R1: when A and (({p}) and n > 1) then not B within [1 s, 2 s] unless {q} then {C}";
    let spec = spec(&rules(&format!("{rule}  // why\n")));
    let Rule { item, trigger, response, .. } = &spec.rules[0];
    let Response::Defeasible { default, defeaters } = response else { panic!() };
    let Response::Duty(Duty { head, limit: Limit::Within { to, span, .. }, .. }) = &**default
    else {
        panic!()
    };
    for (span, expected) in [
        (item.span, rule),
        (item.name_span, "R1"),
        (trigger.head(), "A"),
        (trigger.condition.as_ref().unwrap().span, "({p}) and n > 1"),
        (*head, "not B"),
        (*span, "within [1 s, 2 s]"),
        (to.span, "2 s"),
        (defeaters[0].span, "unless {q} then {C}"),
        (defeaters[0].condition.span, "{q}"),
    ] {
        assert_eq!(spec.source.slice(span), expected);
    }
    assert_eq!(item.line, 3);
}

#[test]
fn an_item_has_the_comments_directly_above_it() {
    for (before, expected) in [
        ("// far\n\n// one\n  // two\n", Some("// one\n  // two")),
        ("/* one\n\n */ // two\r\n", Some("/* one\n\n */ // two")),
        ("// far\n\n", None),
        ("Q when A then B // beside\n", None),
        ("// other\nQ when A then B ", None),
        ("/* beside */ ", None),
    ] {
        let spec = spec(&rules(&format!("{before}R when A then B")));
        let comment = spec.rules.last().unwrap().item.comment;
        assert_eq!(comment.map(|span| spec.source.slice(span)), expected, "{before}");
    }
}
