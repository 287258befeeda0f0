//! Follows a run while it goes on.
//!
//! Unlike a replay, it can try out a second and take it back, since a [`Run`] is cheap to copy. And it
//! keeps the duties that a replay may forget once a rule is broken, since they still have to be done.

mod fingerprint;
mod firings;
mod follower;
mod run;
mod saved;
mod track;
mod tracks;

pub(crate) use follower::{Breach, Follower, Manner, Outcome};
pub(crate) use run::Run;
pub(crate) use track::{Broken, Track};
pub(crate) use tracks::Tracks;
