//! `wfcheck monitor`.

use std::io::{self, BufRead, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::replay::LogArgs;
use crate::api::monitor::{LONGEST_LINE, Session};
use crate::api::{MonitorReply, Specification};
use crate::base::escape::visible;
use crate::cli::output::{self, complain_of, fail};
use crate::cli::{Status, atomic, inputs};

/// Tell a running system what it must do, and what it may
///
/// Reads JSON Lines on standard input, and answers each line with one line, at once. A line such as
/// {"time": 12, "events": ["Smoke"], "measures": {"assents": false}} gets what is due and forbidden,
/// and what must be done now. {"time": 12, "may": ["Mop"]} asks whether an action is safe.
///
/// Exits 2 if a file cannot be read or the state cannot be saved, and otherwise 0.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The rules
    spec: PathBuf,

    /// Go on from this file if it is there, and save all that is open in it before each answer
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,

    #[command(flatten)]
    log: LogArgs,

    #[command(flatten)]
    reading: inputs::ReadingArgs,
}

struct StateFile<'p> {
    path: &'p Path,
    /// What it holds.
    saved: Vec<u8>,
}

impl<'p> StateFile<'p> {
    /// Also makes sure that it can be written, so that no duty is taken on that could be lost.
    fn open(path: &'p Path, session: &mut Session) -> Result<Self, String> {
        let name = path.display();
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(format!("cannot keep the state in `{name}`: it is not an ordinary file"));
        }
        let unusable = |why| format!("cannot keep the state in `{name}`: {why}");
        let saved = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let saved = session.save().into_bytes();
                return atomic::create(path, &saved)
                    .map(|()| StateFile { path, saved })
                    .map_err(unusable);
            }
            read => read.map_err(unusable)?,
        };
        if saved.is_empty() {
            let name = visible(&name.to_string());
            output::complain(&format!(
                "warning: `{name}` is empty, so the monitor starts afresh\n"
            ));
        } else {
            session.restore(&saved).map_err(|why| {
                format!("cannot go on from `{name}`: {why}. To start afresh, name another file")
            })?;
        }
        let mut file = StateFile { path, saved };
        // With a space added the file is surely written, and reads the same.
        file.write(session.save() + " ")?;
        file.write(session.save()).map(|()| file)
    }

    fn write(&mut self, state: String) -> Result<(), String> {
        atomic::replace(self.path, &self.saved, state.as_bytes())
            .map_err(|why| format!("cannot save the state in `{}`: {why}", self.path.display()))?;
        self.saved = state.into_bytes();
        Ok(())
    }
}

/// Reads the next line, but keeps only enough of an overlong one for it to be refused.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', line)?;
    if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if inputs::is_stdin(&self.spec) {
            return fail("the lines come from standard input, so the rules have to be in a file");
        }
        let served = Specification::read(&self.reading.read(&self.spec))
            .and_then(|rules| rules.with_monitor(&self.log.options(), |it| self.serve(it)));
        match served {
            Ok(Ok(status)) => status,
            Ok(Err(message)) => fail(&message),
            Err(error) => complain_of(&error),
        }
    }

    fn serve(&self, session: &mut Session) -> Result<Status, String> {
        let mut state = self.state.as_deref().map(|it| StateFile::open(it, session)).transpose()?;
        let (mut input, mut line, mut status) = (io::stdin().lock(), Vec::new(), Status::Clean);
        let unreadable = |why| format!("cannot read standard input: {why}");
        while !output::is_reader_gone() && read_line(&mut input, &mut line).map_err(unreadable)? {
            let mut reply = session.answer(&line);
            // A system that is running needs its advice more than ever if the disk is full.
            if let (MonitorReply::Guidance(guidance), Some(file)) = (&mut reply, &mut state)
                && let Err(why) = file.write(session.save())
            {
                status = if status == Status::Clean { fail(&why) } else { status };
                guidance.notes.push(format!("A restart would lose this line: {why}."));
            }
            if let failed @ Status::BadInput = output::print_bytes(reply.to_json().as_bytes()) {
                return Ok(failed);
            }
        }
        Ok(status)
    }
}
