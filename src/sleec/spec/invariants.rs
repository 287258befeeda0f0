//! What must hold of the reader on any input. A property test and the fuzzer both check it.

use super::load;
use crate::sleec::syntax::tree::ItemKind;

/// Panics unless the bytes give either a specification or an error, with every span in the text.
pub fn assert_read_soundly(bytes: &[u8]) {
    let loaded = load(bytes);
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
}
