//! Files with words dropped, added and changed.

use std::num::NonZeroUsize;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::DEFINITIONS;
use crate::base::workers;
use crate::sleec::spec::invariants::assert_read_soundly;
use crate::sleec::spec::load_text;
use crate::sleec::syntax::accepts_file;

const ITEMS: &str = "\n def_start \n state on : from A , B until C initially true \n \
    fluent lit < { A } , { B } > \n measure x : decimal \n def_end \n rule_start \n \
    R3 when abs ( x ) > 0.5 or on becomes true then A every 1 year until B \n \
    if overridden then C immediately \n R4 at most 3 A within 1 month \n \
    R5 never A when lit and B happened in the last 1 day and count of C > 2 \n \
    group g : R4 , R5 \n g , R1 overrides R3 \n R1 when A and ( not { p } or n + 1 >= TEN ) then B \
    within [ 1 s , n minutes ] \n otherwise { not C eventually else A } unless risk = low then C \
    \n R2 := when B then C // why \n rule_end \n concern_start \n c exists A while B meanwhile \
    ( when C then A ) \n concern_end \n relation_start \n witness A B \n measure imply p q \n \
    when A then p until B \n when A then q for 2 days \n forbid A p \n relation_end";

const ODDITIES: [&str; 12] =
    ["", "\r", "/*", "*/", "é", "\u{301}", "\u{200D}", "−", "1,5", "5m", "\u{1B}", "≥"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_gives_sound_diagnostics(edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..4)) {
        let mut words: Vec<String> = DEFINITIONS.split(' ').chain(ITEMS.split(' ')).map(Into::into).collect();
        let stock: Vec<String> = words.iter().cloned().chain(ODDITIES.map(Into::into)).collect();
        for (place, word, edit) in edits {
            let (place, word) = (place.index(words.len()), word.get(&stock).clone());
            match edit % 4 {
                0 => words[place].clear(),
                1 => words[place] += &word,
                2 => words[place] = word,
                _ => words.insert(place, word),
            }
        }
        let text = words.join(" ");
        assert_read_soundly(text.as_bytes());
        let loaded = load_text(text.clone());
        prop_assert_eq!(loaded.source.text(), &text);
        prop_assert!(loaded.spec.is_none() || accepts_file(&text), "{text}");
    }
}

#[test]
fn threads_make_no_difference() {
    let mut random = fastrand::Rng::with_seed(1);
    let blocks =
        ITEMS.split('\n').chunk_by(|line| line.contains("_start") || line.contains("_end"));
    let long: String = blocks
        .into_iter()
        .map(|(is_block_word, mut lines)| {
            (lines.join("\n") + "\n").repeat(if is_block_word { 1 } else { 60 })
        })
        .collect();
    for _ in 0..8 {
        let mut words: Vec<_> = DEFINITIONS.split(' ').chain(long.split(' ')).collect();
        for _ in 0..30 {
            let place = random.usize(..words.len());
            words[place] =
                random.choice(["", "(", "\nevent", "\nrule_ned\n", "\nconcern begin\n"]).unwrap();
        }
        let read = |threads| {
            let loaded = workers::run(NonZeroUsize::new(threads), || load_text(words.join(" ")));
            format!("{:?} {:?}", loaded.tree, loaded.diagnostics)
        };
        assert!(read(1) == read(3), "{}", words.join(" "));
    }
}
