//! Random specifications give proofs that verify, and no damaged or misplaced proof does.

use std::fs;

use itertools::Itertools;

use crate::common::Folder;
use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::{Condition, Spec};
use crate::oracle::enumerate;
use crate::oracle::eval::Goal;
use crate::oracle::print::{self, Style};

/// A folder with `rules.sleec` and, in `proofs`, the proofs that are given back with their names.
fn prove(spec: &Spec, style: Style) -> Result<(Folder, Vec<(String, String)>), Fault> {
    let folder = Folder::with_rules(&print::spec(spec, style).text);
    let run = folder.run("check --bound 60 --timeout 30 --jobs 1 --proofs proofs");
    ensure!(run.status != 2 && run.stderr.is_empty(), "{}{}", run.stdout, run.stderr);
    let entries = fs::read_dir(folder.path().join("proofs")).unwrap().map(Result::unwrap);
    let proofs = entries.map(|entry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    });
    Ok((folder, proofs.sorted().collect()))
}

#[test]
fn proofs_verify_and_damaged_ones_do_not() {
    for_random_specs(120, verify_and_damage).assert_seen("proofs");
}

#[test]
fn proofs_with_additions_verify_and_damaged_ones_do_not() {
    for_specs_with_additions(40, verify_and_damage).assert_seen("proofs");
}

fn verify_and_damage(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let (folder, proofs) = prove(spec, style)?;
    if proofs.is_empty() {
        return Ok(());
    }
    let run = folder.run("verify rules.sleec proofs");
    ensure!(run.status == 0, "{}", run.stdout);
    let mut random = fastrand::Rng::with_seed(proofs[0].1.len() as u64);
    let damaged =
        proofs.iter().flat_map(|(_, proof)| damage(proof, &mut random, tally)).collect_vec();
    for (number, proof) in damaged.iter().enumerate() {
        folder.write(&format!("damaged/{number}.proof"), proof);
    }
    let run = folder.run("verify rules.sleec damaged");
    let all_invalid = format!("\n0 valid, {} invalid, 0 unreadable\n", damaged.len());
    ensure!(run.status == 1 && run.stdout.ends_with(&all_invalid), "{}", run.stdout);
    Ok(())
}

/// The proof with one step dropped, and with that step's fact falsified.
fn damage(proof: &str, random: &mut fastrand::Rng, tally: &mut Tally) -> [String; 2] {
    tally.count("proofs");
    let lines = proof.lines().collect_vec();
    let steps = lines.iter().positions(|line| line.contains(" : ")).collect_vec();
    // The last step needs all the others, but the one before it may be a contradiction already.
    let place = steps[random.usize(..steps.len() - 1)];
    let (head, fact) = lines[place].split_once(" : ").unwrap();
    let with = |step: &[&str]| [&lines[..place], step, &lines[place + 1..]].concat().join("\n");
    [with(&[]), with(&[&format!("{head} : not {fact} | ?0")])]
}

#[test]
fn no_proof_verifies_where_its_claim_is_false() {
    for_random_specs(120, verify_elsewhere).assert_seen("false claims");
}

#[test]
fn no_proof_with_additions_verifies_where_its_claim_is_false() {
    for_specs_with_additions(30, verify_elsewhere).assert_seen("false claims");
}

fn verify_elsewhere(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let style = Style { repeat_names: false, ..style };
    let (folder, proofs) = prove(spec, style)?;
    // With no relations, and rules that never fire, brute force often shows a concern or purpose.
    let concerns = (0..spec.concerns.len()).map(|index| (Goal::Concern(index), "prevented"));
    let goals = concerns
        .chain((0..spec.purposes.len()).map(|index| (Goal::Purpose(index), "blocked")))
        .collect_vec();

    let mut weakened = spec.clone();
    weakened.relations.clear();
    weakened
        .rules
        .iter_mut()
        .for_each(|rule| rule.trigger.condition = Some(Condition::Truth(false)));
    folder.write("weakened.sleec", print::spec(&weakened, style).text);
    for (kind, group) in goals.iter().into_group_map_by(|(_, kind)| *kind) {
        if !group.iter().all(|(goal, _)| enumerate::reach(&weakened, *goal).is_some()) {
            continue;
        }
        for (name, _) in
            proofs.iter().filter(|(name, _)| name.starts_with(&format!("rules.{kind}-")))
        {
            let run = folder.run(&format!("verify weakened.sleec proofs/{name}"));
            ensure!(run.status == 1, "{}", run.stdout);
            tally.count("false claims");
        }
    }
    Ok(())
}
