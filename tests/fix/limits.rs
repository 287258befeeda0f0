//! The options by which people limit what `fix` may do.

use serde_json::{Value, json};

use crate::common::{Folder, each, with_definitions};
use crate::{new_lines_with, read};

const CLASH: &str =
    "rule_start\nR1 when A then B within 5 minutes\nR2 when C then not B within 1 hour\nrule_end";
const BAN: &str = "scenario The ban holds\n at 0: C\n must not B within 1 hour\n";

fn folder(scenarios: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("rules.sleec", &*with_definitions(CLASH))], scenarios].concat())
}

fn first_fix(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("fix --format json {options}")).json()["fixes"][0].take()
}

fn is_ban_kept(fix: &Value) -> bool {
    each(&fix["patches"], "summary").iter().all(|it| !it.starts_with("R2"))
}

#[test]
fn no_patch_breaks_a_scenario_that_passes() {
    let folder = folder(&[("ward.scenarios", BAN), ("failing.scenarios", "at 0: A\nmust not B")]);
    assert!(!is_ban_kept(&first_fix(&folder, "")));
    assert!(!is_ban_kept(&first_fix(&folder, "--keep failing.scenarios")));
    for options in ["--keep failing.scenarios ward.scenarios", "--keep ward.scenarios rules.sleec"]
    {
        let fix = first_fix(&folder, options);
        assert!(is_ban_kept(&fix), "{fix}");
        let why =
            "letting R2 give way would break the scenario \"The ban holds\" (ward.scenarios:1)";
        assert_eq!(fix["ruled_out"][0], why);
    }
}

#[test]
fn the_scenarios_beside_the_rules_are_kept_by_default() {
    let folder = folder(&[("rules.scenarios", BAN)]);
    assert!(folder.run("fix").stdout.starts_with("Keeping the 1 scenario in rules.scenarios."));
    assert_eq!(folder.run("fix --format json").json()["kept"][0]["passing"], 1);
    assert!(is_ban_kept(&first_fix(&folder, "")));
    assert!(!folder.run("check --format html").stdout.contains("R1 overrides R2"));

    let lifting = first_fix(&folder, "--no-keep")["patches"][1]["id"].take();
    let (apply, before) = (format!("fix --apply {}", lifting.as_str().unwrap()), read(&folder));
    let refused = folder.run(&apply);
    assert!(refused.status == 2 && refused.stderr.contains("The ban holds"), "{refused:?}");
    assert_eq!(read(&folder), before);
    assert_eq!(folder.run(&format!("{apply} --no-keep")).status, 0);
}

#[test]
fn errors_fail_only_scenarios_that_were_asked_for() {
    let faulty = format!("scenario Unknown\n at 0: Z\n must B\n{BAN}");
    let folder = folder(&[("rules.scenarios", &faulty)]);
    let run = folder.run("fix");
    assert!(run.status == 1 && run.stdout.contains("passed over, as on line 2"), "{run:?}");
    assert!(is_ban_kept(&first_fix(&folder, "")));
    for file in ["rules.scenarios", "absent.scenarios"] {
        let run = folder.run(&format!("fix --keep {file}"));
        assert!(run.status == 2 && format!("{run:?}").contains(file), "{run:?}");
    }
}

#[test]
fn a_protected_rule_is_not_edited_and_does_not_give_way() {
    let folder = folder(&[]);
    let fix = first_fix(&folder, "--protect R2");
    assert!(is_ban_kept(&fix) && fix["ruled_out"] == json!(["R2 is protected"]), "{fix}");
    let fix = first_fix(&folder, "--protect R1 --protect R2");
    assert_eq!((&fix["patches"], &fix["obstacles"][0]), (&json!([]), &json!("R1 is protected")));
    let run = folder.run("fix --protect R22");
    assert!(run.status == 2 && run.stderr.contains("did you mean `R2`"), "{run:?}");

    // R3 would give way to R2 through R1.
    let more = "R3 when D then B\ngroup g: R3\nR1 overrides g\nrule_end";
    let text = with_definitions(&CLASH.replace("rule_end", more));
    assert!(new_lines_with(&text, "--rule R1").contains(&"R2 overrides R1".to_owned()));
    assert!(
        !new_lines_with(&text, "--rule R1 --protect g").contains(&"R2 overrides R1".to_owned())
    );
}

#[test]
fn a_portable_patch_leaves_a_file_that_legos_can_read() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start\nR1 when A then B\nR2 when A and {p} and not {q} then not B\nrule_end",
    ));
    let fix = first_fix(&folder, "--portable");
    assert!(fix["patches"].as_array().unwrap().iter().all(|it| it["wfcheck_only"] == false));
    folder.run(&format!("fix --portable --apply {}", each(&fix["patches"], "id")[0]));
    assert!(String::from_utf8(read(&folder)).unwrap().contains("B unless ({p} and (not {q}))"));
    assert_eq!(folder.run("fmt --dialect legos").status, 0);
}

#[test]
fn names_narrow_the_run() {
    let rest = "R3 when D then E\nrule_end\nconcern_start R3 when D then F concern_end";
    let folder = Folder::with_rules(&with_definitions(&CLASH.replace("rule_end", rest)));
    for (options, status, checks) in [
        ("", 1, &["situational", "insufficiency"][..]),
        ("--rule R2", 1, &["situational"]),
        ("--concern R3", 1, &["insufficiency"]),
        ("--rule R3", 0, &[]),
    ] {
        let run = folder.run(&format!("fix --format json {options}"));
        assert_eq!((run.status, each(&run.json()["fixes"], "check")), (status, checks.to_vec()));
    }
    assert_eq!(folder.run("fix --concern R1").status, 2);
}

#[test]
fn the_library_takes_the_same_limits() {
    let keep = json!([{"name": "ward.scenarios", "text": BAN}]);
    let files = json!([{"name": "rules.sleec", "text": with_definitions(CLASH), "keep": keep}]);
    let options = json!({"protect": ["R1"], "portable": false});
    let request =
        json!({"version": 1, "job": "fix", "files": files, "names": ["R1"], "options": options});
    let response = wfcheck::call(&request.to_string(), &wfcheck::Options::default());
    let fix = serde_json::from_str::<Value>(&response).unwrap()["output"]["fixes"][0].take();
    assert_eq!(fix["patches"], json!([]));
    assert!(
        response.contains("R1 is protected") && response.contains("The ban holds"),
        "{response}"
    );
}
