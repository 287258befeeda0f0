//! Which checks a job runs, and on which items.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use crate::analysis::checks::{Check, Subject};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::report::FileReport;
use crate::sleec::spec::{self, Item, Spec};

/// The most names that an error lists when none is near.
const MOST_LISTED: usize = 10;

pub(super) struct Selection<'c> {
    checks: &'c [Check],
    /// With none, every item is selected.
    names: Vec<String>,
}

impl<'c> Selection<'c> {
    pub fn new(checks: &'c [Check], names: &[String]) -> Self {
        Selection {
            checks,
            names: names.iter().map(|name| name.nfc().collect()).unique().collect(),
        }
    }

    pub fn is_everything(&self) -> bool {
        self.checks == Check::ALL && self.names.is_empty()
    }

    pub fn has(&self, check: Check, item: &Item) -> bool {
        self.checks.contains(&check) && (self.names.is_empty() || self.names.contains(&item.name))
    }

    pub fn subjects(&self, spec: &Spec) -> Vec<Subject> {
        let names: FxHashSet<_> = self.names.iter().collect();
        (self.checks.iter().flat_map(|check| check.subjects(spec)))
            .filter(|subject| names.is_empty() || names.contains(&subject.item(spec).name))
            .collect()
    }

    /// Adds an error, to the first file, for each name that no file has. While a file cannot be
    /// read, the name may well be there, and the run fails anyway.
    pub fn report_missing_names(&self, files: &mut [FileReport]) {
        let specs: Option<Vec<_>> = files.iter().map(FileReport::spec).collect();
        let Some(specs) = specs.filter(|_| !self.names.is_empty()) else { return };
        let every_item = Selection::new(self.checks, &[]);
        let known = specs.iter().flat_map(|spec| {
            every_item.subjects(spec).into_iter().map(|subject| subject.item(spec).name.as_str())
        });
        let known = known.unique().collect_vec();
        let nouns = self.checks.iter().map(|check| match check {
            Check::Restrictiveness => "purpose",
            Check::Insufficiency => "concern",
            Check::Vacuous | Check::Situational | Check::Redundancy => "rule",
        });
        let noun = nouns.dedup().exactly_one().unwrap_or("checked item");
        let missing = self.names.iter().filter(|name| !known.contains(&name.as_str()));
        let errors: Vec<_> = missing.map(|name| missing_name(name, noun, &known, files)).collect();
        if let Some(first) = files.first_mut() {
            first.request_errors.extend(errors);
        }
    }
}

pub(super) fn missing_name(
    name: &str,
    noun: &str,
    known: &[&str],
    files: &[FileReport],
) -> Diagnostic {
    let message = match files {
        [only] => format!("`{}` has no {noun} named `{name}`", only.path),
        _ => format!("none of the {} files has a {noun} named `{name}`", files.len()),
    };
    let help = match spec::nearest(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => format!("there are no {noun}s at all"),
        None => {
            let more = if known.len() > MOST_LISTED { ", …" } else { "" };
            format!("the {noun}s are {}{more}", known.iter().take(MOST_LISTED).join(", "))
        }
    };
    Diagnostic::new(Code::UnknownName, Span::default(), message).with_help(help)
}
