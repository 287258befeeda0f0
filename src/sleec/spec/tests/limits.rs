//! Files at each limit, just over it, and long without being deep.

use super::{block, rules, spec};
use crate::base::diagnostic::{Code, MAX_ERRORS};
use crate::base::workers::MAX_NESTING;
use crate::sleec::spec::expression::MAX_NESTED_EQUIVALENCES;
use crate::sleec::spec::{ConditionKind, Response, load_text};
use crate::sleec::syntax::{MAX_ITEM_TOKENS, MAX_ITEMS};

#[track_caller]
fn assert_refused(text: String, limit: usize) {
    let mut errors = load_text(text).diagnostics;
    errors.retain(|diagnostic| diagnostic.is_error());
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert_eq!(errors[0].code, Code::LimitExceeded);
    assert!(errors[0].message.contains(&limit.to_string()), "{errors:?}");
}

fn nest(open: &str, core: &str, close: &str, levels: usize) -> String {
    format!("{}{core}{}", open.repeat(levels), close.repeat(levels))
}

fn with_condition(condition: String) -> String {
    rules(&format!("R when A and {condition} then B"))
}

fn with_response(response: String) -> String {
    rules(&format!("R when A then {response}"))
}

#[test]
fn every_way_to_nest_works_to_the_limit_on_a_small_stack_and_no_further() {
    let shapes: [fn(usize) -> String; 11] = [
        |n| with_condition(nest("(", "{p}", ")", n)),
        |n| with_condition(nest("(p and ", "q", ")", n)),
        |n| with_condition(nest("not ", "p", "", n)),
        |n| with_condition(nest("-", "n > 0", "", n)),
        |n| with_condition(nest("1 + 1 * (", "n", ")", n) + " > 0"),
        |n| with_condition((0..=n).fold("p".to_owned(), |c, i| c + [" or p", " and p"][i % 2])),
        |n| with_response(nest("{", "B", " unless p}", n)),
        |n| with_response(nest("B unless p then {", "B eventually", "}", n)),
        |n| with_response(nest("B otherwise ", "C", "", n)),
        |n| with_response(nest("B else ", "C", "", n)),
        |n| block("concern", &format!("c {}", nest("when A meanwhile (", "when A", ")", n))),
    ];
    let test = move || {
        for shape in shapes {
            spec(&shape(MAX_NESTING));
            assert_refused(shape(MAX_NESTING + 1), MAX_NESTING);
            assert_refused(shape(50_000), MAX_NESTING);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn switches_deepen_the_brackets_before_them() {
    let condition = nest("(", "p", ")", 150) + &" and p or p".repeat(30);
    assert_refused(with_condition(condition), MAX_NESTING);
}

#[test]
fn a_fault_at_the_bottom_of_a_nest_is_not_tried_again_at_each_level() {
    for text in [
        with_condition(nest("(", "p and", ")", 190)),
        with_condition(nest("not abs(", "?", ")", 90)),
        with_condition(nest(
            "A happened in the last -(count of B in the last (",
            "?",
            ") s) s",
            60,
        )),
        with_response(nest("A otherwise B else {", "?", "}", 60)),
        with_response(nest("A unless p then {", "?", "}", 190)),
    ] {
        assert_eq!(load_text(text).diagnostics[0].code, Code::Syntax);
    }
}

#[test]
fn long_chains_are_not_nesting() {
    let read = spec(&with_condition("not {p} and -n < 0 and ".repeat(5_000) + "q"));
    let condition = read.rules[0].trigger.condition.as_ref().unwrap();
    assert!(matches!(&condition.kind, ConditionKind::All(parts) if parts.len() == 10_001));

    let defeaters = " unless p and q or alone then not B otherwise C".repeat(5_000);
    let read = spec(&with_response(format!("B{defeaters}")));
    let Response::Defeasible { defeaters, .. } = &read.rules[0].response else { panic!() };
    assert_eq!(defeaters.len(), 5_000);

    let read = spec(&block("concern", &format!("c when A{}", " while not B else C".repeat(5_000))));
    assert_eq!(read.concerns[0].facts[0].responses.len(), 5_000);

    spec(&with_condition("n - ".repeat(5_000) + "1 > 0"));
    let constants: String = (0..20_000).map(|i| format!("constant K{i} = K{}\n", i + 1)).collect();
    spec(&block("def", &(constants + "constant K20000 = 1")));
}

#[test]
fn comparisons_of_conditions_have_their_own_limit() {
    let nested = |levels| with_condition(nest("(p = not ", "q", ")", levels));
    spec(&nested(MAX_NESTED_EQUIVALENCES));
    assert_refused(nested(MAX_NESTED_EQUIVALENCES + 1), MAX_NESTED_EQUIVALENCES);
}

#[test]
fn items_are_counted_across_blocks() {
    let file = |items: usize| {
        let relations = "measure iff true true\n".repeat(items - 2);
        format!(
            "def_start event A def_end rule_start R when A then A rule_end \
             relation_start {relations} relation_end"
        )
    };
    assert_eq!(spec(&file(MAX_ITEMS)).relations.len(), MAX_ITEMS - 2);
    assert_refused(file(MAX_ITEMS + 1), MAX_ITEMS);
}

#[test]
fn endless_errors_are_cut_short() {
    for item in ["R when\n", "when A then nothing\n"] {
        let diagnostics = load_text(block("relation", &item.repeat(3 * MAX_ERRORS))).diagnostics;
        assert_eq!(diagnostics.len(), MAX_ERRORS + 1);
        assert_eq!(diagnostics[MAX_ERRORS].code, Code::LimitExceeded);
    }
}

#[test]
fn one_item_has_a_limit_to_its_length() {
    let with_tokens = |tokens: usize| {
        let sign = "-".repeat(1 - tokens % 2);
        with_condition(format!("{}n > {sign}0", "n+".repeat((tokens - 9) / 2)))
    };
    spec(&with_tokens(MAX_ITEM_TOKENS));
    assert_refused(with_tokens(MAX_ITEM_TOKENS + 1), MAX_ITEM_TOKENS);
    assert_refused(with_condition("(".repeat(MAX_ITEM_TOKENS)), MAX_NESTING);
}

#[test]
fn any_number_of_comments_is_kept() {
    let text = rules(&format!("{}R when A then B // beside", "/**/ //\n".repeat(50_000)));
    let comments = load_text(text).tree.comments;
    assert_eq!(comments.len(), 100_001);
    assert_eq!(comments.iter().position(|comment| !comment.starts_line), Some(100_000));
}

#[test]
fn a_large_file_is_refused_before_it_is_parsed() {
    let start = format!("{}\nR when Undeclared then B\n", " ".repeat(1 << 20));
    let with = |condition: String| rules(&format!("{start}S when A and {condition} then B"));
    assert_refused(with(nest("(", "p", ")", MAX_NESTING + 1)), MAX_NESTING);
    assert_refused(with("n > 9223372036854775808".to_owned()), i64::MAX as usize);
}
