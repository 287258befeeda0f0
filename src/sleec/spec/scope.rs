//! The names that a file defines, and what a mention of one refers to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::literal::decimal;
use super::reading::Reading;
use super::undefined::no_definitions;
use super::{Actor, CalendarUnits, EventId, EventRef, FixedPoint, Fluent, MeasureId};
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics, clip, quote};
use crate::base::source::{Source, Span};
use crate::base::suggest::Suggester;
use crate::sleec::syntax::tokens::code_tokens;
use crate::sleec::syntax::tree::{ConstantValue, ItemKind, MeasureType, Tree};
use crate::sleec::syntax::trigger_on_condition;
use crate::sleec::syntax::words::{BlockKind, normalise};

/// Names in the order of their definitions, which keeps suggestions the same from run to run.
pub(super) struct Names<'a, T> {
    entries: Vec<Defined<'a, T>>,
    index: FxHashMap<Cow<'a, str>, usize>,
}

pub(super) struct Defined<'a, T> {
    pub name: Cow<'a, str>,
    pub span: Span,
    pub value: T,
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Names { entries: Vec::new(), index: FxHashMap::default() }
    }
}

impl<'a, T> Names<'a, T> {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&Defined<'a, T>> {
        self.position(name).map(|position| &self.entries[position])
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Defined<'a, T>> {
        self.position(name).map(|position| &mut self.entries[position])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.name)
    }

    /// Adds a name, unless it is taken: then it gives the first definition.
    pub fn define(
        &mut self,
        name: Cow<'a, str>,
        span: Span,
        value: T,
    ) -> Option<&mut Defined<'a, T>> {
        match self.index.entry(name.clone()) {
            Entry::Occupied(first) => Some(&mut self.entries[*first.get()]),
            Entry::Vacant(vacant) => {
                vacant.insert(self.entries.len());
                self.entries.push(Defined { name, span, value });
                None
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Boolean,
    Numeric,
    Decimal,
    /// Measures with the same levels in the same order share a scale.
    Scale(usize),
}

/// Where a level stands in the first scale that has it.
#[derive(Clone, Copy)]
struct LevelPlace {
    position: usize,
    /// A later definition that puts it elsewhere.
    disputed_at: Option<Span>,
}

pub(super) struct Scope<'a> {
    pub source: &'a Source,
    pub reading: Reading,
    pub diagnostics: &'a mut Diagnostics,
    events: Names<'a, Option<Actor>>,
    measures: Names<'a, (Type, Option<Actor>)>,
    /// A state has no value until its events are resolved, nor if that fails.
    pub fluents: Names<'a, Option<Arc<Fluent>>>,
    /// A constant whose definition has an error has no value.
    pub constants: Names<'a, Option<FixedPoint>>,
    /// The numeric measures that are compared with a fraction, each with the first such place.
    pub read_as_decimal: BTreeMap<MeasureId, Span>,
    pub calendar_durations: BTreeMap<Span, CalendarUnits>,
    scales: Vec<Names<'a, ()>>,
    levels: Names<'a, LevelPlace>,
    /// Names that get no second error for being undeclared: the words of definitions that did not
    /// parse, and all the names of a file with no definitions.
    unread: FxHashSet<Cow<'a, str>>,
    pub suggester: Suggester,
}

