//! Replaying a recorded run from a stream.

use std::io::{self, Read};

use super::{CancelToken, Error, Format, Options, Outcome, Render, Specification, Style, render};
use crate::base::workers;
use crate::report::coverage;
use crate::report::json::Point;
use crate::report::replay::Replayed;
use crate::sleec::monitor::{self, Summary};

/// What [`replay_log`](Specification::replay_log) found. It is an issue if a rule was broken, and
/// otherwise unknown if one could not be judged.
pub struct LogReplay<'s> {
    rules: &'s Specification,
    log_name: String,
    pub(super) summary: Summary<'s>,
}

impl Specification {
    /// Checks a recorded run in CSV, JSON Lines or JSON against the rules, with no solver. The
    /// output refers to the log by `name`. See [`Options::per`], [`Options::time_unit`],
    /// [`Options::ignore`] and [`Options::complete`].
    pub fn replay_log(
        &self,
        name: &str,
        log: impl Read + Send,
        options: &Options,
    ) -> Result<LogReplay<'_>, Error> {
        let log = Cancellable { log, token: &options.cancel };
        let replay = || monitor::replay(&self.spec, log, &options.log);
        let summary = options.unless_cancelled(|| {
            workers::run_alone(replay).map_err(|error| Error::in_log(name, error))
        })?;
        Ok(LogReplay { rules: self, log_name: name.to_owned(), summary })
    }
}

/// A stream that fails once its token is cancelled.
struct Cancellable<'t, R> {
    log: R,
    token: &'t CancelToken,
}

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.token.is_cancelled() {
            return Err(io::Error::other("the job was cancelled"));
        }
        self.log.read(buffer)
    }
}

impl LogReplay<'_> {
    /// All points of the rules, each with whether the run exercised it.
    pub fn coverage(&self) -> Vec<Point> {
        workers::run_alone(|| coverage::points(&self.rules.spec, &self.summary.exercised))
    }

    /// The names of the rules that the run broke, in file order.
    pub fn broken(&self) -> impl Iterator<Item = &str> {
        let rules = self.rules.spec.rules.iter().zip(&self.summary.rules);
        rules.filter(|(_, record)| record.decided > 0).map(|(rule, _)| rule.item.name.as_str())
    }

    /// With [`Options::per`], the name of each broken rule with each key for which it was broken.
    pub fn broken_for(&self) -> impl Iterator<Item = (&str, &str)> {
        let rules = self.rules.spec.rules.iter().zip(&self.summary.rules);
        rules.flat_map(move |(rule, record)| {
            let keys = record.decided_keys.iter().map(|key| &*self.summary.keys[key.index()]);
            keys.map(|key| (rule.item.name.as_str(), key))
        })
    }

    /// The name of each rule that gave way, with that of each higher rule to which it did. Both are
    /// in file order. Giving way breaks no rule.
    pub fn gave_way(&self) -> impl Iterator<Item = (&str, &str)> {
        let spec = &self.rules.spec;
        spec.rules.iter().zip(&self.summary.rules).flat_map(move |(rule, record)| {
            let higher = record.gave_way.to.keys();
            higher.map(|&it| (rule.item.name.as_str(), spec[it].item.name.as_str()))
        })
    }

    /// The names of the rules with a firing that could not be judged, because only the end of the run
    /// shows when an `if overridden` started. They are in file order.
    pub fn unjudged(&self) -> impl Iterator<Item = &str> {
        let rules = self.rules.spec.rules.iter().zip(&self.summary.rules);
        rules.filter(|(_, it)| it.unjudged.count() > 0).map(|(rule, _)| rule.item.name.as_str())
    }
}

impl Render for LogReplay<'_> {
    fn outcome(&self) -> Outcome {
        match (self.broken().next(), self.unjudged().next()) {
            (Some(_), _) => Outcome::Issue,
            (None, Some(_)) => Outcome::Unknown,
            (None, None) => Outcome::Clean,
        }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let LogReplay { rules, log_name, summary } = self;
        let points = &self.coverage();
        let report = Replayed {
            spec: &rules.spec,
            spec_path: &rules.name,
            log_path: log_name,
            summary,
            points,
        };
        render::text_or_json(format, style, |layout| report.text(layout), || report.json())
    }
}

render::debug_as_outcome!(LogReplay<'_>);
