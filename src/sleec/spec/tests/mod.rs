//! The reader from end to end.

mod damage;
mod errors;
mod limits;
mod meaning;
mod outline;

use super::{Loaded, Spec, load_text};

const DEFINITIONS: &str = "def_start event A event B event C event Fall event Smoke \
    measure p: boolean measure q: boolean measure alone: boolean \
    measure n: numeric measure days: numeric \
    measure risk: scale(low, medium, high) measure harm: scale(low, medium, high) \
    measure pain: scale(mild, severe) constant TEN = 10 def_end";

/// A file with the usual definitions on line 1, and `items` from line 3 in a block of their own.
fn block(stem: &str, items: &str) -> String {
    format!("{DEFINITIONS}\n{stem}_start\n{items}\n{stem}_end\n")
}

fn rules(items: &str) -> String {
    block("rule", items)
}

#[track_caller]
fn spec(text: &str) -> Spec {
    let Loaded { spec, diagnostics, .. } = load_text(text.to_owned());
    spec.unwrap_or_else(|| panic!("{text:.400}\n{diagnostics:#?}"))
}
