//! What each of the other tools cannot express.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic, Diagnostics, quote};
use crate::base::source::{Source, Span};
use crate::sleec::spec::{MeasureKind, Spec};
use crate::sleec::syntax::tree::{Expression, ExpressionKind, ItemKind, Level, MeasureType, Tree};
use crate::sleec::syntax::words::{BlockKind, normalise};

/// The language of another tool, to which a file can be converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// That of LEGOS-SLEEC.
    Legos,
    /// That of SLEEC-TK.
    Tk,
}

impl Dialect {
    fn tool(self) -> &'static str {
        match self {
            Dialect::Legos => "LEGOS-SLEEC",
            Dialect::Tk => "SLEEC-TK",
        }
    }
}

/// The table of constructs: who lacks each, what it is called, and what to do about it.
macro_rules! constructs {
    ($($name:ident [$($dialect:ident),+] $what:literal $help:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub(super) enum Construct {
            $($name,)*
        }

        impl Construct {
            fn row(self) -> (&'static [Dialect], &'static str, &'static str) {
                match self {
                    $(Construct::$name => (&[$(Dialect::$dialect),+], $what, $help),)*
                }
            }
        }
    };
}

constructs! {
    NoDefinitions [Legos, Tk] "a file with no definitions" "define an event",
    NoRules [Legos, Tk] "a file with no rules" "add a rule",
    Guard [Legos, Tk] "a guard (`never`)" "forbid the event in the rules that could lead to it",
    Until [Legos, Tk] "`until` in a response" "give a time limit with `within`",
    ComparedConditions [Legos] "a comparison of two conditions" "say it with `and`, `or` and `not`",
    ZeroConstant [Legos] "a constant that is 0" "write 0 wherever the constant is used",
    HoldsFor [Legos] "a relation that lasts `for` a time" "end it with `until` and an event",
    Concerns [Tk] "concerns" "convert a copy of the file without this block",
    Purposes [Tk] "purposes" "convert a copy of the file without this block",
    Relations [Tk] "relations" "convert a copy of the file without this block",
    Actor [Tk] "who brings an event about" "say it in a comment: it changes no verdict",
    MeasureActor [Legos, Tk] "who sets a measure" "say it in a comment",
    Choice [Tk] "a choice with `else`" "keep one of the responses",
    Window [Tk] "a window that starts later" "give a deadline alone",
    Eventually [Tk] "`eventually`" "give a deadline with `within`",
    FallbackOfProhibition [Tk] "`otherwise` after a prohibition" "give it a rule of its own",
    Arithmetic [Tk] "arithmetic" "use one number, constant or measure",
    NegativeNumber [Tk] "a negative number" "count from a lower point",
    LargeNumber [Tk] "a number above 2147483647" "count in a larger unit",
    MeasuredDeadline [Tk] "a deadline that depends on a measure" "use a number or a constant",
    NamedWeeks [Tk] "a constant number of weeks" "count in days",
}

/// The keywords of SLEEC-TK that wfcheck allows as names.
const TK_KEYWORDS: [&str; 10] = [
    "event", "measure", "constant", "boolean", "numeric", "scale", "seconds", "minutes", "hours",
    "days",
];

/// LEGOS-SLEEC reads a name that starts with one of these as a continuation of the item before.
const LEGOS_LINKS: [&str; 5] = ["else", "otherwise", "eventually", "then", "while"];

/// The dialect to write, if any, and an error for each construct met so far that it lacks.
pub(super) struct Target<'a> {
    pub dialect: Option<Dialect>,
    source: &'a Source,
    measures: FxHashMap<&'a str, &'a MeasureKind>,
    /// How many things of any kind have each name.
    name_counts: FxHashMap<Cow<'a, str>, usize>,
    errors: Diagnostics,
}

impl<'a> Target<'a> {
    pub fn new(dialect: Option<Dialect>, source: &'a Source, tree: &Tree, spec: &'a Spec) -> Self {
        let measures = spec.measures.iter().map(|it| (&*it.item.name, &it.kind)).collect();
        let (name_counts, errors) = Default::default();
        let mut target = Target { dialect, source, measures, name_counts, errors };
        if dialect.is_some() {
            target.check_blocks(tree);
            target.count_names(tree);
        }
        target
    }

