//! What an editor needs to know about a SLEEC text, in no protocol's types. Offsets count bytes.

mod actions;
mod completion;
mod context;
mod diagnostics;
mod document;
mod hover;
mod navigation;
mod outline;
mod repairs;
mod symbols;

pub(crate) use actions::{Action, actions};
pub(crate) use completion::{Completion, completions};
pub(crate) use diagnostics::{Analysis, Diagnostic, Severity};
pub(crate) use document::{Document, Edit};
pub(crate) use hover::hover;
pub(crate) use navigation::{definition, name_at, references, rename};
pub(crate) use outline::{Entry, folds, highlights, outline};
pub(crate) use symbols::Kind;
