//! The exit status.

use std::process::ExitCode;

use crate::report::Tally;

/// Where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Clean,
    Unknown,
    Issue,
    BadInput,
}

impl From<&Tally> for Status {
    fn from(tally: &Tally) -> Self {
        if tally.errors > 0 {
            Status::BadInput
        } else if tally.has_issue {
            Status::Issue
        } else if tally.unknowns > 0 {
            Status::Unknown
        } else {
            Status::Clean
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        ExitCode::from(match status {
            Status::Clean => 0,
            Status::Issue => 1,
            Status::BadInput => 2,
            Status::Unknown => 3,
        })
    }
}
