//! Finds specifications, and runs the real binary in a folder of its own.

// Each test crate uses a different part.
#![allow(dead_code)]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The binary, with nothing from the environment that would change its output.
pub fn wfcheck() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wfcheck"));
    for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS"] {
        command.env_remove(variable);
    }
    command
}

/// A temporary folder, removed when it is dropped.
pub struct Folder(TempDir);

impl Folder {
    /// Each file is a relative path and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder(TempDir::new().unwrap());
        for (path, text) in files {
            folder.write(path, text);
        }
        folder
    }

    /// One file, `rules.sleec`, which a command finds by itself.
    pub fn with_rules(text: &str) -> Self {
        Folder::with(&[("rules.sleec", text)])
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The binary in this folder, with the words of `arguments`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = wfcheck();
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// A finished process.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Run::with_input(command, "")
    }

    pub fn with_input(command: &mut Command, input: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        Run {
            status: output.status.code().expect("ended by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The `files` of the JSON.
    pub fn files(&self) -> Vec<Value> {
        self.json()["files"].as_array().unwrap().clone()
    }
}

/// These blocks from line 3 on, after definitions of those that they use of the events A to F, the
/// Boolean measures p and q, and the scale `risk`.
pub fn with_definitions(blocks: &str) -> String {
    let definitions = [
        ("A", "event A"),
        ("B", "event B"),
        ("C", "event C"),
        ("D", "event D"),
        ("E", "event E"),
        ("F", "event F"),
        ("p", "measure p: boolean"),
        ("q", "measure q: boolean"),
        ("risk", "measure risk: scale(low, high)"),
    ];
    let words: Vec<_> = blocks.split(|c: char| !c.is_alphanumeric()).collect();
    let used = definitions.iter().filter(|(name, _)| words.contains(name));
    let used: Vec<_> = used.map(|&(_, definition)| definition).collect();
    format!("def_start {} def_end\n\n{blocks}\n", used.join(" "))
}

/// One text field of each object in a list.
pub fn each<'v>(list: &'v Value, field: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder of other people's files, which cannot be kept in the project. They are looked for in
/// the folder that `WFCHECK_SHARED` names, by default `../shared`. Says so if it is absent.
pub fn shared(name: &str) -> Option<PathBuf> {
    let all = std::env::var_os("WFCHECK_SHARED").map_or(project().join("../shared"), PathBuf::from);
    let folder = all.join(name);
    if !folder.is_dir() {
        not_checked(&format!("{} is absent (see WFCHECK_SHARED)", folder.display()));
    }
    folder.canonicalize().ok()
}

/// Says that a test lacks a tool, and fails it if `CI` is `true`.
pub fn cannot_run(why: &str) {
    assert!(!std::env::var("CI").is_ok_and(|it| it == "true"), "{why}");
    not_checked(why);
}

fn not_checked(why: &str) {
    // The test runner would hide what `eprintln!` says in a test that passes.
    std::io::stderr().write_all(format!("not checked: {why}\n").as_bytes()).unwrap();
}

/// The `.sleec` files under a folder, sorted.
pub fn sleec_files(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = walk.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "sleec")).collect()
}

/// A number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| {
        value.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not `{value}`"))
    })
}
