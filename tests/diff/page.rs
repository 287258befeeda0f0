//! `--format html`. The tests in `tests/browser` look at its layout.

use crate::common::Folder;
use crate::{file, rules, run};

fn page(old: &str, new: &str) -> String {
    run(old, new, "--format html").stdout
}

fn titles(page: &str) -> Vec<&str> {
    page.split("<h3>").skip(1).map(|it| it.split_once("</h3>").unwrap().0).collect()
}

#[test]
fn each_rule_is_told_by_what_became_of_it() {
    let definitions = "event A event B event C event D event E event F event G event H";
    let old = "Tight when A then B within 9 seconds Loose when C then B within 5 seconds
        Both when D then B Same when E then B within 1 minutes Words when F then B Old never G";
    let new = "Tight when A then B within 5 seconds Loose when C then B within 9 seconds
        Both when D then C Moved when E then B within 60 seconds Words when F and true then B
        Fresh never H";
    let page = page(&file(definitions, old, ""), &file(definitions, new, ""));
    let expected = [
        "Tight is stricter",
        "Loose is laxer",
        "Both is stricter in one way and laxer in another",
        "Fresh is new",
        "Old is gone",
        "Words has changed, to no effect",
    ];
    assert_eq!(titles(&page), expected);
    assert!(page.contains("<del>9 </del>") && page.contains("Called Moved."));
    assert_eq!(page.matches("<figure class=\"example\">").count(), 6);
}

#[test]
fn a_change_that_allows_the_same_behaviour_is_still_listed() {
    let old = rules("R when A then B") + "concern_start c when A then not C concern_end";
    let new = rules("\n// wfcheck: owner <b>Nurse</b>\nR when A then B");
    let page = page(&old, &new);
    for part in [
        "The same behaviour is allowed",
        "Owner: &#60;b&#62;Nurse",
        "Concerns and purposes (1)",
        "Findings that are gone (1)",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<b>Nurse") && !page.contains("purpose has changed"));
}

#[test]
fn a_search_cut_short_is_not_shown_as_no_effect() {
    let run =
        run(&rules("R when A then B"), &rules("R when A then C"), "--timeout 0 --format html");
    assert_eq!(run.status, 3);
    assert_eq!(titles(&run.stdout), ["R has changed, to an effect that is not fully known"]);
}

#[test]
fn a_page_is_never_written_over_rules_or_after_an_error() {
    let text = rules("R when A then B");
    let folder = Folder::with(&[("old.txt", &text), ("new.txt", &text), ("bad.txt", "nonsense")]);
    assert_eq!(folder.run("diff old.txt new.txt --format html -o new.txt").status, 2);
    assert_eq!(std::fs::read_to_string(folder.path().join("new.txt")).unwrap(), text);
    let run = folder.run("diff old.txt bad.txt --format html -o page.html");
    assert!(run.status == 2 && run.stderr.contains("bad.txt:1"), "{run:?}");
    assert!(!folder.path().join("page.html").exists());
}
