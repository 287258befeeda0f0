//! The words of priorities, the past and repetition are keywords only in their places.

use crate::common::Folder;

const WORDS: &str = "state fluent from initially decimal group overrides if overridden at most \
    becomes immediately every happened count of in the last abs months year";

/// The formulas that a file means, which name each of its items, events and measures.
#[track_caller]
fn meaning(text: &str) -> String {
    let run = Folder::with_rules(text).run("translate rules.sleec");
    assert_eq!(run.status, 0, "{text}\n{run:?}");
    let code = run.stdout.lines().map(|line| line.split("//").next().unwrap().trim_end());
    code.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_word_can_be_any_name() {
    let as_event = "def_start event A event W measure p: boolean def_end rule_start
        R1 when W then W  R2: when A then A until W  R3 never W  R4: never W  R5 never W
        R6 when A then W within 1 s otherwise W  R7: when A then A
      rule_end purpose_start P exists W  Q exists A while W purpose_end
      relation_start witness A W  when W then p until W relation_end";
    let as_measure = "def_start event A measure W: boolean measure p: boolean def_end rule_start
        R1 when A and W then A unless W  R2: never A when W  R3 never A
      rule_end relation_start
        measure imply p W  measure imply W (p)  measure iff p W and p  when A then W  includes A W
      relation_end";
    let as_rule = "def_start event A measure p: boolean measure n: numeric def_end rule_start
        R1 when A then A  W when A then A unless p  W never A when n > 5  W: when A then A until A
        W never A  W := when A then A within 5 minutes  W never A
      rule_end purpose_start P exists A  W exists A and p  W when A purpose_end";
    for text in [as_event, as_measure, as_rule] {
        let on_lines = text.replace("  ", "\n");
        for text in [text, &on_lines] {
            let expected = meaning(&text.replace('W', "Plain"));
            for word in WORDS.split(' ') {
                let found = meaning(&text.replace('W', word));
                assert_eq!(found, expected.replace("Plain", word), "{word}");
            }
        }
    }
}

const ALL: &str = "def_start event A event B event C measure p: boolean measure n: decimal
    state on: from A, B until C initially true fluent lit <{A}, {B, C}> state seen: from C
  def_end rule_start
    R1 when A then B every 1 year until C if overridden then C immediately
    R2 at most 3 B within 1 month if overridden then A
    2.a never B when on and C happened in the last 2 days and 3 > count of A
    group g: R2, 2.a group h: g h, 2.a overrides R1
    R4 when abs(n) > 0.5 or lit or seen becomes true then A
  rule_end relation_start
    measure imply A happened p measure imply abs(n) > 1 p
    when p becomes true then p until B happened becomes true
  relation_end";

#[test]
fn layout_and_case_change_nothing() {
    let expected = meaning(ALL);
    assert_eq!(meaning(&ALL.replace('\n', " ")), expected);
    assert_eq!(meaning(&ALL.replace(' ', " /* and */ ")), expected);
    let in_capitals = ALL.split(' ').map(|word| match WORDS.split(' ').any(|it| it == word) {
        true => word.to_uppercase(),
        false => word.to_owned(),
    });
    assert_eq!(meaning(&in_capitals.collect::<Vec<_>>().join(" ")), expected);
    assert_eq!(meaning(&ALL.replace(' ', "\n")), expected);
}

#[test]
fn spellings_of_one_thing_mean_the_same() {
    let file = |state: &str, rules: &str| {
        meaning(&format!("def_start event A event B {state} def_end rule_start {rules} rule_end"))
    };
    let guard = "R never A when on";
    assert_eq!(file("fluent on <{A},{B}>", guard), file("state on: from A until B", guard));
    assert_eq!(file("fluent on <{A},{}> initially false", guard), file("state on: from A", guard));
    assert_ne!(file("state on: from A initially true", guard), file("state on: from A", guard));
    for (one, other) in [
        ("R at most 3 A within 1 hour", "R never A when count of A in the last 1 hour >= 3"),
        ("R never A when 3 > count of B", "R never A when count of B < 3"),
        ("R never A when 3 <= (count of B)", "R never A when count of B >= 3"),
        ("R when A then B immediately", "R when A then B"),
        ("// wfcheck: reading tk\nR when A then B immediately", "R when A then B"),
    ] {
        assert_eq!(file("", one), file("", other), "{one}");
    }
    let ranked = |priority| file("", &format!("R when A then B S never B S never A {priority}"));
    assert_eq!(ranked("group g: S group h: g h overrides R"), ranked("S overrides R"));
    assert_ne!(ranked("S overrides R"), ranked(""));
}
