//! The job `editor`, which asks one thing about a text that is being edited.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, VERSION, View};
use crate::api::editor::{self, Analysis, Document};
use crate::api::{Error, Format, Options, Outcome};
use crate::base::source::Span;
use crate::base::workers;
use crate::report::json::to_string;

#[derive(Deserialize)]
#[serde(tag = "feature", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Query {
    // serde would ignore unknown fields in a variant without braces.
    Lint {},
    Check {},
    Completion { offset: u32 },
    Hover { offset: u32 },
    Definition { offset: u32 },
    References { offset: u32 },
    Name { offset: u32 },
    Rename { offset: u32, name: String },
    Outline {},
    Folding {},
    Highlighting {},
    Formatting {},
    QuickFixes { start: u32, end: u32 },
    Actions { start: u32, end: u32 },
}

impl Query {
    pub fn run(self, text: &str, options: &Options, view: &View) -> Result<Reply, Error> {
        if view.format != Format::Json {
            return Err(Error::request("this job has only the format `json`"));
        }
        let answer = || workers::run_alone(|| self.answer(text, options));
        let (outcome, result) = options.unless_cancelled(answer)?;
        view.reply(outcome, Some(to_string(&json!({"version": VERSION, "result": result}))))
    }

    fn answer(self, text: &str, options: &Options) -> Result<(Outcome, Value), Error> {
        let document = &Document::new(text);
        let at = |offset: u32| match text.is_char_boundary(offset as usize) {
            // The document is empty if the text was refused as a whole.
            true => Ok(offset.min(document.source().text().len() as u32)),
            false => Err(Error::request(format!("no character starts or ends at byte {offset}"))),
        };
        let span = |start: u32, end: u32| {
            Ok::<_, Error>(Span { start: at(start.min(end))?, end: at(start.max(end))? })
        };
        let diagnostics = |analysis: Analysis| {
            let result = json!(analysis.diagnostics);
            (analysis.outcome(), result)
        };
        let result = match self {
            Query::Lint {} => return Ok(diagnostics(Analysis::lint(document))),
            Query::Check {} => return Analysis::check(document, options).map(diagnostics),
            Query::Completion { offset } => json!(editor::completions(document, at(offset)?)),
            Query::Hover { offset } => json!(editor::hover(document, at(offset)?)),
            Query::Definition { offset } => json!(editor::definition(document, at(offset)?)),
            Query::References { offset } => json!(editor::references(document, at(offset)?, true)),
            Query::Name { offset } => json!(editor::name_at(document, at(offset)?)),
            Query::Rename { offset, name } => {
                json!(editor::rename(document, at(offset)?, &name).map_err(Error::request)?)
            }
            Query::Outline {} => json!(editor::outline(document)),
            Query::Folding {} => json!(editor::folds(document)),
            Query::Highlighting {} => json!(editor::highlights(document)),
            Query::Formatting {} => json!(document.format().map_err(Error::request)?),
            Query::QuickFixes { start, end } => {
                json!(editor::actions(document, None, span(start, end)?, None, options))
            }
            Query::Actions { start, end } => {
                let (span, analysis) = (span(start, end)?, Analysis::check(document, options)?);
                json!(editor::actions(document, Some(&analysis), span, None, options))
            }
        };
        Ok((Outcome::Clean, result))
    }
}
