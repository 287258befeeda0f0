//! Tables of steps that the checker accepts and rejects.

use std::time::Duration;

use super::read::Unreadable;
use super::{Checked, Document, Lemmas};
use crate::logic::fol::{
    Class, ClassId, Field, Formula, Lookup, Origin, Signature, Sort, Term, Vars,
};

const NONE: Origin = Origin::NONE;

fn check(steps: &str) -> Result<Checked, String> {
    let mut signature = Signature::default();
    let field = |name: &str, sort| Field { name: name.to_owned(), sort };
    let a = signature.add(Class::new(
        "A",
        &["time"],
        vec![field("on", Sort::Boolean), field("level", Sort::UpTo(2))],
    ));
    signature.add(Class::new("B", &["time"], Vec::new()));
    let input = |name: &str| {
        let vars = Vars::default();
        let time = |var| Term::Key(var, 0);
        let b_at =
            |var| Formula::Present(Lookup { class: ClassId::new(1), key: vec![time(var)] }, NONE);
        match name {
            "some" => Ok(vars.exists(a, NONE, |x| time(x).less(Term::Constant(0), NONE))),
            "none" => Ok(!vars.exists(a, NONE, |x| time(x).less(Term::Constant(5), NONE))),
            "either" => Ok(Formula::any([vars.exists(a, NONE, b_at), vars.forall(a, NONE, b_at)])),
            _ => Err("no such input".to_owned()),
        }
    };
    let text = format!("wfcheck proof 2\nclaim test\n{steps}");
    let document = Document::parse(&text).map_err(|unreadable| unreadable.to_string())?;
    let checked =
        document.check(&signature, Lemmas::AskZ3 { timeout: Duration::from_secs(60) }, input);
    checked.map_err(|invalid| format!("step {}: {}", invalid.step.unwrap_or(0), invalid.reason))
}

const VALID: &str = "\
1 input some : exists x0: A. x0.time < 0
2 exists 1 $1 : $1 < 0
3 present 2 : A[$1]
4 input none : not (exists x0: A. x0.time < 5)
5 push 4 : forall x0: A. 5 <= x0.time
6 forall 5 A[$1] : not A[$1] | 5 <= $1
7 cycle : $1 > -1 | $1 <= 4
8 propagate 2 3 6 7 : false
";

#[test]
fn a_valid_proof_is_accepted() {
    assert_eq!(check(VALID), Ok(Checked { steps: 8, solver_lemmas: 0 }));
    assert_eq!(
        check(&VALID.replace("cycle", "arithmetic")),
        Ok(Checked { steps: 8, solver_lemmas: 1 })
    );
    assert_eq!(
        check(&VALID.replace("cycle", "farkas 3 3")),
        Ok(Checked { steps: 8, solver_lemmas: 0 })
    );
    assert_eq!(check(&VALID.replace('\n', "\r\n\r\n")), Ok(Checked { steps: 8, solver_lemmas: 0 }));
}

#[test]
fn each_falsified_step_is_named() {
    let cases = [
        (
            "A. x0.time < 0",
            "A. x0.time < 1",
            "step 1: it does not state what the translation gives",
        ),
        ("input some", "input other", "step 1: no such input"),
        ("exists 1 $1", "exists 1 $1 $2", "step 2: an object or a field of it does not fit"),
        ("3 present 2", "3 present 1", "step 3: its premise is not an `exists` step"),
        ("3 present 2", "2 present 2", "step 2: its number is not above"),
        ("push 4", "push 9", "step 5: it needs step 9"),
        ("forall 5", "forall 4", "step 6: its premise is not a universal"),
        ("forall 5 A", "forall 5 B", "step 6: an object or a field of it does not fit"),
        ("forall 5 A", "forall 5 C", "step 6: there is no class `C`"),
        ("$1 > -1 | $1 <= 4", "$1 > 5 | $1 <= 4", "step 7: the denials"),
        ("$1 > -1 | $1 <= 4", "$1 > -1 | $2 <= 4", "step 7: the denials"),
        ("cycle : $1 > -1", "arithmetic : $1 > 5", "step 7: the denials"),
        ("$1 > -1 |", "A[$1] |", "step 7: the denials"),
        ("2 3 6 7", "2 6 7", "step 8: unit propagation"),
        ("2 3 6 7", "1 2 3 6 7", "step 8: its premise is not a clause"),
        ("7 : false", "7 : B[0]", "step 8: the proof ends without a contradiction"),
    ];
    for (right, wrong, reason) in cases {
        let found = check(&VALID.replace(right, wrong)).unwrap_err();
        assert!(found.starts_with(reason), "{wrong}: {found}");
    }
}

