//! Requirements, from a TOML file or from rules.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use toml::Spanned;

use super::Polarity;
use crate::analysis::assist::bad_file;
use crate::analysis::explain::English;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::sleec::spec::{Condition, Past, Ranking, Spec};

const VERSION: i64 = 1;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Requirement {
    pub name: String,
    pub code: Option<String>,
    pub definition: String,
    /// What is true of a design that satisfies it.
    pub statement: String,
    pub inverted: String,
    /// In labelled sets, `T` marks the inverted statement.
    #[serde(default)]
    pub labels_inverted: bool,
    #[serde(default, rename = "example")]
    pub examples: Vec<Example>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    pub design: String,
    pub rationale: String,
    pub satisfied: bool,
}

impl Requirement {
    /// What a labelled set calls it.
    pub fn key(&self) -> &str {
        self.code.as_deref().unwrap_or(&self.name)
    }

    pub fn claim(&self, polarity: Polarity) -> &str {
        match polarity {
            Polarity::Stated => &self.statement,
            Polarity::Inverted => &self.inverted,
        }
    }

    /// Swaps the two statements if need be, so that the label `T` marks the stated one.
    pub fn facing_labels(mut self) -> Self {
        if std::mem::take(&mut self.labels_inverted) {
            std::mem::swap(&mut self.statement, &mut self.inverted);
            self.examples.iter_mut().for_each(|it| it.satisfied = !it.satisfied);
        }
        self
    }

    fn fault(&self) -> Option<String> {
        let own = [
            ("name", self.name.as_str()),
            ("code", self.key()),
            ("definition", &self.definition),
            ("statement", &self.statement),
            ("inverted", &self.inverted),
        ];
        let of_examples = self
            .examples
            .iter()
            .flat_map(|it| [("design", it.design.as_str()), ("rationale", &it.rationale)]);
        let empty = own.into_iter().chain(of_examples).find(|(_, text)| text.trim().is_empty());
        empty.map(|(field, _)| format!("has an empty `{field}`")).or_else(|| {
            (self.statement.trim() == self.inverted.trim())
                .then(|| "has the same text as `statement` and as `inverted`".to_owned())
        })
    }
}

pub(crate) fn read_requirements(text: &str) -> Result<Vec<Requirement>, Vec<Diagnostic>> {
    #[derive(Deserialize)]
    struct Head {
        version: Spanned<i64>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(rename = "version")]
        _version: i64,
        #[serde(default)]
        requirement: Vec<Spanned<Requirement>>,
    }
    let at = |range: std::ops::Range<usize>, why: &str| {
        vec![Diagnostic::new(Code::Syntax, Span::new(range.start, range.end), why)]
    };
    let unreadable = |error: toml::de::Error| at(error.span().unwrap_or(0..0), error.message());
    // The version comes first, since a later one may have fields that this one lacks.
    let Head { version } = toml::from_str(text).map_err(unreadable)?;
    if *version.get_ref() != VERSION {
        return Err(at(version.span(), &format!("this wfcheck reads only version {VERSION}")));
    }
    let file: File = toml::from_str(text).map_err(unreadable)?;
    if file.requirement.is_empty() {
        return Err(bad_file("the file has no `[[requirement]]`"));
    }
    let mut seen = FxHashSet::default();
    for entry in &file.requirement {
        let it = entry.get_ref();
        let repeated = [&*it.name, it.key()].into_iter().dedup().find(|&key| !seen.insert(key));
        let repeated = repeated.map(|key| format!("repeats the name or code {}", quote(key)));
        if let Some(fault) = it.fault().or(repeated) {
            return Err(at(entry.span(), &format!("this requirement {fault}")));
        }
    }
    Ok(file.requirement.into_iter().map(Spanned::into_inner).collect())
}

/// A requirement for each rule, defined by the rule in plain English. A model sees one at a time, so
/// the definition also gives the rules that override it, and the states that any of them reads.
pub(crate) fn from_rules(spec: &Spec) -> Vec<Requirement> {
    let english = English::new(spec);
    let ranking = Ranking::new(&spec.priorities);
    let requirement = |id| {
        let (name, higher) = (english.rule_name(id), ranking.above(id));
        let excuse = (!higher.is_empty()).then(|| {
            format!("{name} is not broken where one of these rules, which override it, stands in its way:")
        });
        let conditions = [&id].into_iter().chain(&higher).flat_map(|&it| spec[it].conditions());
        let states = conditions.flat_map(Condition::pasts).filter_map(|it| match it {
            Past::Fluent(state) => Some(english.fluent(state)),
            _ => None,
        });
        let mut sentences = ([english.rule(id)].into_iter().chain(excuse))
            .chain(higher.iter().map(|&it| english.rule(it)))
            .chain(states.unique());
        Requirement {
            code: None,
            definition: sentences.join(" "),
            statement: format!("the system always obeys rule {name}"),
            inverted: format!("the system does not always obey rule {name}"),
            labels_inverted: false,
            examples: Vec::new(),
            name,
        }
    };
    spec.rule_ids().map(requirement).collect()
}
