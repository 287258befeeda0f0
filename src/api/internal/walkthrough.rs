//! Going through the findings of a file one by one, for `wfcheck fix --interactive`.

use std::collections::HashMap;

use crate::analysis::repair::{self, Fix, Problem};
use crate::api::{Error, Findings, Input, Options, Outcome, Render, Rewrite, Style, fix};
use crate::report::{FileReport, fixes};

/// The findings of one file that have yet to be offered.
pub(crate) struct Walkthrough {
    findings: Findings,
    /// Lines move and names repeat, so this counts the skipped findings of each kind and names.
    skipped: HashMap<(&'static str, Vec<String>), usize>,
}

/// One finding with its patches.
pub(crate) struct Offer {
    pub text: String,
    pub patches: Vec<Result<Rewrite, Error>>,
    problem: Problem,
}

impl Walkthrough {
    /// Checks the files, none of which may have errors, and starts a walkthrough for each.
    pub fn of_each(inputs: &[Input], options: &Options) -> Result<Vec<Self>, Error> {
        let checked = Findings::read(inputs, options).without_errors()?.before_repairs(options)?;
        let start = |file| Walkthrough { findings: Findings::of(vec![file]), skipped: [].into() };
        Ok(checked.files.into_iter().map(start).collect())
    }

    /// Checks the file again after a patch, which may have mended or changed other findings.
    pub fn reload(&mut self, input: Input, options: &Options) -> Result<(), Error> {
        // The patch may have removed a rule that the options name.
        let mut options = options.clone();
        (options.protected, options.to_repair) = Default::default();
        self.findings =
            Findings::read(&[input], &options).without_errors()?.before_repairs(&options)?;
        Ok(())
    }

    /// Says which scenarios are kept.
    pub fn preface(&self, style: &Style) -> String {
        fixes::preface(self.file(), &style.layout())
    }

    /// The first finding that has not been skipped.
    pub fn offer(&self, options: &Options, style: &Style) -> Option<Offer> {
        let (file, mut to_pass) = (self.file(), self.skipped.clone());
        let problem = options.problems(file).into_iter().find(|problem| {
            let left = to_pass.get_mut(&self.key(problem)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        })?;
        options.in_pool(|| {
            let (spec, protected) = (file.valid_spec(), options.protected_in(file.valid_spec()));
            let brief = options.brief(file, &protected, options.control());
            let found: Fix = repair::fixes(brief, vec![problem]).pop()?;
            Some(Offer {
                text: fixes::text(&file.path, spec, &found, &style.layout()),
                patches: found.patches.iter().map(|patch| fix::patched(file, patch)).collect(),
                problem: found.problem,
            })
        })
    }

    pub fn skip(&mut self, offer: &Offer) {
        *self.skipped.entry(self.key(&offer.problem)).or_default() += 1;
    }

    pub fn outcome(mut self, options: &Options) -> Outcome {
        self.findings.narrow(options);
        self.findings.outcome()
    }

    fn file(&self) -> &FileReport {
        &self.findings.files[0]
    }

    fn key(&self, problem: &Problem) -> (&'static str, Vec<String>) {
        let items = problem.items(self.file().valid_spec());
        (problem.kind(), items.iter().map(|item| item.name.clone()).collect())
    }
}
