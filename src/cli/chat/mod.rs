//! The client of a chat endpoint: the only code that uses the network.

#[cfg(feature = "models")]
mod completion;
#[cfg_attr(not(feature = "models"), path = "no_http.rs")]
mod http;
#[cfg(feature = "models")]
mod route;
mod transcript;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::checking::{positive, seconds};
use super::output::{fail, print};
use super::progress;
use crate::api::internal::{Asked, Model, Prompt, Reply, to_json};
use crate::base::wording::count;
use crate::base::workers;
use http::Client;
use transcript::Transcript;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub(super) struct ChatArgs {
    /// An OpenAI-compatible endpoint, such as http://localhost:8080/v1; its key comes from
    /// WFCHECK_API_KEY. There is no default
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,

    /// The name of the model there
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// Print what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// Record replies in this file, and take from it those that it has
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,

    /// The time limit for one request
    #[arg(long, value_name = "SECONDS", default_value_t = 120.0, value_parser = seconds)]
    request_timeout: f64,

    /// How often to repeat a request that met a busy or failing server
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(..=10))]
    retries: u32,

    /// The most requests under way at once
    #[arg(long, value_name = "N", default_value = "4", value_parser = positive)]
    concurrency: NonZeroUsize,

    /// The most tokens in a reply [default: the server's]
    #[arg(long, value_name = "N", value_parser = positive)]
    max_tokens: Option<NonZeroUsize>,

    /// The sampling temperature [default: the server's]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
}

impl Model for ChatArgs {
    /// A dry run or an error ends the job.
    fn ask_all(&self, prompts: &[Prompt]) -> Asked<Vec<Reply>> {
        if self.dry_run {
            let requests =
                prompts.iter().map(|it| self.body(it, self.model.as_deref())).collect_vec();
            return Err(print(&to_json(&json!({"version": 1, "requests": requests}))));
        }
        self.replies(prompts).map_err(|message| fail(&message))
    }
}

impl ChatArgs {
    fn body(&self, prompt: &Prompt, model: Option<&str>) -> Value {
        let mut body = json!({"model": model, "messages": prompt.messages});
        self.max_tokens.into_iter().for_each(|most| body["max_tokens"] = most.get().into());
        self.temperature.into_iter().for_each(|it| body["temperature"] = it.into());
        body
    }

    fn replies(&self, prompts: &[Prompt]) -> Result<Vec<Reply>, String> {
        let transcript = Transcript::read(self.transcript.as_deref())?;
        let model = self.model.as_deref().or(transcript.only_model());
        let bodies =
            prompts.iter().map(|prompt| (self.body(prompt, model), prompt.trial)).collect_vec();
        // With a server to ask, an empty reply gets another try.
        let stands = |reply: &Reply| self.endpoint.is_none() || !reply.text.trim().is_empty();
        let recorded =
            bodies.iter().map(|(body, trial)| transcript.find(body, *trial).filter(stands));
        let recorded = recorded.collect_vec();
        let missing = recorded.iter().filter(|reply| reply.is_none()).count();
        if missing == 0 {
            return Ok(recorded.into_iter().flatten().collect());
        }
        let (Some(endpoint), Some(_)) = (&self.endpoint, model) else {
            let lacking = self.transcript.iter().map(|_| {
                format!("the transcript lacks the answer to {}; ", count(missing, "request"))
            });
            return Err(format!(
                "{}give --endpoint URL and --model NAME, or --dry-run",
                lacking.format("")
            ));
        };
        let timeout = Duration::try_from_secs_f64(self.request_timeout).unwrap_or(Duration::MAX);
        let (client, recorder) =
            (Client::new(endpoint, timeout, self.retries)?, transcript.recorder()?);
        // After a failure no request is started, and those under way still get recorded.
        let failure = OnceLock::new();
        let replies = progress::counting(missing, |progress| {
            let ask = |((body, trial), recorded): (&(Value, usize), Option<Reply>)| {
                recorded.or_else(|| {
                    failure.get().is_none().then_some(())?;
                    let reply = client
                        .ask(body)
                        .and_then(|it| recorder.add(body, *trial, &it).map(|()| it));
                    progress(1);
                    reply.map_err(|message| failure.set(message)).ok()
                })
            };
            workers::run(Some(self.concurrency), || {
                bodies.par_iter().zip(recorded).with_max_len(1).map(ask).collect::<Vec<_>>()
            })
        });
        failure.into_inner().map_or_else(|| Ok(replies.into_iter().flatten().collect()), Err)
    }
}
