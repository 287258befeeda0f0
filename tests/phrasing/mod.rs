//! What people write for priorities, the past and repetition, and what they are told.

mod keywords;

use super::run;

const DEFINITIONS: &str = "event A event B event C measure p: boolean measure n: numeric \
    measure risk: scale(low, high) constant MANY = 101 state on: from A until B";

/// The message and help of each error in a file.
fn errors(text: &str) -> Vec<String> {
    let found = run(text, "lint").files()[0]["diagnostics"].take();
    let errors = found.as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    errors.map(|it| format!("{} {}", it["message"], it["help"])).collect()
}

/// Each text has one error, with these words in its message or help.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)], file: impl Fn(&str) -> String) {
    let mut wrong = Vec::new();
    for (text, words) in cases {
        let said = errors(&file(text));
        if !matches!(&said[..], [only] if only.contains(words)) {
            wrong.push(format!("{text}\n    {said:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn among_rules(items: &str) -> String {
    format!(
        "def_start {DEFINITIONS} def_end rule_start\n\
         R1 when A then B\nR2 when B then C\n{items}\nR9 never C\nrule_end"
    )
}

#[rustfmt::skip]
const TRIGGERS: &[(&str, &str)] = &[
    ("R when n < 10 then B", "`n < 10 becomes true`"),
    ("R when ({n} < 10) then B", "`({n} < 10) becomes true`"),
    ("R when not n < 10 then B", "`not n < 10 becomes true`"),
    ("R when p then B", "`{p} becomes true`"),
    ("R when n then B", "`{n} > … becomes true`"),
    ("R when not p then B", "`when not alone becomes true`"),
    ("R when A happened then B", "`A happened becomes true`"),
    ("R when n < 10 becomes false then B", "`not (n < 10) becomes true`"),
    ("R when risk becomes high then B", "`when risk = high becomes true`"),
    ("R when n < 10 becoms true then B", "did you mean `becomes`"),
    ("R when n drops below 10 then B", "`when battery < 10 becomes true`"),
    ("R when risk changes then B", "cannot compare a measure with its earlier value"),
    ("R when n < 10 for 5 minutes then B", "cannot ask how long"),
    ("R when A happens then B", "event alone"),
    ("R when A before C then B", "not Agree happened"),
    ("R when A after C then B", "and Agree happened"),
    ("R when A and p since C then B", "`state consented: from Give until Withdraw`"),
    ("R when A and C has happened then B", "`Give happened`"),
    ("R when A and C has not happened then B", "`not Give happened`"),
    ("R when A and C hapened then B", "did you mean `happened`"),
    ("R when A and C happened within 3 days then B", "`in the last 30 days`"),
    ("R when A and C happened in the past 3 days then B", "`in the last 30 days`"),
    ("R when A and C happened in the last hour then B", "`in the last 1 hour`"),
    ("R when A and C happened 3 times then B", "`count of Remind"),
    ("R when A and count(C) > 3 then B", "`count of Remind"),
    ("R when A and count C > 3 then B", "`count of Remind"),
    ("R when A and number of C > 3 then B", "`count of Remind"),
];

#[rustfmt::skip]
const RESPONSES: &[(&str, &str)] = &[
    ("R when A then B before C", "`never Film when not Agree happened`"),
    ("R when A then B before 5 minutes", "`within 5 minutes`"),
    ("R when A then not B since C", "define a state"),
    ("R when A then B within 500 ms", "nothing shorter can be said"),
    ("R when A then B within 500ms", "nothing shorter can be said"),
    ("R when A then B within 3 working days", "no calendar"),
    ("R when A then B within 1 calendar month", "30 days in a month"),
    ("R when A then B without undue delay", "`within 5 minutes`"),
    ("R when A then B at 9", "no clock"),
    ("R when A then B daily", "`Review every 1 day`"),
    ("R when A then B\n  once a year", "`Review every 1 day`"),
    ("R when A then B every day", "`every 1 day`"),
    ("R when A then every 1 day B", "comes after the event"),
    ("R when A then B every 1 day within 1 hour", "one time limit"),
    ("R when A then not B forever", "`not Film eventually`"),
    ("R when A then B at most 3 times", "`R at most 3 Remind within 1 hour`"),
    ("R never B before C", "`never Film when not Agree happened`"),
    ("R never B until C", "`never Film when not Agree happened`"),
    ("R never B after C", "`never Film when Refuse happened`"),
    ("R never B since C", "define a state"),
    ("R never B unless p", "`never Film when not consented`"),
    ("R never B while p", "`never Film when asleep`"),
    ("R never B more than 3 times", "`R at most 3 Remind within 1 hour`"),
    ("R when A and C happened before then B", "`Agree happened` says that an event came earlier"),
    ("R when A then not B until on", "an event that starts or ends it"),
    ("R every 1 day B", "starts from a trigger"),
    ("R at least 3 B within 1 hour", "cannot demand a number of occurrences"),
    ("R no more than 3 B within 1 hour", "`R at most 3 Remind within 1 hour`"),
    ("R at most 3 B per hour", "`R at most 3 Remind within 1 hour`"),
    ("R at most 3 B within 1 month when p", "`never Remind when asleep and count of"),
];

#[rustfmt::skip]
const PRIORITIES: &[(&str, &str)] = &[
    ("R1 beats R2", "`R1 overrides R2`"),
    ("R1 takes priority over R2", "`R1 overrides R2`"),
    ("R1 > R2", "`R1 overrides R2`"),
    ("priority R1, R2", "`R1 overrides R2`"),
    ("R2 is subject to R1", "the rule that wins first"),
    ("R1 overides R2", "did you mean `overrides`"),
    ("R1 overrides", "the name of a rule or a group"),
    ("R1 overrides R2 and R9", "put commas between names"),
    ("R1 and R2 overrides R9", "put commas between names"),
    ("R1 overrides R2 overrides R9", "each priority in an item of its own"),
    ("R1 overrides R2 when p", "a priority has no condition"),
    ("R when A then B within 5 minutes overrides R2", "in an item of its own"),
    ("group g = R1, R2", "`group safety: S1, S2`"),
    ("R when A then B if p", "a condition goes after the trigger"),
    ("R when A then B if overridden by R1 then C", "whichever rule wins"),
    ("R when A then B within 1 hour when overridden then C", "`if overridden then …`"),
];

#[test]
fn other_words_get_the_way_to_write_it() {
    assert_refused(&[TRIGGERS, RESPONSES, PRIORITIES].concat(), among_rules);
}

#[rustfmt::skip]
const MISUSED: &[(&str, &str)] = &[
    ("R1 overrides R22", "did you mean `R2`"),
    ("group safety: R1\nsafty overrides R2", "did you mean `safety`"),
    ("group g: R1, Missing", "no rule or group is called `Missing`"),
    ("R1 overrides R1", "`R1` overrides itself"),
    ("R1 overrides R2\nR2 overrides R9\nR9 overrides R1", "`R1`, `R2` and `R9`"),
    ("group g: R1, R2\ng overrides R2", "`R2` overrides itself"),
    ("group g: h\ngroup h: g, R1", "`g` and `h` contain one another"),
    ("group g: g", "`g` contains itself"),
    ("group R1: R2", "both a rule and a group"),
    ("group g: R1\ngroup g: R2", "defined twice"),
    ("R wehn A then B\nR overrides R1", "did you mean `when`"),
    ("R when A and count of B > n then C", "compared only with a whole constant"),
    ("R when A and count of B > 2.5 then C", "compared only with a whole constant"),
    ("R when A and count of B > count of C then C", "compared only with a whole constant"),
    ("R when A and count of B + 1 > 2 then C", "compared only with a whole constant"),
    ("R when A and count of B then C", "compared only with a whole constant"),
    ("R when A and MANY > count of B then C", "limit of 100"),
    ("R when A and count of B > -1 then C", "never negative"),
    ("R at most 101 B within 1 hour", "limit of 100"),
    ("R at most n B within 1 hour", "compared only with a whole constant"),
    ("R when on then B", "`{on} becomes true`"),
    ("R when A then on", "`on` is a state, but an event is needed"),
    ("R when A and on happened then B", "`on` is a state, but an event is needed"),
    ("R when A and C then B", "`C happened`"),
    ("R when A and onn then B", "did you mean `on`"),
    ("R when A becomes true then B", "not both"),
    ("R when A and p becomes true then B", "not both"),
    ("R when A then B unless overridden", "`if overridden then …`"),
    ("R when A then not B every 1 day", "a prohibition cannot"),
    ("R when A then B every 0 days", "longer than 0"),
];

#[test]
fn a_construct_that_means_nothing_is_refused() {
    assert_refused(MISUSED, among_rules);
}

#[rustfmt::skip]
const STATES: &[(&str, &str)] = &[
    ("state s: boolean", "is a `measure`"),
    ("state s: from A to B", "`state consented: from Give until Withdraw, Expire`"),
    ("state s: from A or B", "`state consented: from Give until Withdraw, Expire`"),
    ("fluent s <A, B>", "`fluent consented <{Give}, {Withdraw, Expire}>`"),
    ("state s: from p", "`p` is a measure, but an event is needed"),
    ("state s: from A until on", "`on` is a state, but an event is needed"),
    ("state p: from A", "already the name of a measure"),
    ("state on: from A", "defined twice, and the two differ"),
    ("measure m: real", "did you mean `decimal`"),
];

#[test]
fn a_faulty_state_is_refused() {
    assert_refused(STATES, |it| format!("def_start {DEFINITIONS}\n{it}\nevent D def_end"));
}

#[test]
fn states_and_groups_are_linted() {
    let text = "def_start event A event B
        state idle: from A  state on: from A, B  fluent on <{B, A}, {}>  state On: from B
      def_end rule_start
        R1 never A when on and On
        group spare: R1
      rule_end";
    let expected = [
        ("unused-definition", "idle"),
        ("repeated-definition", "on <"),
        ("similar-names", "On"),
        ("unused-definition", "spare"),
    ];
    super::assert_warns(text, "lint", &expected);
}

#[test]
fn long_chains_of_groups_end_in_a_result_or_at_the_limit() {
    let chain = |length: usize, also: &str| {
        let groups = (1..length).map(|it| {
            format!("X{it} never A group g{it}: g{}{also}\n", it - 1).replace('#', &it.to_string())
        });
        format!("group g0: R1\n{}g{} overrides R2", groups.collect::<String>(), length - 1)
    };
    assert_eq!(errors(&among_rules(&chain(2_000, ""))), [""; 0]);
    assert_refused(&[(&chain(1_500, ", X#"), "limit of 1000000")], among_rules);
}

#[test]
fn a_fault_deep_in_look_backs_is_found_once() {
    let open = "A happened in the last -(count of B in the last abs(".repeat(50);
    let rule = format!("R when A and {open}?{} then B", ") s) s".repeat(50));
    assert_refused(&[(&rule, "`?`")], among_rules);
}
