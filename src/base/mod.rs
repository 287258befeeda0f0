//! What every layer uses: source text, diagnostics, wording, budgets and threads.

pub(crate) mod budget;
pub(crate) mod clock;
pub(crate) mod diagnostic;
pub(crate) mod encoding;
pub(crate) mod escape;
pub(crate) mod file_names;
pub(crate) mod ids;
pub(crate) mod pairs;
pub(crate) mod source;
pub(crate) mod suggest;
pub(crate) mod unknown;
pub(crate) mod wording;
pub(crate) mod workers;
