//! `wfcheck comply`.

use std::path::{Path, PathBuf};

use crate::analysis::checks::Control;
use crate::base::budget::{Budget, Effort};
use crate::base::workers;
use crate::cli::checking::LimitArgs;
use crate::cli::output::{PlainOutputArgs, complain, fail, save};
use crate::cli::policies;
use crate::cli::status::Status;
use crate::mfotl::{Compliance, Question};
use crate::report::compliance;

/// Check that requirements with data, written in MFOTL, ensure a property
///
/// Exits 0 if it holds in every trace, 1 with a smallest counterexample, and 3 if there is none
/// within the bound.
#[derive(clap::Args)]
#[command(mut_arg("bound", |it| it.default_value("100").help("The most events in a counterexample")))]
pub(in crate::cli) struct Arguments {
    /// The predicates and the types of their arguments
    #[arg(long, value_name = "FILE")]
    sig: PathBuf,

    /// Files of one formula each, or folders of .mfotl files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    requirements: Vec<PathBuf>,

    /// The formula that should follow from them
    #[arg(long, value_name = "FILE")]
    property: PathBuf,

    /// Write the counterexample to this file as a MonPoly log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Write the proof into this folder, if the property holds
    #[arg(long, value_name = "DIR")]
    proofs: Option<PathBuf>,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if self.output.is_json() && self.log.as_ref().is_some_and(|it| it.as_os_str() == "-") {
            return fail(
                "the log and the JSON cannot share standard output; name a file for the log",
            );
        }
        workers::run_alone(|| {
            let question = match policies::read(&self.sig, &self.requirements, &self.property) {
                Ok(question) => question,
                Err(failures) => return self.output.emit_errors(&failures),
            };
            let effort = Effort::default();
            let answer = question.decide(&Budget::start(
                self.limits.settings().limits(),
                Control::default().cancelled,
                &effort,
            ));
            let printed = self.output.emit_either(
                || compliance::to_json(&question, &answer),
                |layout| compliance::text(&question, &answer, layout),
            );
            printed.max(match &answer {
                Compliance::Holds { proof, .. } => self
                    .proofs
                    .as_ref()
                    .map_or(Status::Clean, |it| write_proof(it, &question, proof.as_deref())),
                Compliance::Violated { run, .. } => {
                    let inputs = self
                        .requirements
                        .iter()
                        .chain([&self.sig, &self.property])
                        .map(PathBuf::as_path);
                    self.log
                        .as_ref()
                        .map_or(Status::Clean, |it| save(it, &compliance::log(run), inputs))
                        .max(Status::Issue)
                }
                Compliance::Unknown { .. } => Status::Unknown,
            })
        })
    }
}

fn write_proof(folder: &Path, question: &Question, proof: Option<&str>) -> Status {
    let Some(proof) = proof else {
        complain("warning: the proof was not finished; a longer --timeout may help\n", false);
        return Status::Clean;
    };
    match std::fs::create_dir_all(folder) {
        Ok(()) => {
            save(&folder.join(format!("{}.holds.proof", question.property.word())), proof, [])
        }
        Err(error) => {
            fail(&format!("cannot make the folder `{}` for the proof: {error}", folder.display()))
        }
    }
}
