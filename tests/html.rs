//! `--format html`.

mod common;

use std::collections::HashSet;

use common::{Folder, Run, project, sleec_files, wfcheck, with_definitions};

const EVERY_ISSUE: &str = include_str!("common/every-issue.sleec");

fn page_of(blocks: &str) -> String {
    Folder::with_rules(&with_definitions(blocks)).run("check --format html").stdout
}

/// What stands between each `start` and the next `end`.
fn between<'p>(page: &'p str, start: &str, end: &str) -> Vec<&'p str> {
    page.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

/// The words of some markup, with single spaces.
fn words(markup: &str) -> String {
    let texts = markup.split('<').map(|part| part.split_once('>').map_or(part, |it| it.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(page: &str, sentences: &[&str]) {
    let words = words(page.split_once("<body>").unwrap().1);
    for sentence in sentences {
        assert!(words.contains(sentence), "no `{sentence}` in: {words}");
    }
}

fn assert_links_hold(page: &str) {
    let ids = between(page, " id=\"", "\"");
    let targets: HashSet<_> = ids.iter().map(|id| format!("#{id}")).collect();
    assert_eq!(targets.len(), ids.len(), "an id is used twice");
    for link in between(page, " href=\"", "\"").into_iter().chain(between(page, "url(", ")")) {
        assert!(targets.contains(link), "{link}");
    }
}

#[test]
fn several_files_make_one_page_whose_links_hold_on_any_number_of_threads() {
    let folder = Folder::with(&[("every.sleec", EVERY_ISSUE)]);
    let files = ["case-studies", "tests/semantics"].map(|it| sleec_files(&project().join(it)));
    for (number, path) in files.concat().iter().enumerate() {
        folder.write(&format!("{number}.sleec"), std::fs::read(path).unwrap());
    }
    let run = folder.run("check . --format html --verbose --jobs 1");
    assert_eq!(run.status, 1, "{}", run.stderr);
    assert_links_hold(&run.stdout);
    assert_eq!(run.stdout.matches("class=\"source\"").count(), files.concat().len() + 1);
    assert!(run == folder.run("check . --format html --verbose --jobs 3"));
}

#[test]
#[cfg(unix)]
fn text_from_a_file_stays_text() {
    let hostile = "</code><script>alert(1)</script><img src=x onerror='y'>\"&\u{202e}\u{1b}";
    let rules = with_definitions(&format!(
        "rule_start\n// {hostile}\n// wfcheck: source {hostile}\n// wfcheck: owner {hostile}\n\
         R1 when A then B\n// wfcheck: allow(redundancy) {hostile}\n\
         R2 when A then B within 1 minutes rule_end\n\
         concern_start\n// {hostile}\nc1 when A then B concern_end"
    ));
    let misnamed = format!("rule_start R{hostile} when A then B rule_end");
    let folder = Folder::with(&[("<img src=\"x\">.sleec", &rules), ("b.sleec", &misnamed)]);
    let page = folder.run("check . --format html").stdout;
    assert_eq!(page.matches("<script").count(), 1);
    for raw in ["<img", "'y'", "\"x\"", "\u{202e}", "\u{1b}"] {
        assert!(!page.contains(raw), "{raw:?}");
    }
    assert_says(
        &page,
        &["R2 &#60;/code&#62;&#60;script&#62;", "&#60;img src=&#34;x&#34;&#62;.sleec"],
    );
    assert!(page.contains("content=\"default-src 'none';"));
    assert_links_hold(&page);
}

#[test]
fn files_with_errors_are_shown_and_not_signed() {
    let folder = Folder::with(&[("a.sleec", "rule_start R1 when é\r\n\r\n"), ("b.sleec", "")]);
    let run = folder.run("check --format html a.sleec b.sleec absent.sleec");
    assert_eq!(run.status, 2);
    assert_says(&run.stdout, &["This file could not be checked.", "absent.sleec", "R1 when é"]);
    assert!(!run.stdout.contains("file1-sign-off") && !run.stdout.contains("No issues"));
    assert_links_hold(&run.stdout);
}

#[test]
fn windows_collide_where_they_overlap() {
    let page = page_of(
        "rule_start R1 when A then B within 5 seconds R2 when A then not B within 1 minutes \
         R3 when C then D within 2 minutes R4 when E then not D within 1 hours rule_end",
    );
    assert_says(
        &page,
        &[
            "R1 requires B from 0 s to 5 s; collides from 0 s to 5 s",
            "R2 forbids B from 0 s to 1 min; collides from 0 s to 5 s",
            "R4 forbids D from 0 s to 1 h; collides from 0 s to 2 min",
        ],
    );
    assert!(page.contains("A triggers R1. A triggers R2. R1 requires B. R2 forbids B."));
}

#[test]
fn a_guard_collides_at_the_instant_of_which_its_condition_is_known() {
    let page = page_of("rule_start R1 when A then B G1 never B when {p} rule_end");
    assert_says(&page, &["G1 forbids B at 0 s; collides at 0 s"]);
}

#[test]
fn a_circle_is_drawn_but_not_as_a_single_firing() {
    let page = page_of(
        "rule_start R1 when A then B within [1 seconds, 2 seconds] R2 when B then A rule_end",
    );
    assert_says(&page, &["(again)"]);
    assert!(!page.contains("class=\"chart"));
}

#[test]
fn the_sign_off_gives_each_outcome_with_its_rules_or_its_reason() {
    let blocks = "rule_start R1 when A then B rule_end\nconcern_start\n// No B.\n\
        c1 when A then not B\n// wfcheck: allow(insufficiency) the board agreed\n\
        c2 when B then not A\nc3 when A then not C concern_end";
    assert_says(
        &page_of(blocks),
        &[
            "c1 No B.",
            "Prevented R1",
            "Can happen Accepted: the board agreed",
            "Raised concern: c2 the board agreed",
            "Can happen Finding 1",
        ],
    );
    let partial = Folder::with_rules(&with_definitions(blocks)).run("redundancy --format html");
    assert_says(&partial.stdout, &["Not checked", "– not checked Raised concern"]);
}

#[test]
fn the_sign_off_warns_of_a_concern_that_only_a_conflict_prevents() {
    let page = page_of(
        "rule_start R1 when A then B R2 when A then not B rule_end \
         concern_start c1 when A then C concern_end",
    );
    assert_says(&page, &["Prevented R1 , R2 These rules have a conflict."]);
}

#[test]
fn the_sign_off_says_what_is_open_or_unchecked_and_which_grounds_are_in_a_conflict() {
    let blocks = |comment: &str| {
        format!(
            "rule_start\n{comment}\nR1 when A then B\nR2 when C then not B rule_end \
             concern_start c1 when A then not B concern_end"
        )
    };
    assert_says(
        &page_of(&blocks("")),
        &[
            "1 finding is still open. The system cannot always obey the rules. Open finding",
            "Finding 1 R1 and R2 cannot always both be obeyed (forced) Situational conflict",
            "Prevented R1 R1 is in an open conflict: Finding 1",
            "Signed for rules.sleec. 1 finding is still open.",
        ],
    );
    assert_says(
        &page_of(&blocks("// wfcheck: allow(situational with R2) rare")),
        &["No finding is open.", "Prevented R1 R1 is in an accepted conflict"],
    );
    let partial = Folder::with_rules(&with_definitions(&blocks("")));
    let partial = partial.run("insufficiency --format html").stdout;
    assert_says(&partial, &["not fully checked for vacuous conflicts, situational conflicts and"]);
    assert!(partial.contains("<b class=\"doubtful\">No finding is open."));
}

#[test]
fn a_patch_that_adds_a_rule_names_it_and_its_place() {
    let page = page_of(
        "rule_start\nR1 when A then C\nrule_end\nconcern_start c when A then B concern_end",
    );
    assert_says(&page, &["Prevent_c, after line 4 now Prevent_c when A then not B"]);
}

#[test]
fn a_command_names_no_path_that_it_cannot_give_exactly() {
    let rules = with_definitions("rule_start R1 when A then B R2 when A then B rule_end");
    let run = Run::with_input(wfcheck().args(["check", "-", "--format", "html"]), &rules);
    assert_says(&run.stdout, &["R2, line 3 was", "wfcheck fix FILE --apply"]);
}

#[test]
fn an_obstacle_names_only_rules_of_the_file() {
    let page = page_of(
        "rule_start R1 when C then B rule_end \
         concern_start c1 when A then B c2 when C then not B concern_end",
    );
    assert_says(&page, &["R1 and a new rule would conflict"]);
    assert!(!page.contains("Prevent_"));
}

#[test]
fn the_page_offers_no_patch_that_brings_a_warning() {
    // `unless p` would say the same as the priority, but leave the first defeater nothing to decide.
    let page = page_of("rule_start\nR0 never B when p\nR1 when C then B unless p and q\nrule_end");
    assert!(
        page.contains("R0 overrides R1") && !page.contains("unless p and q unless p"),
        "{page}"
    );
}

#[test]
fn the_page_says_which_findings_its_work_on_patches_left_out() {
    let events = (0..300).map(|it| format!("event A{it} event B{it} event C{it}\n"));
    let rules = (0..300)
        .map(|it| format!("R{it} when A{it} then B{it}\nS{it} when C{it} then not B{it}\n"));
    let (events, rules) = (String::from_iter(events), String::from_iter(rules));
    let folder =
        Folder::with_rules(&format!("def_start\n{events}def_end rule_start\n{rules}rule_end"));
    let page = folder.run("check --format html").stdout;
    assert_says(&page, &["S0 overrides R0", "is limited, and left out Findings", "to 300."]);
    assert!(
        !page.contains("S299 overrides") && page == folder.run("check --format html -j 3").stdout
    );
}

/// The words of the rule book's entry that has this name.
fn entry(page: &str, name: &str) -> String {
    let entries = page.split("class=\"entry\">").skip(1);
    let entries = entries.map(|it| {
        words(
            it.split("<h3>")
                .next()
                .unwrap()
                .split("</section>")
                .next()
                .unwrap()
                .split("<div id=")
                .next()
                .unwrap(),
        )
    });
    entries.into_iter().find(|it| it.starts_with(&format!("{name} line "))).unwrap()
}

#[test]
fn the_rule_book_gives_each_rule_its_owner_source_and_rank() {
    let page = Folder::with_rules(
        "def_start event A event B event C event D\n// wfcheck: owner Board
        state calm: from C, D until A initially true def_end
        rule_start
        // Help comes first.
        // wfcheck: owner Nurse
        // wfcheck: source Act s. 17
        R1 when A then B
        R2 never B when calm // wfcheck: source Act s. 9
        R3 when C then not B within 5 seconds
        R4 when D then B within 2 seconds
        group quiet: R2, R3
        R1 overrides quiet // wfcheck: source Act s. 17
        R3 overrides R4
        rule_end",
    )
    .run("check --format html")
    .stdout;
    for (name, said) in [
        ("R1", "When A happens, R1 requires B at once. Help comes first. Owner Nurse"),
        ("R1", "Source Act s. 17 Overrides group quiet (R2 and R3), R4"),
        ("R2", "Owner None is named Source Act s. 9 Overridden by R1 Uses calm"),
        ("R4", "Overridden by R1 , R3"),
        ("quiet", "A group of 2 rules: R2 , R3"),
        ("Priority", "R1 overrides each rule of the group quiet. Source Act s. 17"),
        ("calm", "true from C or D until A. It is true at the start."),
        ("calm", "Owner Board Used by R2"),
    ] {
        assert!(entry(&page, name).contains(said), "no `{said}` in: {}", entry(&page, name));
    }
    let sources = between(
        between(&page, "class=\"sources\"", "</section>")[0],
        "<th scope=\"row\">",
        "</th>",
    );
    assert_eq!(
        sources.into_iter().map(words).collect::<Vec<_>>(),
        ["Act s. 9", "Act s. 17", "No source is named"]
    );
    assert_says(&page, &["Act s. 17 R1 Other items: the priority", "No source is named R3 , R4"]);
    assert!(page.contains("R1 <span class=\"k\">overrides</span> quiet"));
    assert_links_hold(&page);
}

#[test]
fn the_rule_book_counts_a_large_group_and_shortens_no_rule() {
    let numbers = || 1..=12;
    let measures: String = numbers().map(|it| format!("measure m{it}: boolean ")).collect();
    let rules: String = numbers().map(|it| format!("L{it} when A and m{it} then B\n")).collect();
    let [members, all] = [("L", ", "), ("m", " and ")].map(|(name, joint)| {
        numbers().map(|it| format!("{name}{it}")).collect::<Vec<_>>().join(joint)
    });
    let text = format!(
        "def_start event A event B {measures} def_end rule_start\n{rules}count never B when {all}
        group low: {members}\ncount overrides low\nrule_end"
    );
    let page = Folder::with_rules(&text).run("redundancy --rule count --format html").stdout;
    let said = "m11 is true and m12 is true. Overrides group low (12 rules)";
    assert!(entry(&page, "count").contains(said), "{}", entry(&page, "count"));
    assert!(entry(&page, "low").contains("L11 , L12"));
    assert!(!page.contains("<span class=\"k\">count") && !page.contains("class=\"sources\""));
}

#[test]
fn a_source_leads_to_the_findings_of_its_rules_open_or_accepted() {
    let blocks = "// wfcheck: reading legos\nrule_start
        R1 when A then B // wfcheck: source One
        R2 when C then not B // wfcheck: source Two
        R3 when D then E // wfcheck: source Three
        // wfcheck: allow(redundancy) spelt out
        R4 when D then E within 1 hours // wfcheck: source Four
        R5 when F then not F within [1 seconds, 2 seconds] // wfcheck: source Five\nrule_end";
    let page = page_of(blocks);
    assert_says(
        &page,
        &[
            "One R1 Finding 1 R1 and R2 cannot always both be obeyed",
            "Two R2 Finding 1 R1 and R2",
            "Four R4 Accepted redundant rule: R4",
            "Five R5 No findings",
            "Source One See Finding 1 (situational conflict)",
        ],
    );
    assert!(!page.contains("No source is named"));
    assert_links_hold(&page);
    let partial = Folder::with_rules(&with_definitions(blocks)).run("redundancy --format html");
    assert_says(&partial.stdout, &["is not checked. The file was not fully checked for vacuous"]);
}

#[test]
fn the_rule_book_says_how_long_a_month_is() {
    let page = page_of("rule_start R1 when A then B within 2 months rule_end");
    assert!(entry(&page, "R1").contains("30 days"), "{}", entry(&page, "R1"));
}

#[test]
fn the_picture_shows_a_priority_and_a_condition_that_becomes_true() {
    let picture = |rules: &str| {
        let folder = Folder::with_rules(&with_definitions(&format!("rule_start {rules} rule_end")));
        between(&folder.run("conflicts --format html").stdout, "role=\"img\" aria-label=\"", "\"")
            .concat()
    };
    let ranked =
        picture("R1 when A then B R2 never B if overridden then C R3 never C R1 overrides R2");
    assert!(ranked.contains("R1 overrides R2. R1 requires B. R2 can forbid B."), "{ranked}");
    let rising = picture("R1 when p becomes true then B R2 never B when q");
    assert!(rising.contains("p is true triggers R1. R1 requires B."), "{rising}");
}
