//! The generator and the printer between them use the whole language.

use crate::oracle::ast::Spec;
use crate::oracle::generate;
use crate::oracle::print::{self, Style};

#[test]
fn the_first_seeds_use_every_construct() {
    let constructs = "as system|as environment|: boolean|: numeric|: scale(|= K0|= -> K0|//|/*|\
        R0 when|R0 := when|R1: when|then not| within 1 seconds| within [| within K0| within m0|\
        within [{m0}| minutes| hours| days| eventually| otherwise A| otherwise {| else A| else {|\
        unless |c0 when|p0 exists| while | meanwhile (| and | or |(not |true|false| < | <= | = |\
        <> | >= | > |) = (| + | - | * |-m0| low0|witness |equal |coincide |  mutualExclusive |\
        \x20 conflict |isContradictoryWith |happenBefore |measure imply|measure iff|\
        measure invariant|measure mutualExclusive|measure conflict|measure opposite|\
        measure negate|includes |effect |forbid |causation | until | for |R0 never A\n|R0 := never|never A when |\
        then A until B|then not A until B| seconds until |] until | eventually until |\
        until A otherwise |until A else |until A unless |until A while ";
    assert_used(generate::spec, constructs);
}

#[test]
fn the_first_seeds_use_every_addition() {
    let constructs = "R0 overrides R1\n|R0, R1 overrides|overrides R0, R1|g0 overrides|overrides g0|\
        , g0 overrides|group g0: R0, R1|never A if overridden then|seconds if overridden then|\
        if overridden then not|if overridden then {|state s0: from A\n|from A, B until C|\
        until A, B| initially true|fluent s0 <{A}, {B, C}>|{s0}|not s0|A happened then|\
        A happened in the last 1 seconds|in the last m0|count of A >|count of A in the last|\
        < count of|at most 1 A within|at most 2 A within|when s0 becomes true then|\
        exists m0 becomes true|becomes true\n|happened becomes true| every 1 seconds|\
        every m0|every 2 seconds until A|every 2 seconds otherwise|every 2 seconds else|\
        then A immediately|not A immediately|immediately until|: decimal|m0 < 0.5|0.000001|\
        abs(m0)|abs({m0})| 1 months| 1 year |wfcheck: source|wfcheck: owner";
    assert_used(generate::spec_with_additions, constructs);
}

#[track_caller]
fn assert_used(generator: fn(u64) -> Spec, constructs: &str) {
    let text: String =
        (0..1000).map(|seed| print::spec(&generator(seed), Style::from_seed(seed)).text).collect();
    let missing: Vec<_> = constructs.split('|').filter(|it| !text.contains(it)).collect();
    assert!(missing.is_empty(), "never generated: {missing:?}");
}
