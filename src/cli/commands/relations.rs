//! `wfcheck relations`.

use std::io;
use std::path::PathBuf;

use crate::api::Error;
use crate::api::internal::Proposals;
use crate::cli::chat::ChatArgs;
use crate::cli::checking::SearchArgs;
use crate::cli::output::{PlainOutputArgs, complain, fail, rewrite};
use crate::cli::{Status, inputs};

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
    reading: inputs::ReadingArgs,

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
        common.search.options().in_pool(|| common.output.run(|| self.propose(common)))
    }

    fn propose(&self, common: &Common) -> Result<Status, Error> {
        let rules = common.reading.read(&common.spec);
        let proposals = match &self.source {
            Source::Import { published, .. } => {
                Proposals::published(&rules, &inputs::read(published))?
            }
            Source::Suggest { chat, .. } => match Proposals::suggested(&rules, chat)? {
                Ok(proposals) => proposals,
                Err(status) => return Ok(status),
            },
        };
        let status = proposals.faults.iter().map(|it| fail(it)).fold(Status::Clean, Status::max);
        let reviewed = proposals.review(&common.search.options());
        let printed = common.output.emit(&reviewed);
        let chosen = match (common.apply, common.interactive) {
            (true, _) => (0..reviewed.kept().len()).collect(),
            (_, true) => choose(&reviewed.kept()),
            _ => Vec::new(),
        };
        if !chosen.is_empty() {
            let added = reviewed.add(&chosen)?;
            if let Err(status) = rewrite(&common.spec, &added) {
                return Ok(status);
            }
            complain(&format!("{}\n", added.summary()));
        }
        Ok(status.max(printed))
    }
}

/// The places of the relations that the user accepts.
fn choose(kept: &[String]) -> Vec<usize> {
    let mut chosen = Vec::new();
    for (place, relation) in kept.iter().enumerate() {
        complain(&format!("\n{relation}\nIs this always true? y, n, or q to stop: "));
        let mut answer = String::new();
        let is_over = io::stdin().read_line(&mut answer).unwrap_or(0) == 0;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => chosen.push(place),
            answer if is_over || answer.starts_with('q') => break,
            _ => {}
        }
    }
    chosen
}
