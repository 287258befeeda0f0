//! Advising a running system, line by line.

use std::fmt;
use std::sync::mpsc::{self, Sender};

use super::{Error, ErrorKind, Options, Specification};
use crate::analysis::checks::Allowance;
use crate::analysis::checks::monitor::{Advisor, with_advisor};
use crate::analysis::explain::MonitorWords;
use crate::base::workers;
use crate::report::json::MonitorReply;
use crate::report::monitor::reply;
#[cfg(feature = "cli")]
pub(crate) use crate::sleec::monitor::log::LONGEST_LINE;

/// Follows a run as it happens, and says what the system must do and what it may.
///
/// It keeps the solved game on a thread of its own, which ends when this is dropped.
pub struct Monitor {
    tasks: Sender<Task>,
}

type Task = Box<dyn FnOnce(&mut Session) + Send>;

/// A monitor on the thread that solved its game.
pub(crate) struct Session<'s, 'a> {
    advisor: &'s mut Advisor<'a>,
    words: MonitorWords<'a>,
}

impl Specification {
    /// Solves the game of the rules, and starts a monitor. See [`Options::per`],
    /// [`Options::time_unit`] and [`Options::ignore`].
    pub fn monitor(&self, options: &Options) -> Result<Monitor, Error> {
        let ((tasks, inbox), (started, start)) = (mpsc::channel::<Task>(), mpsc::channel());
        let (rules, options) = (self.clone(), options.clone());
        let serve = move || {
            let served = rules.with_monitor(&options, |session| {
                _ = started.send(Ok(()));
                inbox.into_iter().for_each(|task| task(session));
            });
            _ = started.send(served);
        };
        let failed = |why: &dyn fmt::Display| {
            Error::new(ErrorKind::Internal, format!("the monitor could not start: {why}"))
        };
        workers::spawn(serve).map_err(|why| failed(&why))?;
        start.recv().map_err(|why| failed(&why))?.map(|()| Monitor { tasks })
    }

    pub(crate) fn with_monitor<T: Send>(
        &self,
        options: &Options,
        work: impl FnOnce(&mut Session) -> T + Send,
    ) -> Result<T, Error> {
        workers::run_alone(|| {
            let settings = (&options.settings, Allowance::ALONE, &options.log);
            with_advisor(&self.spec, settings, options.control(), |advisor| {
                // A game that was cut short would pass for an undecided one.
                options.unless_cancelled(|| Ok(()))?;
                Ok(work(&mut Session { words: MonitorWords::new(advisor.spec()), advisor }))
            })
        })
    }
}

impl Session<'_, '_> {
    pub fn answer(&mut self, line: &[u8]) -> MonitorReply {
        match self.advisor.answer(line) {
            Ok(answer) => reply(self.advisor.spec(), &self.words, &answer),
            Err(error) => MonitorReply::Error { error },
        }
    }

    pub fn save(&self) -> String {
        self.advisor.tracks.save()
    }

    /// The error is a clause that says why not.
    pub fn restore(&mut self, state: &[u8]) -> Result<(), String> {
        self.advisor.tracks.restore(state)
    }
}

impl Monitor {
    fn ask<T: Send + 'static>(&self, task: impl FnOnce(&mut Session) -> T + Send + 'static) -> T {
        let (sender, result) = mpsc::sync_channel(1);
        let task: Task = Box::new(move |session| _ = sender.send(task(session)));
        _ = self.tasks.send(task);
        result.recv().expect("the monitor's thread runs for as long as the monitor is kept")
    }

    /// Answers one line of JSON, as `wfcheck monitor` does.
    pub fn answer(&mut self, line: &str) -> MonitorReply {
        let line = line.as_bytes().to_vec();
        self.ask(move |session| session.answer(&line))
    }

    /// All that is open, in the format of `wfcheck monitor --state`.
    pub fn save(&self) -> String {
        self.ask(|session| session.save())
    }

    /// Goes on from a [saved](Self::save) state. If that is damaged, or of other rules, the monitor
    /// stays as it is.
    pub fn restore(&mut self, state: &[u8]) -> Result<(), Error> {
        let state = state.to_vec();
        self.ask(move |session| session.restore(&state)).map_err(refused_state)
    }
}

pub(super) fn refused_state(why: String) -> Error {
    Error::request(format!("cannot go on from this state: {why}"))
}

impl fmt::Debug for Monitor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Monitor").finish_non_exhaustive()
    }
}
