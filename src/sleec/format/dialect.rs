//! What each of the other tools cannot express.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::base::source::{Source, Span};
use crate::sleec::obligation::Node;
use crate::sleec::spec::{
    Condition, ConditionKind, DutyKind, Limit, MeasureKind, Number, Reading, RelationKind, Rule,
    Spec,
};
use crate::sleec::syntax::tree::{
    ConstantValue, Duty, Expression, ExpressionKind, ItemKind, Level, Tree,
};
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
    pub(super) fn reading(self) -> Reading {
        match self {
            Dialect::Legos => Reading::Legos,
            Dialect::Tk => Reading::Tk,
        }
    }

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
    RepeatedDefinition [Legos, Tk] "a definition that is repeated" "remove it",
    Guard [Legos, Tk] "a guard (`never`)" "forbid the event in the rules that could lead to it",
    Until [Legos, Tk] "`until` in a response" "give a time limit with `within`",
    ComparedConditions [Legos, Tk] "a comparison of two conditions" "say it with `and`, `or` and `not`",
    FallbackOfLastingProhibition [Legos, Tk] "`otherwise` after a prohibition with a limit" "give it a rule of its own",
    Priority [Legos, Tk] "a priority (`overrides`)" "give the lower rule an `unless` for the cases in which it gives way",
    IfOverridden [Legos, Tk] "`if overridden`" "give the rule an `unless … then` for the cases in which it gives way",
    State [Legos, Tk] "a state" "declare a `boolean` measure, which no event will then set",
    Happened [Legos, Tk] "`happened`" "declare a `boolean` measure that the system keeps up to date",
    Count [Legos, Tk] "`count of`" "declare a `numeric` measure that the system keeps up to date",
    Quota [Legos, Tk] "`at most`" "count in a `numeric` measure, and test it in the rules that demand the event",
    Rise [Legos, Tk] "`becomes true`" "declare an event for that moment",
    Every [Legos, Tk] "`every`" "declare an event for each time that it falls due, and give a deadline with `within`",
    Decimal [Legos, Tk] "a measure with decimals" "count in a smaller unit, with a `numeric` measure and whole numbers",
    Annotated [Legos, Tk] "this item, and leaving it out would give its `wfcheck:` comment to another" "remove the item and that comment",
    Truth [Legos] "`true` or `false`" "simplify the condition, or leave it out",
    ZeroConstant [Legos] "a constant that is 0" "write 0 wherever the constant is used",
    MovedLevel [Legos] "a level that has another place on another scale" "give each level a name of its own",
    HoldsFor [Legos] "a relation that lasts `for` a time" "end it with `until` and an event",
    HoldsForEver [Legos] "a relation that lasts for ever" "end it with `until` and an event",
    ConditionalSpan [Legos] "a condition on the start or end of a relation" "use an event alone",
    UnfixedTkProhibition [Legos] "SLEEC-TK's reading of an empty or measured prohibition" "give it a fixed length of 1 second or more",
    Concerns [Tk] "concerns" "convert a copy of the file without this block",
    Purposes [Tk] "purposes" "convert a copy of the file without this block",
    Relations [Tk] "relations" "convert a copy of the file without this block",
    Actor [Tk] "who brings an event about" "say it in a comment: it changes no verdict",
    MeasureActor [Legos, Tk] "who sets a measure" "say it in a comment",
    Choice [Tk] "a choice with `else`" "keep one of the responses",
    Window [Tk] "a window that starts later" "give a deadline alone",
    EndlessProhibition [Tk] "a prohibition with no end" "give a time limit with `within`",
    FallbackAtDeadline [Tk] "this `otherwise`, since it would not accept the event at the deadline itself" "keep one of the responses",
    FallbackWithoutDeadline [Tk] "`otherwise` after a demand with no `within`" "keep one of the responses",
    NestedDefeater [Tk] "a defeater within a defeater's response, which it would ignore" "put it after the outer defeater, with both conditions joined by `and`",
    OwnTrigger [Tk] "a response about the rule's own trigger" "use another event",
    ComparedScales [Tk] "a comparison of two scale measures" "compare each with its levels",
    ForeignLevel [Tk] "a comparison of a scale measure with anything but its own levels" "name one of its levels",
    SingleLevel [Tk] "a scale with only one level" "add a level",
    LongTime [Tk] "a time of more than 2147483647 seconds" "give a shorter limit",
    FallbackOfProhibition [Tk] "`otherwise` after a prohibition" "give it a rule of its own",
    Arithmetic [Tk] "arithmetic" "use one number, constant or measure",
    Absolute [Tk] "`abs` of a measure, since it has no negative numbers" "declare a measure for the distance",
    NegativeNumber [Tk] "a negative number" "count from a lower point",
    LargeNumber [Tk] "a number above 2147483647" "count in a larger unit",
    MeasuredDeadline [Tk] "a deadline that depends on a measure" "use a number or a constant",
    NamedWeeks [Tk] "a constant number of weeks" "count in days",
}

