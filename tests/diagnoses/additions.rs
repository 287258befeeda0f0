//! What findings say of priorities, the past and repetition.

use crate::common::{Folder, each};

fn folder(definitions: &str, blocks: &str) -> Folder {
    Folder::with_rules(&format!("def_start\n{definitions}\ndef_end\n{blocks}\n"))
}

const DOSES: &str = "event Due event Refuse event Retract event Give event Alert";
const REFUSED: &str = "rule_start
  R1 when Due then Give within 15 minutes if overridden then Alert within 1 minute
  R2 when Refuse then not Give until Retract
  R2 overrides R1
rule_end";
const MISSED: &str = "concern_start c1 when Due then not Give within 20 minutes concern_end";

#[test]
fn each_addition_has_its_snapshot() {
    let cases = [
        ("concern", DOSES, format!("{REFUSED}\n{MISSED}"), "insufficiency"),
        (
            "cap",
            "event Thirst event Remind",
            "rule_start
  R1 when Thirst then Remind within 5 minutes
  R2 at most 2 Remind within 1 hour
rule_end"
                .to_owned(),
            "check",
        ),
        (
            "rise",
            "event Stop event Restart event Move measure battery: numeric
state stopped: from Stop until Restart",
            "rule_start
  R1 when battery < 15 becomes true then Move
  R2 when Stop then not Move until Restart
  R3 never Restart when not stopped
rule_end"
                .to_owned(),
            "conflicts",
        ),
        (
            "state",
            "event Ask event Agree event Withdraw event Share
state consented: from Agree until Withdraw",
            "rule_start
  R1 when Ask then Share within 1 minute
  R2 never Share when not consented
rule_end"
                .to_owned(),
            "realizability",
        ),
        (
            "every",
            "event Start event Pause event Review",
            "rule_start
  R1 when Start then Review every 1 minute
  R2 when Pause then not Review within 10 seconds
rule_end
concern_start c1 when Start then not Review within 1 hour concern_end"
                .to_owned(),
            "check",
        ),
        (
            "overridden",
            "event Bedtime event Smoke event Quiet event Lock event Call",
            "rule_start
  R1 when Bedtime then Lock if overridden then Call within 5 seconds
  R2 when Smoke then not Lock within 1 minute
  R3 when Quiet then not Call within 1 minute
  R2 overrides R1
rule_end"
                .to_owned(),
            "realizability",
        ),
        (
            "purpose",
            "event Bedtime event Lock event Call",
            "rule_start
  R1 when Bedtime then Lock if overridden then Call
  R2 never Lock
  R2 overrides R1
rule_end
purpose_start p1 exists Bedtime while not Call purpose_end"
                .to_owned(),
            "check",
        ),
    ];
    for (name, definitions, blocks, command) in cases {
        let run = folder(definitions, &blocks).run(command);
        assert!(run.status < 2, "{run:?}");
        insta::assert_snapshot!(name, run.stdout);
    }
}

#[test]
fn a_rule_that_gives_way_is_the_nearest_miss() {
    let run = folder(DOSES, &format!("{REFUSED}\n{MISSED}")).run("insufficiency --format json");
    let misses = &run.files()[0]["results"][0]["near_misses"];
    assert_eq!(each(misses, "gap")[0], "priority");
    assert_eq!(each(misses, "message")[0], "R1 demands Give, but gives way to R2");
}

#[test]
fn a_rule_from_the_start_is_told_in_words() {
    let rules = "rule_start R1 when true becomes true then Give R2 never Give rule_end";
    let run = folder(DOSES, rules).run("realizability");
    let told = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(told.contains("When the run starts, R1 requires Give at once."), "{run:?}");
}
