//! `wfcheck comply`.

use std::path::{Path, PathBuf};

use crate::api::{Error, MfotlProblem, MfotlReading, Proof, Render};
use crate::cli::checking::LimitArgs;
use crate::cli::output::{PlainOutputArgs, complain, fail, save};
use crate::cli::{Status, inputs};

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

    #[command(flatten)]
    formulas: FormulaArgs,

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

/// How formulas in MFOTL are meant.
#[derive(clap::Args)]
pub(super) struct FormulaArgs {
    /// The property describes a violation, and not what has to hold
    #[arg(long, requires = "property")]
    negate: bool,

    /// Each requirement describes a violation
    #[arg(long, requires = "property")]
    negate_requirements: bool,

    /// Allow several time points with one time stamp, as MonPoly does
    #[arg(long, requires = "property")]
    same_second: bool,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if self.output.is_json() && self.log.as_ref().is_some_and(|it| it.as_os_str() == "-") {
            return fail(
                "the log and the JSON cannot share standard output; name a file for the log",
            );
        }
        self.output.run(|| {
            let problem = read(&self.sig, &self.requirements, &self.property, &self.formulas)?;
            let answer = problem.comply(&self.limits.options())?;
            let mut status = self.output.emit(&answer);
            if let Some(folder) = self.proofs.as_ref().filter(|_| answer.outcome() == Status::Clean)
            {
                status = status.max(write_proof(folder, answer.proof()));
            }
            if let (Some(path), Some(log)) = (&self.log, answer.log()) {
                let inputs = self.requirements.iter().chain([&self.sig, &self.property]);
                status = status.max(save(path, &log, inputs.map(PathBuf::as_path)));
            }
            Ok(status)
        })
    }
}

pub(super) fn read(
    signature: &Path,
    requirements: &[PathBuf],
    property: &Path,
    formulas: &FormulaArgs,
) -> Result<MfotlProblem, Error> {
    let (signature, formula) = (inputs::read(signature), inputs::read(property));
    let reading = MfotlReading::default().negate(formulas.negate).same_second(formulas.same_second);
    let reading = reading.negate_requirements(formulas.negate_requirements);
    MfotlProblem::read_as(
        &signature,
        &inputs::read_requirements(requirements, property),
        &formula,
        reading,
    )
}

fn write_proof(folder: &Path, proof: Option<Proof>) -> Status {
    let Some(proof) = proof else {
        complain("warning: the proof was not finished; a longer --timeout may help\n");
        return Status::Clean;
    };
    match std::fs::create_dir_all(folder) {
        Ok(()) => save(&folder.join(proof.name), &proof.text, []),
        Err(error) => {
            fail(&format!("cannot make the folder `{}` for the proof: {error}", folder.display()))
        }
    }
}