/// The dialect to write, if any, and an error for each construct met so far that it lacks.
pub(super) struct Target<'a> {
    pub dialect: Option<Dialect>,
    /// The reading of the file, which may differ from that of the dialect.
    pub reading: Reading,
    source: &'a Source,
    pub spec: &'a Spec,
    /// The comparisons of numbers, by their spans.
    pub comparisons: FxHashMap<Span, &'a Condition>,
    /// The seconds of each length of time as it is written, by its span.
    pub lengths: FxHashMap<Span, Number>,
    /// The items that become comments.
    pub unneeded: FxHashSet<Span>,
    /// By the span of the duty's event.
    limits: FxHashMap<Span, &'a Limit>,
    constants: FxHashMap<Cow<'a, str>, ConstantValue>,
    measures: FxHashMap<&'a str, &'a MeasureKind>,
    /// How many things of any kind have each name.
    pub name_counts: FxHashMap<Cow<'a, str>, usize>,
    errors: Diagnostics,
}

impl<'a> Target<'a> {
    pub fn new(dialect: Option<Dialect>, source: &'a Source, tree: &Tree, spec: &'a Spec) -> Self {
        let states = spec.fluents.iter().map(|it| (&*it.item.name, &MeasureKind::Boolean));
        let measures = spec.measures.iter().map(|it| (&*it.item.name, &it.kind));
        let measures = measures.chain(states).collect();
        let (limits, constants, name_counts, errors) = Default::default();
        let mut target = Target {
            dialect,
            reading: spec.reading(),
            source,
            spec,
            comparisons: FxHashMap::default(),
            lengths: FxHashMap::default(),
            unneeded: FxHashSet::default(),
            limits,
            constants,
            measures,
            name_counts,
            errors,
        };
        if dialect.is_some() {
            target.index(tree, spec);
            target.find_unneeded(tree);
            target.check_blocks(tree);
            target.check_names(tree);
            target.check_triggers(spec);
        }
        target
    }

