//! `wfcheck relations`.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;

use crate::analysis::assist::relations::{self, Candidate, Kept};
use crate::api::internal;
use crate::cli::chat::ChatArgs;
use crate::cli::checking::SearchArgs;
use crate::cli::output::{PlainOutputArgs, complain, complain_of, fail, rewrite};
use crate::cli::{Status, inputs};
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
        if (common.apply || common.interactive) && inputs::is_stdin(&common.spec) {
            return fail("standard input cannot be changed; name a file");
        }
        common.search.options().in_pool(|| self.propose(common).unwrap_or_else(|status| status))
    }

    fn propose(&self, common: &Common) -> Result<Status, Status> {
        let file = common.output.load(&common.spec)?;
        let (candidates, status) =
            self.candidates(file.loaded.as_ref().ok_or(Status::BadInput)?)?;
        let review = internal::review(&file, candidates, &common.search.options());
        let printed = common.output.emit_either(
            || report::relations::to_json(&review),
            |_| report::relations::text(&review),
        );
        let chosen = match (common.apply, common.interactive) {
            (true, _) => review.kept.iter().collect(),
            (_, true) => choose(&review.kept),
            _ => Vec::new(),
        };
        if !chosen.is_empty() {
            let added = internal::add_relations(&file, &chosen).map_err(|it| complain_of(&it))?;
            rewrite(&common.spec, &added)?;
            complain(&format!("{}\n", added.summary()));
        }
        Ok(status.max(printed))
    }

    /// With the status that faulty replies call for.
    fn candidates(&self, loaded: &Loaded) -> Result<(Vec<Candidate>, Status), Status> {
        match &self.source {
            Source::Import { common, published } => {
                Ok((common.output.read(published, relations::read_published)?, Status::Clean))
            }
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
                        let said = reply.text.trim();
                        let said =
                            (reply.is_refusal && !said.is_empty()).then(|| format!(": {said}"));
                        status = fail(&format!(
                            "the reply for part {number} of {} {fault}{}",
                            replies.len(),
                            said.unwrap_or_default()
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
        complain(&format!(
            "\n{text}\n  {reason}\n  {consequences}\nIs this always true? y, n, or q to stop: "
        ));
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
