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

pub(crate) use actions::actions;
pub(crate) use completion::completions;
pub(crate) use diagnostics::Analysis;
pub(crate) use document::Document;
pub(crate) use hover::hover;
pub(crate) use navigation::{definition, name_at, references, rename};
pub(crate) use outline::{folds, highlights, outline};
#[cfg(feature = "cli")]
pub(crate) use {
    actions::Action, completion::Completion, diagnostics::Diagnostic, diagnostics::Severity,
    document::Edit, outline::Entry, symbols::Kind,
};
#[cfg(feature = "workbench")]
pub(crate) use {actions::insertion, hover::in_english};
