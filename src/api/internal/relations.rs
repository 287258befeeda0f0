//! Gathers proposed relations, has the engine review them, and adds the chosen ones to the file.

use itertools::Itertools;

use super::{Asked, Model, Reply, load};
use crate::analysis::assist::relations::{self, Candidate, Review};
use crate::api::render::text_or_json;
use crate::api::{Error, Format, Input, Options, Outcome, Render, Rewrite, Style};
use crate::base::wording::count;
use crate::report::{self, FileReport};
use crate::sleec::spec::Loaded;

/// Relations that have been proposed for a file of rules.
pub(crate) struct Proposals {
    file: FileReport,
    candidates: Vec<Candidate>,
    /// A message for each of the model's replies that was faulty.
    pub faults: Vec<String>,
}

/// The proposals that are worth a person's time, and why the others are not.
pub(crate) struct Reviewed {
    file: FileReport,
    review: Review,
}

fn loaded(file: &FileReport) -> &Loaded {
    file.loaded.as_ref().expect("a file with no errors has been read")
}

impl Proposals {
    pub fn published(rules: &Input, published: &Input) -> Result<Self, Error> {
        let file = load(rules)?;
        let candidates = published.parse(relations::read_published)?;
        Ok(Proposals { file, candidates, faults: Vec::new() })
    }

    pub fn suggested(rules: &Input, model: &impl Model) -> Result<Asked<Self>, Error> {
        let file = load(rules)?;
        Ok(model.ask_all(&relations::prompts(loaded(&file))).map(|replies| {
            let (mut all, mut faults, parts) = (Vec::new(), Vec::new(), replies.len());
            for (number, reply) in (1..).zip(&replies) {
                let found = relations::candidates(reply);
                if let Some(fault) = fault(reply, &found) {
                    faults.push(format!("the reply for part {number} of {parts} {fault}"));
                }
                all.extend(found);
            }
            let candidates = all.into_iter().unique_by(|it| it.text.clone()).collect();
            Proposals { file, candidates, faults }
        }))
    }

    pub fn review(self, options: &Options) -> Reviewed {
        let Proposals { file, candidates, .. } = self;
        let review = options.in_pool(|| {
            relations::review(file.valid_spec(), candidates, &options.settings, options.control())
        });
        Reviewed { file, review }
    }
}

/// What is wrong with a reply in which these candidates were found, if anything is.
fn fault(reply: &Reply, found: &[Candidate]) -> Option<String> {
    let mut words = reply.conclusion().split(|it: char| !it.is_alphabetic());
    let says_none =
        words.find(|it| !it.is_empty()).is_some_and(|it| it.eq_ignore_ascii_case("none"));
    let unreadable =
        (found.is_empty() && !says_none).then_some("is malformed: no line of it is a relation");
    let (fault, said) = (reply.fault().or(unreadable)?, reply.text.trim());
    Some(if reply.is_refusal && !said.is_empty() {
        format!("{fault}: {said}")
    } else {
        fault.to_owned()
    })
}

impl Reviewed {
    /// Each relation that is kept, with its reason and its consequences on indented lines.
    pub fn kept(&self) -> Vec<String> {
        let described = self.review.kept.iter().map(|relation| {
            let Candidate { text, reason, .. } = &relation.candidate;
            let consequences = report::relations::consequences(&relation.effect).join("\n  ");
            format!("{text}\n  {reason}\n  {consequences}")
        });
        described.collect()
    }

    /// The file with a new block at its end, of the relations at these places in [`Self::kept`].
    pub fn add(&self, chosen: &[usize]) -> Result<Rewrite, Error> {
        let (loaded, kept) = (loaded(&self.file), &self.review.kept);
        let (text, line_end) = (loaded.source.text(), loaded.source.line_end());
        let block = relations::block(chosen.iter().map(|&it| (&kept[it].candidate, Vec::new())));
        // Names come from the file, so only a reason can hold a character that its encoding lacks.
        let is_foreign = |it: char| loaded.encoding.encode(it.encode_utf8(&mut [0; 4])).is_none();
        let block = block.join(line_end).replace(is_foreign, "?");
        let gap = line_end.repeat(if text.ends_with(['\n', '\r']) { 1 } else { 2 });
        let summary = format!("Added {}.", count(chosen.len(), "relation"));
        Rewrite::of(&self.file.path, loaded, format!("{text}{gap}{block}{line_end}"), summary)
    }
}

impl Render for Reviewed {
    fn outcome(&self) -> Outcome {
        Outcome::Clean
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let text = |_: &_| report::relations::text(&self.review);
        text_or_json(format, style, text, || report::relations::to_json(&self.review))
    }
}