impl<'a> Scope<'a> {
    pub fn new(
        source: &'a Source,
        tree: &Tree,
        reading: Reading,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut scope = Scope {
            source,
            reading,
            diagnostics,
            events: Names::default(),
            measures: Names::default(),
            fluents: Names::default(),
            constants: Names::default(),
            read_as_decimal: BTreeMap::new(),
            calendar_durations: BTreeMap::new(),
            scales: Vec::new(),
            levels: Names::default(),
            unread: FxHashSet::default(),
            suggester: Suggester::default(),
        };
        let mut scales = FxHashMap::default();
        let (mut values, mut repeated_constants) = (Vec::new(), Vec::new());
        for (block, item) in tree.items() {
            match &item.kind {
                &ItemKind::Event { name, actor } => {
                    let actor = actor.map(|(actor, _)| actor);
                    let first = scope.events.define(scope.name(name), name, actor);
                    let first = first.map(|first| (first.span, first.value == actor));
                    scope.check_unique(name, first);
                }
                &ItemKind::Measure { name, ref kind, actor } => {
                    let value = (scope.measure_type(kind, &mut scales), actor.map(|it| it.0));
                    let first = scope.measures.define(scope.name(name), name, value);
                    let first = first.map(|first| (first.span, first.value == value));
                    scope.check_unique(name, first);
                }
                ItemKind::Fluent(fluent) => {
                    let name = fluent.name;
                    if scope.fluents.define(scope.name(name), name, None).is_none() {
                        scope.check_unique(name, None);
                    }
                }
                &ItemKind::Constant { name, value } => {
                    if scope.constants.define(scope.name(name), name, None).is_some() {
                        repeated_constants.push((name, value));
                    } else {
                        values.push(value);
                        scope.check_unique(name, None);
                    }
                }
                ItemKind::Unread if block == BlockKind::Definitions => {
                    let words = code_tokens(source.text(), item.span);
                    scope.unread.extend(words.map(|word| normalise(source.slice(word.span))));
                }
                _ => {}
            }
        }
        scope.evaluate_constants(&values);
        for (name, value) in repeated_constants {
            scope.check_repeated_constant(name, value);
        }
        if let Some((error, mentions)) = no_definitions(tree, source) {
            scope.diagnostics.push(error);
            scope.unread.extend(mentions.iter().map(|it| normalise(source.slice(it.span))));
        }
        scope
    }

    /// Whether the event or measure that is defined with the name at `span` was defined before.
    pub fn is_repeated(&self, span: Span) -> bool {
        self.definitions_of(&self.name(span)).all(|(_, first)| first != span)
    }

