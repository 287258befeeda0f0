//! Writing a test suite that covers the rules.

use super::{Error, Format, Options, Outcome, Render, Specification, Style, render};
use crate::analysis::checks::cover;
use crate::report::json::PointTests;
use crate::report::suite::{SuiteFile, Written};
use crate::sleec::monitor::coverage;

/// Each point takes several searches and two files.
const MOST_POINTS: usize = 20_000;

/// What [`cover`](Specification::cover) wrote. Its outcome is unknown if it is undecided whether some
/// test exists, and otherwise clean. As JSON it is the suite's index.
pub struct Suite(Written);

impl Specification {
    /// Finds three tests for each [`Point`](crate::Point) of the rules: a scenario, a log that obeys
    /// all rules, and a log that breaks just that one. It refuses rules with over 20,000 points.
    pub fn cover(&self, options: &Options) -> Result<Suite, Error> {
        let spec = &*self.spec;
        options.unless_cancelled(|| {
            let points = options.in_pool(|| coverage::points(spec));
            if points.len() > MOST_POINTS {
                return Err(Error::request(format!(
                    "the rules have {} points to cover, and the limit is {MOST_POINTS}; split the file",
                    points.len()
                )));
            }
            Ok(Suite(options.with_control(points.len(), |control| {
                Written::new(spec, &points, &cover::run(spec, &points, &options.settings, control))
            })))
        })
    }
}

impl Suite {
    /// The files to put into one folder. The last is `index.json`.
    pub fn files(&self) -> &[SuiteFile] {
        &self.0.files
    }

    /// Each point in the order of the rules, with its tests or the reason why it lacks one.
    pub fn points(&self) -> &[PointTests] {
        &self.0.points
    }

    /// The name of the file that every suite has.
    #[cfg(feature = "cli")]
    pub(crate) const INDEX: &str = crate::report::suite::INDEX;

    /// Whether a file looks like a log or scenarios of some suite. `read` gives its contents.
    #[cfg(feature = "cli")]
    pub(crate) fn could_have(name: &str, read: impl FnOnce() -> Vec<u8>) -> bool {
        name.ends_with(".obeys.json")
            || name.ends_with(".breaks.json")
            || name.ends_with(".scenarios")
                && read().starts_with(crate::report::suite::HEADER.as_bytes())
    }
}

impl Render for Suite {
    fn outcome(&self) -> Outcome {
        if self.0.has_unknowns() { Outcome::Unknown } else { Outcome::Clean }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        render::text_or_json(format, style, |layout| self.0.text(layout), || self.0.json())
    }
}

render::debug_as_outcome!(Suite);
