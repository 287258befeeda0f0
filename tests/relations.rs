//! `wfcheck relations`: what the engine keeps and drops, and what is written.

mod common;
#[path = "common/server.rs"]
mod server;

use std::fs;

use common::{Folder, Run, each, shared, wfcheck};
use serde_json::json;
use server::{Server, completion};

const RULES: &str = "def_start
  event Smoke  event Cold  event Open  event Close  event Alarm
  measure hot: boolean  measure risk: scale(low, high)  measure pain: scale(mild, severe)
def_end
rule_start
  R1 when Smoke then Open
  R2 when Cold then Close
rule_end
relation_start witness Smoke Alarm relation_end";

const REPLY: &str = "Here you are:
```
1. happenBefore Open Close // it has to be open first
- `mutualExclusive Open Close` // one window \u{1b}[2J */
mutualExclusive Close Open // the same again
witness Smoke Alarm // known
witness Open Close // nonsense
witness Open Shut // no such event
includes Smoke {risk} // no condition
includes Smoke ({risk} = severe) // another scale
measure invariant {hot} // always
measure invariant (not {hot}) // never
equal Cold Alarm relation_end rule_start R9 when Cold then Open rule_end relation_start // two
equal Cold Alarm equal Cold Smoke // two
```";

fn suggest(folder: &Folder, options: &str, input: &str) -> Run {
    let server = Server::start(|_, _| completion(REPLY, "stop"));
    Run::with_input(
        server.serve(&mut folder.command(&format!("relations suggest rules.sleec {options}"))),
        input,
    )
}

fn read(folder: &Folder) -> String {
    fs::read_to_string(folder.path().join("rules.sleec")).unwrap()
}

#[test]
fn the_engine_filters_and_ranks() {
    let folder = Folder::with_rules(RULES);
    let review = suggest(&folder, "--format json", "").json();
    let kept = ["happenBefore Open Close", "mutualExclusive Open Close", "measure invariant {hot}"];
    let mut found = each(&review["kept"], "relation");
    assert_eq!(found.pop(), Some(kept[2]));
    found.sort_unstable();
    assert_eq!(found, kept[..2]);
    let exclusion = review["kept"].as_array().unwrap().iter().find(|it| it["relation"] == kept[1]);
    assert_eq!(
        exclusion.unwrap()["adds"],
        json!([{"check": "situational", "names": ["R1", "R2"]}])
    );
    let (follows, ill) = ("already-follows", "ill-typed");
    let objections = [follows, follows, "impossible-event", ill, ill, ill, "no-state", ill, ill];
    assert_eq!(each(&review["dropped"], "objection"), objections);
    insta::assert_snapshot!(suggest(&folder, "", "").stdout);
    assert_eq!(read(&folder), RULES);
}

#[test]
fn the_file_changes_only_on_request_and_only_at_its_end() {
    let crlf = RULES.replace('\n', "\r\n");
    for (option, input, added) in
        [("--apply", "", 3), ("-i", "y\nwhat\nyes\n", 2), ("-i", "n\nq\ny\n", 0), ("-i", "", 0)]
    {
        let folder = Folder::with_rules(&crlf);
        assert_eq!(suggest(&folder, option, input).status, 0);
        let rest = read(&folder).strip_prefix(&crlf).unwrap().to_owned();
        assert_eq!(rest.matches("// model-suggested: ").count(), added, "{rest}");
        assert!(!rest.contains('\x1b') && !rest.replace("\r\n", "").contains('\n'));
        assert_eq!(folder.run("lint").status, 0);
    }
}

#[test]
fn import_reads_irregular_entries_and_reports_the_rest() {
    let entries = json!({"relations": [
        {"Relationship": {"event1": "Op  en", "event2": "Close", "conflicts": "True", "justification": "one window"}},
        {"Relationship": {"measure1": "hot", "measure": "hot", "implies": true}},
        {"Relationship": {"event1": "Cold", "event2": "Close", "HB": false}},
        {"Relationship": {"measure1": "hot", "measure2": "risk", "ME": true}},
        {"Relationship": {"event1": "Cold", "witness": true}},
        7,
    ]});
    let folder = Folder::with(&[
        ("rules.sleec", RULES),
        ("r.json", &entries.to_string()),
        ("bad.json", "{"),
    ]);
    let review = folder.run("relations import rules.sleec r.json --format json").json();
    assert_eq!(each(&review["kept"], "relation"), ["mutualExclusive Open Close"]);
    assert_eq!(each(&review["dropped"], "objection")[..2], ["already-follows", "ill-typed"]);
    assert_eq!(each(&review["dropped"], "objection").len(), 5);
    assert_eq!(folder.run("relations import rules.sleec bad.json").status, 2);
}

#[test]
fn every_published_entry_is_kept_or_dropped_with_a_reason() {
    let Some(published) = shared("public/relations") else { return };
    for study in ["almi", "aspen", "autocar"] {
        let [spec, relations] =
            ["sleec", "relation.json"].map(|it| published.join(format!("{study}.{it}")));
        let entries = fs::read_to_string(&relations).unwrap().matches("\"Relationship\"").count();
        let run = Run::of(
            wfcheck().args(["relations", "import", "--format", "json"]).args([spec, relations]),
        );
        let [kept, dropped] =
            ["kept", "dropped"].map(|it| run.json()[it].as_array().unwrap().len());
        assert_eq!((run.status, kept + dropped), (0, entries), "{study}");
        assert!(
            !run.stdout.contains("no relation of this format")
                && !run.stdout.contains("\"unknown\"")
        );
    }
}

#[test]
fn relations_that_matter_only_together_are_told() {
    let reply = "witness Open Alarm // it rings\nmutualExclusive Alarm Close // never both";
    let server = Server::start(|_, _| completion(reply, "stop"));
    let folder = Folder::with_rules(&RULES.replace("witness Smoke Alarm", ""));
    let json =
        Run::of(server.serve(&mut folder.command("relations suggest rules.sleec --format json")))
            .json();
    assert_eq!([&json["kept"][0]["adds"], &json["kept"][1]["adds"]], [&json!([]); 2]);
    assert_eq!(json["together"]["adds"], json!([{"check": "situational", "names": ["R1", "R2"]}]));
}

#[test]
fn a_model_is_told_that_a_state_is_no_measure() {
    let with_state = RULES.replace("def_end", "state aired: from Open until Close def_end");
    for (rules, is_told) in [(RULES, false), (&with_state, true)] {
        let run = Folder::with_rules(rules).run("relations suggest rules.sleec --dry-run");
        assert_eq!(run.status, 0, "{run:?}");
        assert_eq!(run.stdout.contains("is not a measure"), is_told);
    }
}
