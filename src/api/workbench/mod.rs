//! What the page in `web` asks beyond the other jobs. It has no logic of its own, so each answer is
//! ready to show. `web/src/engine/types.ts` has the same types.

mod accept;
mod compose;
mod keep;
mod log;
mod review;
mod scenarios;
mod trial;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::editor::{self, Document};
use super::{Error, Format, Input, Options, Render, Specification, Style};
use crate::base::encoding;
use crate::base::source::Span;
use crate::report::html;
use crate::report::json::State;
use review::Which;

#[derive(Deserialize)]
#[serde(tag = "feature", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Query {
    /// The text of a file. The job's own text is the name of that file.
    Decode {
        base64: String,
    },
    /// The colours and the folds that start in a stretch of the text.
    Looks {
        start: u32,
        end: u32,
    },
    Meaning {
        offset: u32,
    },
    Review {},
    Game {},
    Repairs {
        finding: Which,
        scenarios: String,
    },
    Accept {
        finding: Which,
        reason: String,
    },
    Vocabulary {},
    Compose {
        parts: compose::Parts,
    },
    Trial {
        steps: Vec<State>,
    },
    Keep {
        steps: Vec<State>,
        name: String,
        left_out: Vec<String>,
    },
    Scenarios {
        scenarios: String,
    },
    Log {
        name: String,
        base64: String,
    },
    /// What `wfcheck check` writes.
    Export {
        name: String,
        scenarios: String,
        format: Format,
    },
    Compare {
        old_name: String,
        old: String,
        name: String,
    },
}

impl Query {
    pub fn answer(self, text: &str, options: &Options) -> Result<Value, Error> {
        if let Query::Decode { base64 } = &self {
            let decoded = encoding::decode(&bytes(base64)?);
            return decoded
                .map(|it| json!(it.0))
                .map_err(|why| Input::new(text, "").refuse(*why).into());
        }
        let document = &Document::new(text);
        Ok(match self {
            Query::Decode { .. } => unreachable!("it has been answered"),
            Query::Looks { start, end } => {
                let is_here = |span: Span| (start..=end).contains(&span.start);
                let (mut colours, mut folds) =
                    (editor::highlights(document), editor::folds(document));
                colours.retain(|it| is_here(it.span));
                folds.retain(|it| is_here(it.span));
                json!({"colours": colours, "folds": folds})
            }
            Query::Meaning { offset } => {
                let is_inside = document.source().text().is_char_boundary(offset as usize);
                let defined = || editor::hover(document, offset).map(|it| (it.span, it.text));
                let meaning =
                    is_inside.then(|| editor::in_english(document, offset).or_else(defined));
                json!(meaning.flatten().map(|(span, text)| json!({"span": span, "text": text})))
            }
            Query::Review {} => review::review(document, options),
            Query::Game {} => review::game(document, options)?,
            Query::Repairs { finding, scenarios } => {
                review::repairs(document, &finding, scenarios, options)?
            }
            Query::Accept { finding, reason } => {
                json!(accept::accept(document, &finding, &reason, options)?)
            }
            Query::Vocabulary {} => compose::vocabulary(document.spec()?),
            Query::Compose { parts } => compose::compose(document, &parts)?,
            Query::Trial { steps } => json!(trial::play(document.spec()?, &steps, options)?.shown),
            Query::Keep { steps, name, left_out } => {
                keep::scenario(document.spec()?, (&steps, &name, &left_out), options)?
            }
            Query::Scenarios { scenarios } => {
                scenarios::test(document.spec()?, &scenarios, options)
            }
            Query::Log { name, base64 } => {
                document.spec()?;
                let rules = Specification::read(&Input::new("", text))?;
                log::show(document, &rules.replay_log(&name, &bytes(&base64)?[..], options)?)
            }
            Query::Export { name, scenarios, format } => {
                let mut input = Input::new(name, text);
                if !scenarios.trim().is_empty() {
                    input = input.keep(Input::new("the scenarios", scenarios));
                }
                let mut findings = super::check(&[input], options);
                if format == Format::Html {
                    findings.find_patches(options);
                }
                json!(findings.render(format, &Style::default()))
            }
            Query::Compare { old_name, old, name } => {
                document.spec()?;
                let diff =
                    super::diff(&Input::new(old_name, old), &Input::new(name, text), options);
                let reworded =
                    |it: Error| Error::request(html::fragment::in_the_page(&it.to_string()));
                json!(diff.map_err(reworded)?.render(Format::Html, &Style::default()))
            }
        })
    }
}

fn bytes(base64: &str) -> Result<Vec<u8>, Error> {
    BASE64_STANDARD.decode(base64).map_err(|why| Error::request(format!("in `base64`: {why}")))
}