#[test]
fn a_farkas_step_needs_the_right_coefficients() {
    let (sum, coefficients) = ("the denials of its literals", "it does not have one positive");
    let most = i128::MAX;
    let cases = [
        ("1 2 2 : 2 * $1 + 3 * $2 <= 12 | $1 > 3 | $2 > 2".to_owned(), sum),
        ("1 2 3 : 2 * $1 + 3 * $2 <= 11 | $1 > 3 | $2 > 2".to_owned(), sum),
        ("1 2 3 : 2 * $1 + 3 * $2 <= 12 | $1 <= 3 | $2 > 2".to_owned(), sum),
        ("1 2 : 2 * $1 + 3 * $2 <= 12 | $1 > 3".to_owned(), sum),
        ("1 1 1 : $1 > 0 | $1 <= 0 | A[$1]".to_owned(), sum),
        (": false".to_owned(), sum),
        ("1 2 3 : 2 * $1 + 3 * $2 <= 12 | $1 > 3".to_owned(), coefficients),
        ("1 1 : $1 > 0 | $1 <= 0 | $2 > 0".to_owned(), coefficients),
        ("1 1 0 : $1 > 0 | $1 <= 0 | $2 > 0".to_owned(), coefficients),
        // With these signs the sums are right, and the clauses are false for $1 = 0.
        ("1 -1 : $1 > 0 | $1 > 5".to_owned(), coefficients),
        ("-1 -1 : $1 > 5 | $1 <= -5".to_owned(), coefficients),
        (format!("{most} {most} : $1 > 2 | $1 <= 2"), "a number in it is too large"),
        (format!("{most}0 1 : $1 > 0 | $1 <= 0"), "a number in it is too large"),
    ];
    for (step, reason) in cases {
        let found = check(&format!("1 farkas {step}")).unwrap_err();
        assert!(found.starts_with(&format!("step 1: {reason}")), "{step}: {found}");
    }
}

#[test]
fn objects_and_names_must_be_fresh() {
    let some = "1 input some : exists x0: A. x0.time < 0\n";
    let either = "1 input either : (exists x0: A. B[x0.time]) or (forall x1: A. B[x1.time])\n";
    let cases = [
        (
            format!("{some}2 exists 1 $1 : $1 < 0\n3 exists 1 $1 : $1 < 0"),
            "step 3: `$1` is not fresh",
        ),
        (
            format!("{some}2 cycle : $1 > 0 | $1 <= 7\n3 exists 1 $1 : $1 < 0"),
            "step 3: `$1` is not fresh",
        ),
        (
            format!("{some}2 farkas 2 2 : $1 > 0 | $1 <= 7\n3 exists 1 $1 : $1 < 0"),
            "step 3: `$1` is not fresh",
        ),
        (
            format!("{some}2 least A[$1].level : A[$1].level > -1\n3 exists 1 $1 : $1 < 0"),
            "step 3: `$1` is not fresh",
        ),
        (
            format!("{either}2 name 1 ?1 : ?1 | ?2\n3 name 1 ?2 : ?2 | ?3"),
            "step 3: `?2` is not fresh",
        ),
        (
            format!("{either}2 name 1 ?1 : ?1 | ?2\n3 unfold 2 ?3 : true"),
            "step 3: its premise has no such part",
        ),
    ];
    for (steps, reason) in cases {
        assert_eq!(check(&steps).unwrap_err(), reason);
    }
}

#[test]
fn axioms_state_what_the_format_says() {
    let axioms = [
        "last A : (forall x0: A. false) or (exists x1: A. forall x2: A. x2.time <= x1.time)",
        "first A : (forall x0: A. false) or (exists x1: A. forall x2: A. x1.time <= x2.time)",
        "agree A[$1] A[3] : $1 <= 2 | $1 > 3 | not A[$1] | A[3]",
        "agree A[$1] A[$1 + 1].on : true | not A[$1].on | A[$1 + 1].on",
        "agree A[0] A[$1].level : $1 > 0 | $1 <= -1 | A[0].level - A[$1].level <= 0",
        "most A[0].level : A[0].level <= 2",
        "cycle : 2 * $1 <= 1 | $1 > 0",
        "farkas 1 2 3 : 2 * $1 + 3 * $2 <= 12 | $1 > 3 | $2 > 2",
        "farkas 1 1 2 : $1 + $2 > 1 | $1 - $2 > 0 | $1 <= 0",
        "farkas 1 1 1 : (($1) * ($2)) + $1 <= 0 | (($1) * ($2)) > 0 | $1 > 0",
        "arithmetic : (($1) * ($1)) > -1",
    ];
    for axiom in axioms {
        assert_eq!(
            check(&format!("1 {axiom}")).unwrap_err(),
            "step 1: the proof ends without a contradiction",
            "{axiom}"
        );
    }
}

#[test]
fn what_is_no_proof_is_told_apart() {
    let cases = [
        ("", Unreadable::NotAProof),
        ("def_start", Unreadable::NotAProof),
        ("wfcheck proof 0\nclaim x", Unreadable::UnknownVersion(0)),
        ("wfcheck proof 3\nclaim x", Unreadable::UnknownVersion(3)),
        ("wfcheck proof 1\nclaim x\n1 farkas 1 1 : $1 > 0 | $1 <= 0", Unreadable::NotAStep(3)),
        ("wfcheck proof 1\n1 cycle : false", Unreadable::NoClaim),
        ("wfcheck proof 1\nclaim x\n\n1 guess : false", Unreadable::NotAStep(4)),
    ];
    for (text, expected) in cases {
        assert_eq!(Document::parse(text).err(), Some(expected));
    }
}

#[test]
fn deep_brackets_and_huge_numbers_are_refused() {
    let deep = format!("1 cycle : {}$1 <= 0", "(".repeat(100_000));
    assert!(check(&deep).unwrap_err().contains("brackets within one another"));
    let huge = format!("1 cycle : {0} * {0} * $1 <= 0", i128::MAX);
    assert!(check(&huge).unwrap_err().contains("too large"));
}
