//! Very long and very deep items through the whole of `wfcheck check`, and runs that cannot end.

mod common;

use common::Folder;
use itertools::Itertools;

const LINKS: usize = 2_000;
const LEVELS: usize = 198;

/// R does as it is told on A, and S forbids B on C.
fn file(measures: &str, rule: &str) -> Folder {
    Folder::with_rules(&format!(
        "def_start event A event B event C {measures} def_end
         rule_start
           R when A {rule}
           S when C then not B within 1 hour
         rule_end"
    ))
}

fn measures(kind: &str) -> String {
    (0..LINKS).map(|i| format!("measure x{i}: {kind}")).join(" ")
}

fn chain(link: &str) -> String {
    (0..LINKS).map(|i| format!("x{i}")).join(link)
}

fn nest(open: &str, core: &str, close: &str) -> String {
    format!("{}{core}{}", open.repeat(LEVELS), close.repeat(LEVELS))
}

/// The one issue is that R and S clash: in JSON, in text with few clauses marked, and in a proof.
#[track_caller]
fn assert_clash(folder: Folder) {
    let run = folder.run("check --format json --timeout 600 --proofs proofs");
    assert_eq!(run.status, 1, "{:.2000}{}", run.stdout, run.stderr);
    for result in run.files()[0]["results"].as_array().unwrap() {
        let expected = if result["check"] == "situational" { "issue" } else { "ok" };
        assert_eq!(result["verdict"], expected, "{result}");
    }
    let verified = folder.run("verify rules.sleec proofs");
    assert_eq!(verified.status, 0, "{verified:?}");
    let text = folder.run("check --timeout 600").stdout;
    assert!(text.contains("R and S cannot always both be obeyed"), "{text:.2000}");
    assert!(text.lines().all(|line| line.len() < 2_000), "{text:.30000}");
}

#[test]
fn a_chain_of_ands() {
    assert_clash(file(&measures("boolean"), &format!("and {} then B", chain(" and "))));
}

#[test]
fn a_chain_of_ors() {
    assert_clash(file(&measures("boolean"), &format!("and {} then B", chain(" or "))));
}

#[test]
fn a_long_sum() {
    // Z3 takes more than quadratic time in the number of different measures.
    let sum = (0..LINKS).map(|i| format!("x{}", i % 20)).join(" + ");
    assert_clash(file(&measures("numeric"), &format!("and {sum} > 0 then B")));
}

#[test]
fn a_chain_of_defeaters() {
    assert_clash(file(&measures("boolean"), &format!("then B unless {}", chain(" unless "))));
}

#[test]
fn conditions_nested_almost_to_the_limit() {
    for condition in [
        nest("(p and ", "n > 0", ")"),
        nest("not ", "p and n > 0", ""),
        nest("1 + 1 * (", "n", ")") + " > 500 and p",
        "p".to_owned() + &" and n > 0 or p".repeat(LEVELS / 2),
    ] {
        assert_clash(file(
            "measure p: boolean measure n: numeric",
            &format!("and {condition} then B"),
        ));
    }
}

#[test]
fn responses_nested_almost_to_the_limit() {
    for response in [
        nest("{", "B", " unless p}"),
        nest("B unless p then {", "B", "}"),
        nest("B else ", "B unless p", ""),
    ] {
        assert_clash(file("measure p: boolean", &format!("then {response}")));
    }
}

/// The least known solution has 16 digits.
fn three_cubes() -> Folder {
    let measures = "measure x: numeric measure y: numeric measure z: numeric";
    file(measures, "and x*x*x + y*y*y + z*z*z = 33 then B")
}

#[test]
fn hard_nonlinear_arithmetic_ends_in_unknown() {
    assert_eq!(three_cubes().run("check --timeout 0.2").status, 3);
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_a_run_inside_z3() {
    use std::os::unix::process::ExitStatusExt;

    let folder = three_cubes();
    let mut child = folder.command("check --no-shortcuts --timeout 10").spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    let kill = std::process::Command::new("sh")
        .arg("-c")
        .arg(format!("kill -INT {}", child.id()))
        .status();
    assert!(kill.unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}
