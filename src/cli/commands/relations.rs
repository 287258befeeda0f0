//! `wfcheck relations`.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::analysis::assist::relations::{self, Candidate, Kept};
use crate::analysis::checks::Control;
use crate::base::wording::count;
use crate::base::workers;
use crate::cli::chat::ChatArgs;
use crate::cli::checking::SearchArgs;
use crate::cli::output::{PlainOutputArgs, complain, fail};
use crate::cli::status::Status;
use crate::cli::{atomic, inputs, policies};
use crate::report;
use crate::sleec::spec::Loaded;

/// Propose relations that the rules take for granted, filtered by the engine
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(subcommand)]
    source: Source,
}

#[derive(clap::Subcommand)]
enum Source {
    /// Ask a language model, which is sent the text of the file
    Suggest {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        chat: ChatArgs,
    },
    /// Take them from a relation.json of arXiv 2404.12335, with no model
    Import {
        #[command(flatten)]
        common: Common,
        /// The published relations
        #[arg(value_name = "RELATION.JSON", help_heading = "Arguments")]
        published: PathBuf,
    },
}

#[derive(clap::Args)]
struct Common {
    /// The rules
    spec: PathBuf,

    /// Add every relation that is kept to the file
    #[arg(long)]
    apply: bool,

    /// Ask about each, and add those that you accept
    #[arg(long, short, conflicts_with = "apply")]
    interactive: bool,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let (Source::Suggest { common, .. } | Source::Import { common, .. }) = &self.source;
        workers::run(common.search.jobs, || {
            if (common.apply || common.interactive) && inputs::is_stdin(&common.spec) {
                return fail("standard input cannot be changed; name a file");
            }
            let file = inputs::load_file(&common.spec);
            let (Some(loaded), Some(spec)) = (&file.loaded, file.spec()) else {
                return common.output.emit_errors(&[file]);
            };
            let (candidates, status) = match self.candidates(loaded) {
                Ok(found) => found,
                Err(status) => return status,
            };
            let review =
                relations::review(spec, candidates, &common.search.settings(), Control::default());
            let printed = common.output.emit_either(
                || report::relations::to_json(&review),
                |_| report::relations::text(&review),
            );
            let chosen = match (common.apply, common.interactive) {
                (true, _) => review.kept.iter().collect(),
                (_, true) => choose(&review.kept),
                _ => Vec::new(),
            };
            status.max(printed).max(add(&common.spec, loaded, &chosen))
        })
    }

    /// With the status that faulty replies call for.
    fn candidates(&self, loaded: &Loaded) -> Result<(Vec<Candidate>, Status), Status> {
        match &self.source {
            Source::Import { common, published } => Ok((
                policies::read_or_report(published, &common.output, relations::read_published)?,
                Status::Clean,
            )),
            Source::Suggest { chat, .. } => {
                let (replies, mut status) =
                    (chat.ask_all(&relations::prompts(loaded))?, Status::Clean);
                let mut all = Vec::new();
                for (number, reply) in (1..).zip(&replies) {
                    let found = relations::candidates(reply);
                    let mut words = reply.conclusion().split(|it: char| !it.is_alphabetic());
                    let says_none = words
                        .find(|it| !it.is_empty())
                        .is_some_and(|it| it.eq_ignore_ascii_case("none"));
                    let unreadable = (found.is_empty() && !says_none)
                        .then_some("is malformed: no line of it is a relation");
                    if let Some(fault) = reply.fault().or(unreadable) {
                        status = fail(&format!(
                            "the reply for part {number} of {} {fault}",
                            replies.len()
                        ));
                    }
                    all.extend(found);
                }
                Ok((all.into_iter().unique_by(|it| it.text.clone()).collect(), status))
            }
        }
    }
}

fn choose(kept: &[Kept]) -> Vec<&Kept> {
    let mut chosen = Vec::new();
    for relation in kept {
        let Candidate { text, reason, .. } = &relation.candidate;
        let consequences = report::relations::consequences(&relation.effect).join("\n  ");
        complain(
            &format!(
                "\n{text}\n  {reason}\n  {consequences}\nIs this always true? y, n, or q to stop: "
            ),
            false,
        );
        let mut answer = String::new();
        let is_over = io::stdin().read_line(&mut answer).unwrap_or(0) == 0;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => chosen.push(relation),
            answer if is_over || answer.starts_with('q') => break,
            _ => {}
        }
    }
    chosen
}

/// Puts a new block at the end of the file.
fn add(path: &Path, loaded: &Loaded, chosen: &[&Kept]) -> Status {
    if chosen.is_empty() {
        return Status::Clean;
    }
    let (text, line_end, encoding) =
        (loaded.source.text(), loaded.source.line_end(), loaded.encoding);
    let block = relations::block(chosen.iter().map(|it| (&it.candidate, Vec::new())));
    let block = block.iter().map(|line| format!("{line}{line_end}")).join("");
    // Names come from the file, so only a reason can hold a character that its encoding lacks.
    let block =
        block.replace(|it: char| encoding.encode(it.encode_utf8(&mut [0; 4])).is_none(), "?");
    let gap = line_end.repeat(if text.ends_with(['\n', '\r']) { 1 } else { 2 });
    let [before, after] =
        [text, &format!("{text}{gap}{block}")].map(|it| encoding.encode(it).unwrap_or_default());
    match atomic::replace(path, &before, &after) {
        Ok(()) => {
            complain(&format!("Added {}.\n", count(chosen.len(), "relation")), false);
            Status::Clean
        }
        Err(error) => fail(&format!("cannot write `{}`: {error}", path.display())),
    }
}
