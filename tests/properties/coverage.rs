//! The generator and the printer between them use the whole language.

use crate::oracle::generate;
use crate::oracle::print::{self, Style};

#[test]
fn the_first_seeds_use_every_construct() {
    let text: String = (0..1000)
        .map(|seed| print::spec(&generate::spec(seed), Style::from_seed(seed)).text)
        .collect();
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
    let missing: Vec<_> = constructs.split('|').filter(|it| !text.contains(it)).collect();
    assert!(missing.is_empty(), "never generated: {missing:?}");
}
