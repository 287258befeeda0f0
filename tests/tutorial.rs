//! Follows the tutorial for the terminal, and compares each answer with the one that it prints.

mod common;

use common::{Folder, project};

/// A block of a whole file replaces it. Any other has lines to change or add: a rule replaces the
/// one of its name, and an event follows `event CallHelp`.
fn edit(file: &str, block: &str) -> String {
    if block.starts_with("def_start") {
        return block.to_owned();
    }
    block.lines().fold(file.to_owned(), |file, line| {
        let first = line.split_whitespace().next().unwrap();
        if first == "event" {
            return file.replace("event CallHelp\n", &format!("event CallHelp\n{line}\n"));
        }
        let old = file.lines().find(|old| old.trim_start().starts_with(first)).unwrap();
        file.replace(old, line)
    })
}

#[test]
fn the_commands_give_the_answers_that_it_shows() {
    let page = std::fs::read_to_string(project().join("docs/terminal-tutorial.md")).unwrap();
    let (folder, mut file, mut statuses) = (Folder::with(&[]), String::new(), Vec::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sleec", lines) => {
                file = edit(&file, lines);
                folder.write("rules.sleec", &file);
            }
            (_, session) => {
                let (command, answer) = session.split_once('\n').unwrap();
                let run = folder.run(command.strip_prefix("$ wfcheck ").unwrap());
                assert_eq!(run.stdout, answer, "{command}");
                statuses.push(run.status);
            }
        }
    }
    assert_eq!(statuses, [0, 2, 1, 0]);
}
