//! FOL* refutations: their steps, the kernel that checks them, trimming, and their text.
//!
//! It knows nothing of SLEEC, and shares no code with the search. `docs/proofs.md` has the format.

#[cfg(feature = "z3")]
mod arithmetic;
mod ground;
mod kernel;
mod parse;
mod read;
mod step;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use ground::{Atom, Attribute, Literal, Object, Sum, Unknown};
pub(crate) use kernel::{Flaw, Kernel, Lemmas};
pub(crate) use read::{Checked, Document, Invalid};
pub(crate) use step::{Proof, Step};
pub(crate) use write::write;

/// The first line of a proof, before its version.
const MAGIC: &str = "wfcheck proof";
/// The version that is written. All earlier ones are still read.
const VERSION: u64 = 2;