    pub fn name(&self, span: Span) -> Cow<'a, str> {
        normalise(self.source.slice(span))
    }

    pub fn quote(&self, span: Span) -> String {
        quote(self.source.slice(span))
    }

    /// Reports an error, in place of the value that could not be made.
    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }

    /// `first` is an earlier definition of the same kind and name, and whether it says the same.
    pub fn check_unique(&mut self, span: Span, first: Option<(Span, bool)>) {
        if let Some((first, agrees)) = first {
            let (code, how, help) = match agrees {
                true => (Code::RepeatedDefinition, "in the same way", "remove one of the two"),
                false => (
                    Code::DuplicateDefinition,
                    "and the two differ",
                    "remove one of the two, or rename it",
                ),
            };
            let message = format!("{} is defined twice, {how}", self.quote(span));
            let repeat = Diagnostic::new(code, span, message);
            let repeat = repeat.with_related(first, "first defined here").with_help(help);
            return self.diagnostics.push(repeat);
        }
        let name = self.name(span);
        let other = self.definitions_of(&name).find(|&(_, other)| other != span);
        if let Some((what, other)) = other {
            // A condition could mean either a state or a measure or constant of its name.
            let is_value =
                self.measures.get(&name).is_some() || self.constants.get(&name).is_some();
            let is_ambiguous = is_value && self.fluents.get(&name).is_some();
            let code = if is_ambiguous { Code::DuplicateDefinition } else { Code::DuplicateName };
            let message = format!("{} is already the name of {what}", quote(&name));
            let repeat = Diagnostic::new(code, span, message)
                .with_related(other, "first used here")
                .with_help("rename one of the two, so that readers can tell them apart");
            self.diagnostics.push(repeat);
        }
    }

    fn check_repeated_constant(&mut self, name: Span, value: ConstantValue) {
        let value = match value {
            ConstantValue::Number { negative, digits } => self.signed(negative, digits),
            ConstantValue::Name(other) => match self.constants.get(&self.name(other)) {
                Some(other) => other.value,
                None => self.misused(other, Wanted::Constant),
            },
        };
        // A constant with no value has had its error.
        if let Some(&Defined { span, value: Some(first), .. }) =
            self.constants.get(&self.name(name))
            && let Some(value) = value
        {
            self.check_unique(name, Some((span, first == value)));
        }
    }

    fn signed(&mut self, negative: bool, digits: Span) -> Option<FixedPoint> {
        self.literal(digits)?.checked_mul(if negative { -1 } else { 1 }.into())
    }

    fn definitions_of(&self, name: &str) -> impl Iterator<Item = (&'static str, Span)> + use<> {
        let definitions = [
            self.events.get(name).map(|event| ("an event", event.span)),
            self.measures.get(name).map(|measure| ("a measure", measure.span)),
            self.fluents.get(name).map(|fluent| ("a state", fluent.span)),
            self.constants.get(name).map(|constant| ("a constant", constant.span)),
        ];
        definitions.into_iter().flatten()
    }

    fn measure_type(
        &mut self,
        kind: &MeasureType,
        known: &mut FxHashMap<Vec<Cow<'a, str>>, usize>,
    ) -> Type {
        let levels = match kind {
            MeasureType::Boolean => return Type::Boolean,
            MeasureType::Numeric => return Type::Numeric,
            MeasureType::Decimal => return Type::Decimal,
            MeasureType::Scale(levels) => levels,
        };
        let mut scale = Names::default();
        for (position, &span) in levels.iter().enumerate() {
            let place = LevelPlace { position, disputed_at: None };
            if let Some(first) = scale.define(self.name(span), span, ()) {
                self.check_unique(span, Some((first.span, false)));
            } else if let Some(first) = self.levels.define(self.name(span), span, place)
                && first.value.position != position
            {
                first.value.disputed_at.get_or_insert(span);
            }
        }
        let names = levels.iter().map(|&level| self.name(level)).collect();
        Type::Scale(*known.entry(names).or_insert_with(|| {
            self.scales.push(scale);
            self.scales.len() - 1
        }))
    }

    /// Follows each chain of constants once, and without recursion: a chain may be very long.
    fn evaluate_constants(&mut self, values: &[ConstantValue]) {
        let mut reached_from = vec![None; values.len()];
        for first in 0..values.len() {
            let mut chain = Vec::new();
            let mut current = first;
            let value = loop {
                let Defined { span, value, .. } = self.constants.entries[current];
                match reached_from[current] {
                    Some(start) if start == first => break self.circular_constant(span),
                    Some(_) => break value,
                    None => reached_from[current] = Some(first),
                }
                chain.push(current);
                match values[current] {
                    ConstantValue::Number { negative, digits } => {
                        break self.signed(negative, digits);
                    }
                    ConstantValue::Name(name) => match self.constants.position(&self.name(name)) {
                        Some(next) => current = next,
                        None => break self.misused(name, Wanted::Constant),
                    },
                }
            };
            for constant in chain {
                self.constants.entries[constant].value = value;
            }
        }
    }

    fn circular_constant(&mut self, span: Span) -> Option<FixedPoint> {
        let message = format!("the constant {} is defined in terms of itself", self.quote(span));
        let error = Diagnostic::new(Code::CircularConstant, span, message);
        self.fail(error.with_help("give one of the constants in the circle a number"))
    }

    pub fn literal(&mut self, span: Span) -> Option<FixedPoint> {
        decimal(self.source.slice(span), span).map_or_else(|error| self.fail(*error), Some)
    }

    pub fn event(&mut self, span: Span, wanted: Wanted) -> Option<EventRef> {
        match self.events.position(&self.name(span)) {
            Some(index) => Some(EventRef { id: EventId::new(index), span }),
            None => self.misused(span, wanted),
        }
    }

    pub fn measure(&self, name: &str) -> Option<(MeasureId, Type)> {
        let index = self.measures.position(name)?;
        Some((MeasureId::new(index), self.measures.entries[index].value.0))
    }

    /// The name and declared type of a measure.
    pub fn measure_at(&self, id: MeasureId) -> (&str, Type) {
        let Defined { name, value, .. } = &self.measures.entries[id.index()];
        (name, value.0)
    }

    pub fn is_only_an_event(&self, span: Span) -> bool {
        let name = self.name(span);
        self.events.get(&name).is_some() && self.definitions_of(&name).count() == 1
    }

    pub fn is_level(&self, span: Span) -> bool {
        self.levels.get(&self.name(span)).is_some()
    }

    /// The position of a level that is compared with `measure`, whose scale is `scale`.
    pub fn level(&mut self, span: Span, measure: MeasureId, scale: usize) -> Option<i64> {
        let name = self.name(span);
        if let Some(position) = self.scales[scale].position(&name) {
            return Some(position as i64);
        }
        let Some(&Defined { span: defined_at, value: place, .. }) = self.levels.get(&name) else {
            return self.misused(span, Wanted::Level(scale));
        };
        let measure = quote(&self.measures.entries[measure.index()].name);
        let message = format!("{} is not a level of {measure}", quote(&name));
        if let Some(other) = place.disputed_at {
            let message = format!("{message}, and the scales that have it disagree on its place");
            let error = Diagnostic::new(Code::AmbiguousLevel, span, message)
                .with_related(defined_at, "it has one place here")
                .with_related(other, "and another here");
            return self.fail(error.with_help(self.list_levels(scale)));
        }
        let warning = Diagnostic::new(Code::ForeignLevel, span, message)
            .with_related(defined_at, "it belongs to this scale");
        self.diagnostics.push(match self.scales[scale].entries.get(place.position) {
            Some(own) => {
                let help = format!("it is read as {}, which has the same place", quote(&own.name));
                let warning = warning.with_help(help);
                if clip(&own.name) == own.name {
                    warning.with_replacement(span, &*own.name)
                } else {
                    warning
                }
            }
            None => warning.with_help(format!("it is read as above every level of {measure}")),
        });
        Some(place.position as i64)
    }

    /// Warns that measures with different scales are compared by position. It is an error if that
    /// would make a level unequal to itself.
    pub fn compare_scales(&mut self, sides: [(MeasureId, usize); 2], span: Span) -> Option<()> {
        let [left, right] = sides.map(|(measure, _)| &self.measures.entries[measure.index()]);
        let message =
            format!("{} and {} have different scales", quote(&left.name), quote(&right.name));
        let mut scales = sides.map(|(_, scale)| &self.scales[scale]);
        scales.sort_by_key(|scale| scale.entries.len());
        let [shorter, longer] = scales;
        let disputed = shorter.entries.iter().enumerate().find_map(|(position, level)| {
            let other = longer.position(&level.name).filter(|&other| other != position)?;
            Some((level, longer.entries[other].span))
        });
        if let Some((level, other)) = disputed {
            let message =
                format!("{message}, which disagree on the place of {}", quote(&level.name));
            let error = Diagnostic::new(Code::AmbiguousLevel, span, message)
                .with_related(level.span, "it has one place here")
                .with_related(other, "and another here");
            return self.fail(error.with_help("compare each with a level of its own"));
        }
        let [one, other] = sides.map(|(_, scale)| quote(&self.scales[scale].entries[0].name));
        let warning = Diagnostic::new(Code::ForeignLevel, span, message)
            .with_related(left.span, "one scale is here")
            .with_related(right.span, "and the other here")
            .with_help(format!(
                "they are compared by position, so {one} counts as equal to {other}"
            ));
        self.diagnostics.push(warning);
        Some(())
    }

    pub fn list_levels(&self, scale: usize) -> String {
        const MOST_LISTED: usize = 12;
        let scale = &self.scales[scale];
        let listed: Vec<_> = scale.names().take(MOST_LISTED).map(quote).collect();
        let more = if scale.entries.len() > MOST_LISTED { ", …" } else { "" };
        format!("its levels are {}{more}", listed.join(", "))
    }

    /// Reports a name that is not defined as what its place needs.
    pub fn misused<T>(&mut self, span: Span, wanted: Wanted) -> Option<T> {
        let name = self.name(span);
        if self.unread.contains(&name) || self.diagnostics.is_full() {
            return None;
        }
        let as_level = self.levels.get(&name).map(|level| ("a level of a scale", level.span));
        let Some((what, defined_at)) = self.definitions_of(&name).next().or(as_level) else {
            let error = self.undeclared(span, &name, wanted);
            return self.fail(error);
        };
        let is_value = self.measures.get(&name).is_some() || self.fluents.get(&name).is_some();
        let (code, help) = match wanted {
            Wanted::Trigger if is_value => {
                let is_boolean = self.measure(&name).is_none_or(|it| it.1 == Type::Boolean);
                let rest = if is_boolean { "" } else { " > …" };
                (Code::InvalidTrigger, trigger_on_condition(&format!("{{{}}}{rest}", clip(&name))))
            }
            Wanted::Event if self.fluents.get(&name).is_some() => {
                let help = "name an event that starts or ends it; the state itself can stand only \
                            in a condition, as in `never Film when not consented`";
                (Code::TypeMismatch, help.to_owned())
            }
            Wanted::Trigger | Wanted::Event => {
                (Code::TypeMismatch, "name something that happens, defined with `event`".to_owned())
            }
            Wanted::Level(scale) => (Code::TypeMismatch, self.list_levels(scale)),
            Wanted::Constant => {
                (Code::TypeMismatch, "a constant is a number or another constant".to_owned())
            }
            Wanted::Value if self.events.get(&name).is_some() => {
                let help = format!(
                    "a rule has one trigger event; to ask whether this one came earlier, write `{} happened`",
                    clip(&name)
                );
                (Code::TypeMismatch, help)
            }
            Wanted::Value => {
                let help =
                    format!("compare it with its measure, as in `{{risk}} = {}`", clip(&name));
                (Code::TypeMismatch, help)
            }
        };
        let message = format!("{} is {what}, but {} is needed here", quote(&name), wanted.noun());
        let error = Diagnostic::new(code, span, message).with_related(defined_at, "defined here");
        self.fail(error.with_help(help))
    }

    fn undeclared(&mut self, span: Span, name: &str, wanted: Wanted) -> Diagnostic {
        let suggester = &mut self.suggester;
        let (noun, nearest) = match wanted {
            Wanted::Trigger | Wanted::Event => {
                ("event", suggester.nearest(name, self.events.names()))
            }
            Wanted::Constant => ("constant", suggester.nearest(name, self.constants.names())),
            Wanted::Level(scale) => ("level", suggester.nearest(name, self.scales[scale].names())),
            Wanted::Value => {
                let names =
                    self.measures.names().chain(self.fluents.names()).chain(self.constants.names());
                let names = names.chain(self.levels.names()).chain(["true", "false"]);
                ("measure or constant", suggester.nearest(name, names))
            }
        };
        let message = format!("no {noun} is called {}", quote(name));
        let error = Diagnostic::new(Code::UndeclaredName, span, message);
        let name = clip(name);
        let definition = match (nearest, wanted) {
            (Some(nearest), _) => return error.suggesting(nearest),
            (None, Wanted::Value) if name.eq_ignore_ascii_case("overridden") => {
                return error.with_help(
                    "say which rule wins with `R1 overrides R2`; the other may then end in `if overridden then …`",
                );
            }
            (None, Wanted::Level(scale)) => return error.with_help(self.list_levels(scale)),
            (None, Wanted::Trigger | Wanted::Event) => format!("event {name}"),
            (None, Wanted::Constant) => format!("constant {name} = 5"),
            (None, Wanted::Value) => format!("measure {name}: …"),
        };
        error.with_help(format!("define it between `def_start` and `def_end`: `{definition}`"))
    }
}

/// What the place of a name calls for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    /// The event of a trigger.
    Trigger,
    Event,
    Constant,
    /// A measure or a constant.
    Value,
    Level(usize),
}

impl Wanted {
    fn noun(self) -> &'static str {
        match self {
            Wanted::Trigger | Wanted::Event => "an event",
            Wanted::Constant => "a constant",
            Wanted::Value => "a measure or a constant",
            Wanted::Level(_) => "a level",
        }
    }
}
