//! The names that each of the other tools cannot take.

use std::borrow::Cow;
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::{Construct, Dialect, Target};
use crate::base::diagnostic::quote;
use crate::base::source::Span;
use crate::sleec::syntax::tree::{ItemKind, MeasureType, Tree};
use crate::sleec::syntax::words::BlockKind;

/// The keywords of SLEEC-TK that wfcheck allows as names, and the names that its validator refuses.
const TK_RESERVED: &str =
    "event measure constant boolean numeric scale seconds minutes hours days STOP P Q c d";

/// SLEEC-TK copies every name into a CSP script, in which these already have a meaning.
const CSP_RESERVED: &str = "if let channel datatype subtype nametype assert include external \
    transparent module exports endmodule instance print Timed SKIP WAIT RUN CHAOS DIV Events Bool \
    Int True False union inter diff member prioritise timed_priority tock wait core_int \
    Capabilities Measures OneStep USTOP TSTOP TSKIP UInt EndBy Deadline StartBy EDeadline TimeOut \
    TimedInterrupt TimedInterruptSeq TRUN TCHAOS TDeadlock MS MTrigger Memory Mem Provide";

/// SLEEC-TK makes further names in that script by putting these before the name of a rule, of any
/// measure and of a scale measure.
const TK_RULE_PREFIXES: &str = "A Trigger Monitoring SLEEC";
const TK_MEASURE_PREFIXES: &str = "v i_ Mem_ Env VEnv";
const TK_SCALE_PREFIXES: &str = "ST STle STeq STlt STgt STne STge";

/// LEGOS-SLEEC reads a name that starts with one of these as a continuation of the item before.
const LEGOS_LINKS: [&str; 5] = ["else", "otherwise", "eventually", "then", "while"];

fn is_among(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

fn levels(item: &ItemKind) -> &[Span] {
    match item {
        ItemKind::Measure { kind: MeasureType::Scale(levels), .. } => levels,
        _ => &[],
    }
}

impl<'a> Target<'a> {
    /// Refuses the names that clash with one another, or with the tool's own.
    pub fn check_names(&mut self, tree: &Tree) {
        let made = if self.dialect == Some(Dialect::Tk) {
            self.tk_names(tree)
        } else {
            FxHashSet::default()
        };
        let mut positions: FxHashMap<Cow<'a, str>, usize> = FxHashMap::default();
        let mut defined = FxHashSet::default();
        for (block, item) in tree.items() {
            if self.unneeded.contains(&item.span) {
                continue;
            }
            if let Some(name) = item.name().filter(|_| block == BlockKind::Definitions)
                && !defined.insert((discriminant(&item.kind), self.name(name)))
            {
                self.needs(Construct::RepeatedDefinition, name);
                continue;
            }
            for span in item.name().into_iter().chain(levels(&item.kind).iter().copied()) {
                let name = self.name(span);
                let count = self.name_counts.entry(name.clone()).or_default();
                *count += 1;
                if self.dialect == Some(Dialect::Tk) && *count > 1 {
                    self.refuse_shared_name(span);
                } else if made.contains(&*name) {
                    self.refuse_name(span, "it makes this name from another one: rename either");
                }
            }
            for (position, &level) in levels(&item.kind).iter().enumerate() {
                if *positions.entry(self.name(level)).or_insert(position) != position {
                    self.needs(Construct::MovedLevel, level);
                }
            }
            if let &[only] = levels(&item.kind) {
                self.needs(Construct::SingleLevel, only);
            }
            self.check_legos_definition(&item.kind);
        }
    }

    fn tk_names(&self, tree: &Tree) -> FxHashSet<String> {
        let mut made = FxHashSet::default();
        for (_, item) in tree.items() {
            let (name, prefixes) = match &item.kind {
                ItemKind::Rule(rule) => (rule.name, [TK_RULE_PREFIXES, ""]),
                ItemKind::Measure { name, kind: MeasureType::Scale(_), .. } => {
                    (*name, [TK_MEASURE_PREFIXES, TK_SCALE_PREFIXES])
                }
                ItemKind::Measure { name, .. } => (*name, [TK_MEASURE_PREFIXES, ""]),
                _ => continue,
            };
            let prefixes = prefixes.into_iter().flat_map(str::split_whitespace);
            made.extend(prefixes.map(|prefix| format!("{prefix}{}", self.name(name))));
        }
        made
    }

    /// LEGOS-SLEEC keeps a state's measures in an event `Measure`, beside a field `time`, and makes
    /// each scale a type, beside `int` and `bool`.
    fn check_legos_definition(&mut self, item: &ItemKind) {
        let (name, reserved) = match item {
            ItemKind::Event { name, .. } => (*name, "Measure"),
            ItemKind::Measure { name, kind: MeasureType::Scale(_), .. } => {
                (*name, "time presence int bool")
            }
            ItemKind::Measure { name, .. } => (*name, "time presence"),
            _ => return,
        };
        if self.dialect == Some(Dialect::Legos) && is_among(reserved, &self.name(name)) {
            self.refuse_reserved_name(name);
        }
    }

    pub fn check_spelling(&mut self, span: Span) {
        let Some(dialect) = self.dialect else { return };
        let (name, is_tk) = (self.name(span), dialect == Dialect::Tk);
        let is_allowed = |c: char| c == '_' || c.is_alphanumeric() && (c.is_ascii() || !is_tk);
        let is_bad_start = |c: char| c.is_numeric() || is_tk && c == '_';
        if !name.chars().all(is_allowed) || name.starts_with(is_bad_start) {
            let help = match is_tk {
                true => "use the letters A to Z, digits and `_`, with a letter first",
                false => "use letters, digits and `_`, with no digit first",
            };
            self.refuse_name(span, help);
        } else if is_tk && (is_among(TK_RESERVED, &name) || is_among(CSP_RESERVED, &name)) {
            self.refuse_reserved_name(span);
        }
    }

    pub fn check_item_name(&mut self, span: Span) {
        self.check_prefix(span, &LEGOS_LINKS);
    }

    pub fn check_demanded_event(&mut self, span: Span) {
        self.check_prefix(span, &["not"]);
    }

    fn check_prefix(&mut self, span: Span, keywords: &[&str]) {
        if self.dialect == Some(Dialect::Legos)
            && let Some(word) = keywords.iter().find(|it| self.name(span).starts_with(*it))
        {
            self.refuse_name(span, &format!("it would read `{word}` as a word here: rename it"));
        }
    }

    /// Refuses a shared name, which LEGOS-SLEEC cannot resolve unless it is a Boolean measure's.
    pub fn check_mention(&mut self, span: Span) {
        if self.dialect == Some(Dialect::Legos)
            && !self.is_boolean(span)
            && self.name_counts.remove(&self.name(span)).is_some_and(|count| count > 1)
        {
            self.refuse_shared_name(span);
        }
    }

    fn refuse_shared_name(&mut self, span: Span) {
        let problem = format!("cannot tell which {} is meant", quote(&self.name(span)));
        self.refuse(span, &problem, "give each level, definition and rule a name of its own");
    }

    fn refuse_reserved_name(&mut self, span: Span) {
        self.refuse_name(span, "it is reserved there: rename it");
    }

    fn refuse_name(&mut self, span: Span, help: &str) {
        self.refuse(span, &format!("cannot read the name {}", quote(&self.name(span))), help);
    }
}