    fn check_blocks(&mut self, tree: &Tree) {
        if !tree.items().any(|(kind, _)| kind == BlockKind::Definitions) {
            self.needs(Construct::NoDefinitions, Span::default());
        }
        if self.spec.rules.is_empty() {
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

    fn index(&mut self, tree: &Tree, spec: &'a Spec) {
        let facts = spec.concerns.iter().chain(&spec.purposes).flat_map(|it| &it.facts);
        let parts = facts.clone().flat_map(|fact| &fact.parts);
        let of_facts = parts.clone().flat_map(Node::obligations);
        let duties = spec.rules.iter().flat_map(|rule| rule.norm.obligations()).chain(of_facts);
        for duty in duties {
            self.limits.insert(duty.event.span, &duty.limit);
            self.lengths.extend(duty.limit.durations().map(|it| (it.span, it.seconds.clone())));
            if let Limit::Within { to, .. } = &duty.limit
                && (self.reading, duty.polarity()) == (Reading::Tk, DutyKind::Prohibition)
            {
                // That reading has taken a second off.
                let written = Number::Sum(vec![to.seconds.clone(), Number::Constant(1)]);
                self.lengths.insert(to.span, written);
            }
        }
        for relation in &spec.relations {
            if let RelationKind::HoldsFor { duration, .. } = &relation.kind {
                self.lengths.insert(duration.span, duration.seconds.clone());
            }
        }
        let conditions = (spec.rules.iter().flat_map(Rule::conditions))
            .chain(facts.flat_map(|fact| &fact.trigger.condition))
            .chain(parts.flat_map(Node::defeaters).map(|it| &it.condition))
            .chain(spec.relations.iter().flat_map(|it| it.kind.conditions()));
        let comparisons = conditions
            .flat_map(Condition::atoms)
            .filter(|it| matches!(it.kind, ConditionKind::Compare(..)));
        self.comparisons = comparisons.map(|it| (it.span, it)).collect();
        for (_, item) in tree.items() {
            if let ItemKind::Constant { name, value } = item.kind {
                self.constants.insert(self.name(name), value);
            }
        }
    }

    /// Refuses a response about the rule's own trigger. Here the trigger itself meets or breaks it,
    /// but SLEEC-TK looks only at later occurrences.
    fn check_triggers(&mut self, spec: &Spec) {
        for rule in spec.rules.iter().filter(|rule| !rule.is_guard()) {
            for duty in rule.norm.obligations() {
                if rule.trigger.is_on(duty.event.id) {
                    self.needs(Construct::OwnTrigger, duty.head);
                }
            }
        }
    }

    /// The limit that a duty has in the file's reading.
    pub fn limit_of(&self, duty: &Duty) -> Option<&'a Limit> {
        self.limits.get(&duty.event).copied()
    }

    /// The number that a constant stands for: whether it is negative, and its digits.
    pub fn number_of(&mut self, value: ConstantValue) -> (bool, Span) {
        let (mut value, mut passed) = (value, Vec::new());
        loop {
            match value {
                ConstantValue::Name(other) => {
                    value = self.constants[&self.name(other)];
                    passed.push(self.name(other));
                }
                ConstantValue::Number { negative, digits } => {
                    // A long chain of names is then followed only once.
                    self.constants.extend(passed.into_iter().map(|name| (name, value)));
                    return (negative, digits);
                }
            }
        }
    }

    pub fn is_fraction(&self, digits: Span) -> bool {
        let decimals = self.source.slice(digits).split_once('.');
        decimals.is_some_and(|(_, decimals)| decimals.bytes().any(|digit| digit != b'0'))
    }

    /// Whether a name stands for a constant that is not whole.
    pub fn names_fraction(&mut self, name: Span) -> bool {
        if self.is_measure(name) || !self.constants.contains_key(&self.name(name)) {
            return false;
        }
        let (_, digits) = self.number_of(ConstantValue::Name(name));
        self.is_fraction(digits)
    }

    pub fn is_decimal(&self, name: Span) -> bool {
        self.measures.get(&*self.name(name)) == Some(&&MeasureKind::Decimal)
    }

    pub fn reads_decimal(&self, condition: &Condition) -> bool {
        condition.measures().into_iter().any(|id| self.spec[id].kind == MeasureKind::Decimal)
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

    pub fn is_measure(&self, name: Span) -> bool {
        self.measures.contains_key(&*self.name(name))
    }

    pub fn is_boolean(&self, name: Span) -> bool {
        self.measures.get(&*self.name(name)) == Some(&&MeasureKind::Boolean)
    }

    pub fn is_condition(&self, expression: &Expression) -> bool {
        match &expression.kind {
            ExpressionKind::Truth(_) | ExpressionKind::Not(_) | ExpressionKind::Happened(_) => true,
            ExpressionKind::Number
            | ExpressionKind::Negative(_)
            | ExpressionKind::Abs(_)
            | ExpressionKind::Count(_) => false,
            ExpressionKind::Name(name) => self.is_boolean(*name),
            ExpressionKind::Parenthesised(inner) => self.is_condition(inner),
            ExpressionKind::Chain(level, ..) => *level <= Level::Comparison,
        }
    }

    /// If one of two compared names is a scale measure, refuses the other unless it is one of its
    /// levels. Says whether one is.
    pub fn check_scale_comparison(&mut self, [left, right]: [Span; 2]) -> bool {
        let levels = |name: Span| match self.measures.get(&*self.name(name)).copied() {
            Some(MeasureKind::Scale(levels)) => Some(levels),
            _ => None,
        };
        match (levels(left), levels(right), left, right) {
            (None, None, ..) => return false,
            (Some(_), Some(_), ..) => self.needs(Construct::ComparedScales, left.to(right)),
            (Some(levels), None, _, other) | (None, Some(levels), other, _) => {
                let name = self.name(other);
                if !levels.iter().any(|level| *level == name) {
                    self.needs(Construct::ForeignLevel, other);
                }
            }
        }
        true
    }

    pub fn finish(self) -> Result<(), Vec<Diagnostic>> {
        if self.errors.has_errors() { Err(self.errors.in_file_order()) } else { Ok(()) }
    }

    pub fn name(&self, span: Span) -> Cow<'a, str> {
        normalise(self.source.slice(span))
    }

    pub fn refuse(&mut self, span: Span, problem: &str, help: &str) {
        if let Some(dialect) = self.dialect {
            let message = format!("{} {problem}", dialect.tool());
            self.errors.push(Diagnostic::new(Code::Inexpressible, span, message).with_help(help));
        }
    }
}
