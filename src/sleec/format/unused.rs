//! Items that neither of the other tools has, and that a converted file does not need. Each becomes
//! a comment, so that its text is not lost.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::dialect::{Construct, Target};
use super::layout::Gap;
use super::printer::Printer;
use crate::sleec::spec::allows_at;
use crate::sleec::syntax::tokens::code_tokens;
use crate::sleec::syntax::tree::{Item, ItemKind, Tree};

/// How such a comment starts.
pub(super) const LEFT_OUT: &str = "Left out: `";

impl Target<'_> {
    /// Finds the states that nothing reads, the groups, and the constants that are fractions. A
    /// priority that names a group is refused, and each use of a fraction is written out.
    pub fn find_unneeded(&mut self, tree: &Tree) {
        let mentions = tree.items().flat_map(|(_, item)| item.mentions());
        let read: FxHashSet<_> = mentions.map(|it| self.name(it.span)).collect();
        for (_, item) in tree.items() {
            let is_unneeded = match &item.kind {
                ItemKind::Group { .. } => true,
                ItemKind::Fluent(fluent) => !read.contains(&self.name(fluent.name)),
                ItemKind::Constant { name, .. } => self.names_fraction(*name),
                _ => false,
            };
            if !is_unneeded {
                continue;
            }
            self.unneeded.insert(item.span);
            let has_allow = allows_at(&self.spec.allows, item.span.start).next().is_some();
            if has_allow || !self.spec.attribution(item.span).markers.is_empty() {
                self.needs(Construct::Annotated, item.span);
            }
        }
    }
}

impl Printer<'_> {
    pub fn comment_out(&mut self, item: &Item) {
        let mut end = item.span.start;
        let mut words = code_tokens(self.source.text(), item.span).map(|token| {
            let space = if token.span.start > end { " " } else { "" };
            end = token.span.end;
            format!("{space}{}", self.source.slice(token.span))
        });
        // The backquotes keep a group that is called `wfcheck` from being read as a directive.
        let text = format!("// {LEFT_OUT}{}`", words.join(""));
        self.push_comment(Gap::Line, text.into(), true);
        self.drop_to(item.span.end);
    }
}
