//! Both commands against a real server. `docs/models.md` says how to run it.

mod common;

use common::{Folder, Run, each, project};

const RULES: &str = "def_start
  event Smoke
  event Cold
  event OpenWindow
  event CloseWindow
  measure windowIsOpen: boolean
def_end
rule_start
  R1 when Smoke then OpenWindow
  R2 when Cold and {windowIsOpen} then CloseWindow
rule_end
";

const DESIGN: &str = "The app shows what it will use the location for, and asks. The user may say no \
    and go on, and can take consent back with one tap in the settings.";

/// Runs a command on the server, and then offline from its transcript, which must give the same.
fn live_and_offline(folder: &Folder, command: &str) -> Run {
    let endpoint = std::env::var("WFCHECK_TEST_ENDPOINT").expect("set WFCHECK_TEST_ENDPOINT");
    let model = std::env::var("WFCHECK_TEST_MODEL").unwrap_or("SmolLM2-135M-Instruct".into());
    let command =
        format!("{command} --format json --transcript t.jsonl --temperature 0 --concurrency 1");
    let live = folder.run(&format!("{command} --endpoint {endpoint} --model {model}"));
    println!("{}{}", live.stdout, live.stderr);
    assert_eq!(folder.run(&command), live);
    live
}

#[test]
#[ignore = "needs a chat server"]
fn nonsense_from_a_small_model_does_no_harm() {
    let folder = Folder::with(&[("rules.sleec", RULES), ("design.md", DESIGN)]);
    let run = live_and_offline(&folder, "relations suggest rules.sleec --max-tokens 300");
    assert!(run.status == 0 || run.stderr.contains("the reply for part"), "{run:?}");
    let kept = each(&run.json()["kept"], "relation").join("\n");
    folder.write("rules.sleec", format!("{RULES}relation_start\n{kept}\nrelation_end"));
    let checked = folder.run("check --format json");
    let codes = each(&checked.files()[0]["diagnostics"], "code").join(" ");
    assert!(checked.status < 2 && !codes.contains("impossible"), "{checked:?}");

    folder.write("gdpr.toml", std::fs::read(project().join("examples/gdpr-consent.toml")).unwrap());
    let run = live_and_offline(&folder, "argue design.md --requirements gdpr.toml --max-tokens 24");
    assert_ne!(run.status, 2, "{run:?}");
    assert_eq!(each(&run.json()["requirements"], "verdict").len(), 8);
    let transcript = std::fs::read_to_string(folder.path().join("t.jsonl")).unwrap();
    assert_eq!(transcript.lines().count(), 1 + 1 + 2 * 8);
}
