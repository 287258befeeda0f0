//! Asks a model whether designs satisfy requirements, and scores its answers.

use itertools::Itertools;

use super::{Asked, Model, load};
use crate::analysis::assist::argue::{self, Argument, Labelled, Opinion, Requirement, Scores};
pub(crate) use crate::analysis::assist::argue::{Method, Strategy};
use crate::analysis::assist::bad_file;
use crate::api::render::text_or_json;
use crate::api::{Error, Format, Input, Outcome, Render, Style};
use crate::base::diagnostic::quote;
use crate::report::arguments as report;

/// The requirements, and how to ask about them.
pub(crate) struct Questions {
    pub requirements: Input,
    /// Whether the requirements are SLEEC rules. Otherwise they are TOML.
    pub are_rules: bool,
    /// A labelled set to take worked examples from.
    pub examples: Option<Input>,
    pub method: Method,
}

/// A model's argument for each requirement.
pub(crate) struct Arguments(Vec<(Requirement, Argument)>);

/// How well a model's answers match their labels.
pub(crate) struct Evaluation(Scores);

impl Questions {
    /// Asks whether one design satisfies each requirement.
    pub fn argue(&self, design: &Input, model: &impl Model) -> Result<Asked<Arguments>, Error> {
        let design = design.parse(|text| match text.trim() {
            "" => Err(bad_file("the design is empty")),
            text => Ok(text.to_owned()),
        })?;
        let requirements = self.read()?;
        let arguments = self.ask(requirements.iter().map(|it| (it, design.clone())), model)?;
        Ok(arguments.map(|all| Arguments(requirements.into_iter().zip(all).collect())))
    }

    /// Asks about up to `limit` scenarios of a labelled set, taken from each requirement in turn.
    pub fn evaluate(
        &self,
        set: &Input,
        limit: usize,
        model: &impl Model,
    ) -> Result<Asked<Evaluation>, Error> {
        let set = set.parse(argue::read_labelled)?;
        let requirements = self.read()?.into_iter().map(Requirement::facing_labels).collect_vec();
        let mut turns = vec![0; requirements.len()];
        let mut chosen: Vec<(usize, &Requirement, &Labelled)> = Vec::new();
        for scenario in &set {
            let (id, code) = (quote(&scenario.id), &scenario.prop_code);
            let Some(index) = requirements.iter().position(|it| it.key() == code) else {
                let message =
                    format!("no requirement has the code {} of scenario {id}", quote(code));
                return Err(Error::request(message));
            };
            turns[index] += 1;
            chosen.push((turns[index], &requirements[index], scenario));
        }
        chosen.sort_by_key(|&(turn, ..)| turn);
        chosen.truncate(limit);
        let questions = chosen.iter().map(|&(_, requirement, it)| (requirement, it.design()));
        Ok(self.ask(questions, model)?.map(|arguments| {
            let answers = chosen.iter().zip(arguments).map(|((.., it), said)| it.answered(said));
            Evaluation(Scores::of(&answers.collect_vec()))
        }))
    }

    /// The requirements, with their worked examples.
    fn read(&self) -> Result<Vec<Requirement>, Error> {
        let mut all = if self.are_rules {
            argue::from_rules(load(&self.requirements)?.valid_spec())
        } else {
            self.requirements.parse(argue::read_requirements)?
        };
        if all.is_empty() {
            return Err(Error::request(format!("`{}` has no rule", self.requirements.name)));
        }
        if let Some(examples) = &self.examples {
            if self.method.strategy != Strategy::ChainOfThought {
                return Err(Error::request("--examples needs --strategy chain-of-thought"));
            }
            let set = examples.parse(argue::read_labelled)?;
            for requirement in &mut all {
                // Its own stay, since a set may have only one label for a requirement.
                let found = set.iter().filter_map(|it| it.example_for(requirement)).collect_vec();
                requirement.examples.splice(..0, found);
            }
        }
        Ok(all)
    }

    /// An argument for each requirement and design, in order.
    fn ask<'r>(
        &self,
        questions: impl Iterator<Item = (&'r Requirement, String)>,
        model: &impl Model,
    ) -> Result<Asked<Vec<Argument>>, Error> {
        let mut prompts = Vec::new();
        for (requirement, design) in questions {
            prompts.extend(self.method.prompts(requirement, &design).map_err(Error::request)?);
        }
        let replies = model.ask_all(&prompts);
        Ok(replies.map(|all| all.chunks(2 * self.method.votes).map(Argument::of).collect()))
    }
}

impl Render for Arguments {
    fn outcome(&self) -> Outcome {
        let outcomes = self.0.iter().map(|(_, argument)| match argument.verdict() {
            Opinion::Satisfied => Outcome::Clean,
            Opinion::NotSatisfied => Outcome::Issue,
            Opinion::Inconsistent | Opinion::NoAnswer => Outcome::Unknown,
        });
        outcomes.fold(Outcome::Clean, Outcome::max)
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let all = &self.0;
        text_or_json(format, style, |_| report::text(all, style.verbose), || report::to_json(all))
    }
}

impl Evaluation {
    /// Scores recorded answers, with no model.
    pub fn of_recorded(answers: &Input) -> Result<Self, Error> {
        Ok(Evaluation(Scores::of(&answers.parse(argue::read_recorded)?)))
    }
}

impl Render for Evaluation {
    fn outcome(&self) -> Outcome {
        Outcome::Clean
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let scores = &self.0;
        text_or_json(format, style, |_| report::scores_text(scores), || report::scores_json(scores))
    }
}
