//! `wfcheck fix`.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use crate::analysis::checks::{Check, Control};
use crate::analysis::repair::{self, Fix, Patch, Problem};
use crate::base::escape::visible;
use crate::base::workers;
use crate::cli::atomic;
use crate::cli::checking::{SearchArgs, check_files, find_fixes};
use crate::cli::inputs::{self, InputArgs};
use crate::cli::output::{PlainOutputArgs, complain, fail, print};
use crate::cli::selection::Selection;
use crate::cli::status::Status;
use crate::report::{FileReport, STANDARD_INPUT, Tally, fixes};

/// Offer verified patches for each finding
///
/// A patch is shown only if the patched file reads cleanly, the finding is gone, and there is no new
/// conflict, raised concern, blocked purpose or unknown verdict. Nothing is written unless asked.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,

    /// Write the patch with this id to its file
    #[arg(long, value_name = "ID")]
    apply: Option<String>,

    /// Go through the findings, and ask which patch to write
    #[arg(long, short, conflicts_with_all = ["apply", "format"])]
    interactive: bool,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        workers::run(self.search.jobs, || {
            let (mut files, settings) = (self.inputs.load(), self.search.settings());
            let writes = self.interactive || self.apply.is_some();
            if writes && files.iter().any(|file| file.path == STANDARD_INPUT) {
                return fail("standard input cannot be patched; name a file");
            } else if writes && files.iter().any(|file| file.spec().is_none()) {
                return self.output.emit_errors(&files);
            }
            check_files(&mut files, &Selection::all(Check::ALL), &settings);
            if self.interactive {
                return files
                    .into_iter()
                    .map(|file| self.ask_about(file))
                    .fold(Status::Clean, Status::max);
            }
            find_fixes(&mut files, &settings, |_| usize::MAX);
            match &self.apply {
                Some(id) => self.apply(&files, id),
                None => self.list(&files).max(Status::from(&Tally::of(&files))),
            }
        })
    }

    fn list(&self, files: &[FileReport]) -> Status {
        self.output.emit_either(
            || fixes::to_json(files),
            |layout| {
                let of_file = |file: &FileReport| -> String {
                    let Some(spec) = file.spec() else {
                        let origin =
                            file.loaded.as_ref().map(|it| (file.path.as_str(), &it.source));
                        let errors = file.all_told(Default::default());
                        return errors.iter().map(|it| layout.diagnosis(it, origin)).collect();
                    };
                    file.fixes
                        .iter()
                        .map(|fix| fixes::text(&file.path, spec, fix, layout))
                        .collect()
                };
                let summary =
                    fixes::summary(files.iter().flat_map(|file| &file.fixes), &Tally::of(files));
                files.iter().map(of_file).collect::<String>() + &layout.closing_line(&summary)
            },
        )
    }

    fn apply(&self, files: &[FileReport], id: &str) -> Status {
        let mut matching = files.iter().filter_map(|file| {
            Some((
                file,
                file.fixes.iter().flat_map(|fix| &fix.patches).find(|patch| patch.id == id)?,
            ))
        });
        match (matching.next(), matching.next()) {
            (Some((file, patch)), None) => write(file, patch).map_or_else(
                |status| status,
                |said| {
                    let applied =
                        serde_json::json!({"version": 1, "applied": {"path": file.path, "id": id}});
                    self.output.emit_either(|| crate::report::json::to_string(&applied), |_| said)
                },
            ),
            (Some(_), Some(_)) => {
                fail(&format!("several files have a patch `{id}`; name one of them"))
            }
            (None, _) => fail(&format!(
                "there is no patch `{id}`. If the file has changed since it was listed, run `wfcheck fix` again"
            )),
        }
    }

    /// Checks the file again after each patch, since one patch may mend or change other findings.
    fn ask_about(&self, mut file: FileReport) -> Status {
        // Lines move and names repeat, so this counts the skipped findings of each check and names.
        let (settings, mut skipped) = (self.search.settings(), HashMap::<_, usize>::new());
        loop {
            let Some(spec) = file.spec() else { return self.output.emit_errors(&[file]) };
            let key = |it: &Problem| {
                (it.check(), Vec::from_iter(it.items(spec).iter().map(|it| it.name.clone())))
            };
            let mut to_pass = skipped.clone();
            let is_new = |it: &Problem| {
                let left = to_pass.get_mut(&key(it)).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            };
            let Some(problem) = Problem::all(&file.findings).into_iter().find(is_new) else {
                return Status::from(&Tally::of(std::slice::from_ref(&file)));
            };
            let fix =
                repair::fixes(spec, &file.findings, vec![problem], &settings, Control::default())
                    .remove(0);
            self.output
                .emit_either(String::new, |layout| fixes::text(&file.path, spec, &fix, layout));
            match choose(&fix) {
                Choice::Quit => return Status::Issue,
                Choice::Skip => *skipped.entry(key(&fix.problem)).or_default() += 1,
                Choice::Patch(patch) => {
                    match write(&file, patch) {
                        Ok(said) => print(&said, false),
                        Err(status) => return status,
                    };
                    file = inputs::load_file(Path::new(&file.path));
                    check_files(
                        std::slice::from_mut(&mut file),
                        &Selection::all(Check::ALL),
                        &settings,
                    );
                }
            }
        }
    }
}

enum Choice<'f> {
    Patch(&'f Patch),
    Skip,
    Quit,
}

fn choose(fix: &Fix) -> Choice<'_> {
    while !fix.patches.is_empty() {
        complain("Write which patch? Its number, s to skip, or q to quit: ", false);
        let mut line = String::new();
        if io::stdin().read_line(&mut line).unwrap_or(0) == 0 {
            return Choice::Quit;
        }
        let chosen =
            line.trim().parse::<usize>().ok().and_then(|it| fix.patches.get(it.checked_sub(1)?));
        match (chosen, line.trim().to_lowercase().as_str()) {
            (Some(patch), _) => return Choice::Patch(patch),
            (_, "s" | "skip") => break,
            (_, "q" | "quit") => return Choice::Quit,
            _ => {}
        }
    }
    Choice::Skip
}

/// Gives what to tell the user.
fn write(file: &FileReport, patch: &Patch) -> Result<String, Status> {
    let loaded = file.loaded.as_ref().ok_or(Status::BadInput)?;
    let text = loaded.source.text();
    let written = match [text, &patch.applied_to(text)].map(|it| loaded.encoding.encode(it)) {
        [Some(before), Some(after)] => atomic::replace(Path::new(&file.path), &before, &after),
        _ => Err(io::Error::other("the patch does not fit its encoding")),
    };
    written.map_err(|error| fail(&format!("cannot write `{}`: {error}", file.path)))?;
    Ok(visible(&format!("{}: {}", file.path, patch.summary)) + "\n")
}
