//! Errors and warnings about the text of a file.

use crate::base::source::Span;

/// An error or a warning about one place in a file.
///
/// Its texts may quote the file, control characters included: whatever shows them escapes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// What is wrong, as a sentence without a capital or a full stop.
    pub message: String,
    /// Empty, at the start, when the fault is in the file as a whole.
    pub span: Span,
    /// A few words to set beside the span.
    pub label: Option<String>,
    /// Advice on how to mend it, which may run over several lines.
    pub help: Option<String>,
    /// Other places that bear on it, each with its label.
    pub related: Vec<(Span, String)>,
    /// An edit that probably mends it. An empty span inserts.
    pub replacement: Option<(Span, String)>,
    /// The reason, if a comment allows this warning.
    pub allowed: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($($severity:ident $code:ident $text:literal,)*) => {
        /// The kind of a diagnostic. Scripts match on its text, which therefore never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Code {
            $($code,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$code,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$code => $text,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Code::$code => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Error EmptyFile "empty-file",
    Error NotPlainText "not-plain-text",
    Error LimitExceeded "limit-exceeded",
    Error Syntax "syntax",
    Error UnbalancedBracket "unbalanced-bracket",
    Error UnclosedComment "unclosed-comment",
    Error BlockStructure "block-structure",
    Error InvalidTrigger "invalid-trigger",
    Error MissingUnit "missing-unit",
    Error InvalidNumber "invalid-number",
    Error InvalidDuration "invalid-duration",
    Error UndeclaredName "undeclared-name",
    Error DuplicateDefinition "duplicate-definition",
    Error TypeMismatch "type-mismatch",
    Error AmbiguousLevel "ambiguous-level",
    Error CircularConstant "circular-constant",
    Error CircularPriority "circular-priority",
    Error InvalidReading "invalid-reading",
    Error UnreadablePath "unreadable-path",
    Error NoInput "no-input",
    Error UnknownName "unknown-name",
    Error Inexpressible "inexpressible",
    Error NotFormatted "not-formatted",
    Warning DuplicateName "duplicate-name",
    Warning RepeatedDefinition "repeated-definition",
    Warning ForeignLevel "foreign-level",
    Warning ConstantAsLevel "constant-as-level",
    Warning ReadAsDecimal "read-as-decimal",
    Warning MixedAndOr "mixed-and-or",
    Warning OlderKeyword "older-keyword",
    Warning UnusedDefinition "unused-definition",
    Warning SimilarNames "similar-names",
    Warning EnvironmentDemand "environment-demand",
    Warning EnvironmentProhibition "environment-prohibition",
    Error UnguardedVariable "unguarded-variable",
    Error WrongArity "wrong-arity",
    Error Unsupported "unsupported",
    Warning InvalidAllow "invalid-allow",
    Warning UnusedAllow "unused-allow",
    Warning ImpossibleRelations "impossible-relations",
    Warning ImpossibleEvent "impossible-event",
    Warning ConstantCondition "constant-condition",
    Warning DeadDefeater "dead-defeater",
    Warning IdlePriority "idle-priority",
    Warning AssumedAway "assumed-away",
    Warning TkReading "tk-reading",
    Warning Unrealizable "unrealizable",
}

impl Code {
    pub fn needs_solver(self) -> bool {
        self >= Code::ImpossibleRelations
    }

    /// Whether other findings may be mere consequences of this one, which is therefore shown first.
    pub fn is_root(self) -> bool {
        matches!(self, Code::ImpossibleRelations | Code::ImpossibleEvent)
    }
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Diagnostic {
            severity: code.severity(),
            code,
            message: message.into(),
            span,
            label: None,
            help: None,
            related: Vec::new(),
            replacement: None,
            allowed: None,
        }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn with_related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn with_replacement(self, span: Span, text: impl Into<String>) -> Self {
        Diagnostic { replacement: Some((span, text.into())), ..self }
    }

    /// Offers `word` in place of the text that the diagnostic points at.
    pub fn suggesting(self, word: &str) -> Self {
        let span = self.span;
        self.with_help(format!("did you mean `{word}`?")).with_replacement(span, word)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Beyond this many errors, a file is something other than SLEEC and more would help nobody.
pub(crate) const MAX_ERRORS: usize = 1_000;

/// The diagnostics of one file, as they are found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostics {
    found: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if self.is_full() {
            return;
        }
        self.errors += usize::from(diagnostic.is_error());
        self.found.push(if self.is_full() {
            let message = format!("more than {MAX_ERRORS} errors, which is the limit");
            Diagnostic::new(Code::LimitExceeded, diagnostic.span, message)
                .with_help("mend those that are listed, and check the file again")
        } else {
            diagnostic
        });
    }

    pub fn is_full(&self) -> bool {
        self.errors > MAX_ERRORS
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn in_file_order(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|diagnostic| diagnostic.span.start);
        self.found
    }
}

/// Text from a file, in backticks, and cut short if it would swamp a message.
pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", clip(text))
}

/// The start of the first line of `text`, with an ellipsis if there is more.
pub(crate) fn clip(text: &str) -> String {
    const MOST_CHARACTERS: usize = 64;
    let in_line = |c: &char| !matches!(c, '\n' | '\r');
    let mut clipped: String = text.chars().take(MOST_CHARACTERS).take_while(in_line).collect();
    if clipped.len() < text.len() {
        clipped.push('…');
    }
    clipped
}
