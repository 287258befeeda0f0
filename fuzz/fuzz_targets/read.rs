//! Any bytes give either a specification or an error, and every span lies within the text.
//!
//! The reader's modules are compiled in directly: they are private, and they need no Z3.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/diagnostic.rs"]
mod diagnostic;
#[path = "../../src/ids.rs"]
mod ids;
#[path = "../../src/source.rs"]
mod source;
#[path = "../../src/spec/mod.rs"]
mod spec;
#[path = "../../src/suggest.rs"]
mod suggest;
#[path = "../../src/syntax/mod.rs"]
mod syntax;
#[path = "../../src/workers.rs"]
mod workers;

use syntax::tree::ItemKind;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let loaded = spec::load(bytes);
    assert_eq!(loaded.spec.is_none(), loaded.diagnostics.iter().any(|found| found.is_error()));
    for diagnostic in &loaded.diagnostics {
        let others = diagnostic.related.iter().chain(&diagnostic.replacement);
        for span in others.map(|(span, _)| *span).chain([diagnostic.span]) {
            assert!(loaded.source.text().get(span.range()).is_some(), "{diagnostic:?}");
            loaded.source.line_span(loaded.source.position(span.start).line);
        }
    }
    let skipped = loaded.tree.items().any(|(_, item)| matches!(item.kind, ItemKind::Unread));
    assert!(loaded.spec.is_none() || !skipped, "an item was passed over without an error");
});