    fn check_blocks(&mut self, tree: &Tree) {
        let has = |wanted| tree.items().any(|(kind, _)| kind == wanted);
        if !has(BlockKind::Definitions) {
            self.needs(Construct::NoDefinitions, Span::default());
        }
        if !has(BlockKind::Rules) {
            self.needs(Construct::NoRules, Span::default());
        }
        for block in tree.blocks.iter().filter(|block| !block.items.is_empty()) {
            let construct = match block.kind {
                BlockKind::Definitions | BlockKind::Rules => continue,
                BlockKind::Concerns => Construct::Concerns,
                BlockKind::Purposes => Construct::Purposes,
                BlockKind::Relations => Construct::Relations,
            };
            self.needs(construct, block.start.unwrap_or_default());
        }
    }

    fn count_names(&mut self, tree: &Tree) {
        for (_, item) in tree.items() {
            let levels = match &item.kind {
                ItemKind::Measure { kind: MeasureType::Scale(levels), .. } => &levels[..],
                _ => &[],
            };
            for name in levels.iter().copied().chain(item.name()) {
                *self.name_counts.entry(self.name(name)).or_default() += 1;
            }
        }
    }

    /// Reports `construct` if the dialect lacks it.
    pub fn needs(&mut self, construct: Construct, span: Span) {
        let (lacking, what, help) = construct.row();
        if self.dialect.is_some_and(|dialect| lacking.contains(&dialect)) {
            self.refuse(span, &format!("cannot express {what}"), help);
        }
    }

    pub fn check_size(&mut self, digits: &str, span: Span) {
        if digits.parse::<i32>().is_err() {
            self.needs(Construct::LargeNumber, span);
        }
    }

    pub fn check_spelling(&mut self, span: Span) {
        let Some(dialect) = self.dialect else { return };
        let (name, is_tk) = (self.name(span), dialect == Dialect::Tk);
        let is_allowed = |c: char| c == '_' || c.is_alphanumeric() && (c.is_ascii() || !is_tk);
        if !name.chars().all(is_allowed) || name.starts_with(char::is_numeric) {
            let letters = if is_tk { "the letters A to Z" } else { "letters" };
            self.refuse_name(span, &format!("use {letters}, digits and `_`, with no digit first"));
        } else if is_tk && TK_KEYWORDS.contains(&&*name) {
            self.refuse_name(span, "it is a keyword there: rename it");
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
            && let Some(word) = keywords.iter().find(|it| self.source.slice(span).starts_with(*it))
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
            let problem = format!("cannot tell which {} is meant", quote(self.source.slice(span)));
            self.refuse(span, &problem, "give each level, definition and rule a name of its own");
        }
    }

    pub fn is_measure(&self, name: Span) -> bool {
        self.measures.contains_key(&*self.name(name))
    }

    fn is_boolean(&self, name: Span) -> bool {
        self.measures.get(&*self.name(name)) == Some(&&MeasureKind::Boolean)
    }

    pub fn is_condition(&self, expression: &Expression) -> bool {
        match &expression.kind {
            ExpressionKind::Truth(_) | ExpressionKind::Not(_) => true,
            ExpressionKind::Number | ExpressionKind::Negative(_) => false,
            ExpressionKind::Name(name) => self.is_boolean(*name),
            ExpressionKind::Parenthesised(inner) => self.is_condition(inner),
            ExpressionKind::Chain(level, ..) => *level <= Level::Comparison,
        }
    }

    pub fn finish(self) -> Result<(), Vec<Diagnostic>> {
        if self.errors.has_errors() { Err(self.errors.in_file_order()) } else { Ok(()) }
    }

    fn name(&self, span: Span) -> Cow<'a, str> {
        normalise(self.source.slice(span))
    }

    fn refuse_name(&mut self, span: Span, help: &str) {
        let problem = format!("cannot read the name {}", quote(self.source.slice(span)));
        self.refuse(span, &problem, help);
    }

    fn refuse(&mut self, span: Span, problem: &str, help: &str) {
        if let Some(dialect) = self.dialect {
            let message = format!("{} {problem}", dialect.tool());
            self.errors.push(Diagnostic::new(Code::Inexpressible, span, message).with_help(help));
        }
    }
}
