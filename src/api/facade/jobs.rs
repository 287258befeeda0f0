//! The jobs that a request can name, with the fields of each.

use serde::Deserialize;
use serde_json::json;

use super::editor::Query;
use super::request::{File, Files};
use super::{Reply, View};
use crate::api::monitor::{Session, refused_state};
use crate::api::{
    self, Dialect, Error, Format, MfotlProblem, MfotlReading, Options, Outcome, Specification,
};
use crate::report::json::to_string;

#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Job {
    Check {
        files: Files,
        #[serde(default)]
        names: Vec<String>,
        #[serde(default)]
        proofs: bool,
    },
    Realizability {
        files: Files,
    },
    Lint {
        files: Files,
    },
    Format {
        file: File,
        dialect: Option<Dialect>,
    },
    Fix {
        files: Files,
        #[serde(default)]
        names: Vec<String>,
    },
    Apply {
        files: Files,
        id: String,
    },
    Diff {
        old: File,
        new: File,
    },
    Ask {
        rules: File,
        scenarios: Files,
    },
    Test {
        rules: File,
        scenarios: Files,
    },
    Replay {
        rules: File,
        log: File,
    },
    Monitor {
        rules: File,
        lines: Vec<String>,
        state: Option<String>,
    },
    Cover {
        rules: File,
    },
    Verify {
        rules: File,
        proofs: Files,
    },
    Comply {
        signature: File,
        requirements: Vec<File>,
        property: File,
        #[serde(default)]
        reading: MfotlReading,
    },
    VerifyCompliance {
        signature: File,
        requirements: Vec<File>,
        property: File,
        #[serde(default)]
        reading: MfotlReading,
        proofs: Files,
    },
    Translate {
        rules: File,
    },
    Solve {
        file: File,
        #[serde(default)]
        goals: Vec<String>,
    },
    Explain {
        code: Option<String>,
    },
    Editor {
        text: String,
        query: Query,
    },
    #[cfg(feature = "workbench")]
    Workbench {
        text: String,
        query: api::workbench::Query,
    },
}

impl Job {
    pub fn run(self, options: &Options, view: &View) -> Result<Reply, Error> {
        let read = |rules: File| Specification::read(&rules.0);
        match self {
            Job::Check { files, names, proofs } => {
                options.in_pool(|| check(&files, &names, proofs, options, view))
            }
            Job::Realizability { files } => view.show(&api::realizability(&files.0, options)),
            Job::Lint { files } => view.show(&api::lint(&files.0, options)?),
            Job::Format { file, dialect } => view.show(&api::format(&file.0, dialect, options)?),
            Job::Fix { files, names } => view.show(&api::fix_named(&files.0, &names, options)?),
            Job::Apply { files, id } => view.show(&api::apply(&files.0, &id, options)?),
            Job::Diff { .. } if matches!(view.format, Format::Sarif | Format::Github) => {
                Err(Error::request("this job has only the formats `text`, `html` and `json`"))
            }
            Job::Diff { old, new } => view.show(&api::diff(&old.0, &new.0, options)?),
            Job::Ask { rules, scenarios } => view.show(&read(rules)?.ask(&scenarios.0, options)?),
            Job::Test { rules, scenarios } => view.show(&read(rules)?.test(&scenarios.0, options)?),
            Job::Replay { rules, log: File(log) } => {
                let bytes = log.bytes.as_deref().unwrap_or_default();
                view.show(&read(rules)?.replay_log(&log.name, bytes, options)?)
            }
            Job::Monitor { .. } if view.format != Format::Json => {
                Err(Error::request("this job has only the format `json`"))
            }
            Job::Monitor { rules, lines, state } => {
                let output =
                    read(rules)?.with_monitor(options, |it| monitor(it, &lines, state))??;
                view.reply(Outcome::Clean, Some(output))
            }
            Job::Cover { rules } => {
                let suite = read(rules)?.cover(options)?;
                Ok(view.show(&suite)?.with("files", suite.files()))
            }
            Job::Verify { rules, proofs } => view.show(&read(rules)?.verify(&proofs.0, options)?),
            Job::Comply { signature, requirements, property, reading } => {
                let problem = read_mfotl(signature, requirements, property, reading)?;
                let answer = problem.comply(options)?;
                let proofs = Vec::from_iter(answer.proof());
                Ok(view.show(&answer)?.with("log", answer.log()).with("proofs", proofs))
            }
            Job::VerifyCompliance { signature, requirements, property, reading, proofs } => {
                let problem = read_mfotl(signature, requirements, property, reading)?;
                view.show(&problem.verify(&proofs.0, options)?)
            }
            Job::Translate { rules } => view.show_text(read(rules)?.to_fol()),
            Job::Solve { file, goals } => view.show(&api::solve(&file.0, &goals, options)?),
            Job::Editor { text, query } => query.run(&text, options, view),
            #[cfg(feature = "workbench")]
            Job::Workbench { text, query } => {
                let result = options.in_pool(|| query.answer(&text, options))?;
                view.reply(Outcome::Clean, Some(json!({"result": result}).to_string()))
            }
            Job::Explain { code } => view.show_text(api::explain(code.as_deref())?),
        }
    }
}

fn check(
    files: &Files,
    names: &[String],
    wants_proofs: bool,
    options: &Options,
    view: &View,
) -> Result<Reply, Error> {
    let mut findings = api::check_named(&files.0, names, options);
    if view.format == Format::Html {
        findings.find_patches(options);
    }
    let reply = view.show(&findings)?;
    if !wants_proofs {
        return Ok(reply);
    }
    let unfinished = findings.unfinished_proofs().map(|it| json!({"path": it.0, "count": it.1}));
    let unfinished = Vec::from_iter(unfinished);
    Ok(reply.with("proofs", findings.proofs(options)?).with("unfinished_proofs", unfinished))
}

fn monitor(
    session: &mut Session,
    lines: &[String],
    state: Option<String>,
) -> Result<String, Error> {
    state.iter().try_for_each(|it| session.restore(it.as_bytes())).map_err(refused_state)?;
    let replies = Vec::from_iter(lines.iter().map(|it| session.answer(it.as_bytes())));
    Ok(to_string(&json!({"version": 1, "replies": replies, "state": session.save()})))
}

fn read_mfotl(
    signature: File,
    requirements: Vec<File>,
    property: File,
    reading: MfotlReading,
) -> Result<MfotlProblem, Error> {
    let requirements = Vec::from_iter(requirements.into_iter().map(|file| file.0));
    MfotlProblem::read_as(&signature.0, &requirements, &property.0, reading)
}
