//! From the bytes of a scenario file to its scenarios, by `grammar/scenario.pest`.

use itertools::Itertools;
use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;
use rustc_hash::FxHashMap;

use super::{Expectation, Scenario, Step};
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics, quote};
use crate::base::encoding;
use crate::base::source::{Source, Span};
use crate::base::suggest::{Suggester, nearest};
use crate::base::wording::list;
use crate::sleec::spec::{
    self, CalendarUnits, Duration, Duty, DutyKind, EventId, EventRef, Fluent, Limit, MeasureId,
    MeasureKind, Number, Spec,
};
use crate::sleec::syntax::words;
use crate::sleec::trace::Time;

const VERSION: &str = "1";
pub(crate) const LARGEST_FILE: usize = 1 << 20;
const FORMS: &str = "a line is one of these:\n\
    - scenario A name\n\
    - at 5 min: Event, measure = value, not flag\n\
    - after 2 min: Event\n\
    - must Event within 10 minutes (or `must not`, `may`)";

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/scenario.pest"]
struct Grammar;

/// A file of scenarios.
pub(crate) struct Script {
    pub source: Source,
    /// Empty if there are errors, unless any that are [sound](Needs::SoundScenarios) will do.
    pub scenarios: Vec<Scenario>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Steps,
    Expectations,
    /// Those with expectations and no error, even if others have errors.
    SoundScenarios,
}

type Reading<T> = Result<T, Box<Diagnostic>>;

pub(crate) fn read(bytes: &[u8], spec: &Spec, needs: Needs) -> Script {
    let decoded = match bytes.len() > LARGEST_FILE {
        true => {
            let message = "a scenario file may have at most 1 MiB";
            Err(error(Code::LimitExceeded, Span::default(), message, "split it into several files"))
        }
        false => encoding::decode(bytes),
    };
    let text = match decoded {
        Ok((text, _)) => text,
        Err(error) => {
            let source = Source::new(String::new());
            return Script { source, scenarios: Vec::new(), errors: vec![*error] };
        }
    };
    let mut reader = Reader::new(spec);
    let (mut errors, mut spoilt) = (Diagnostics::default(), Vec::new());
    let file = Grammar::parse(Rule::file, &text).expect("any text is a file");
    for piece in file.flatten().filter(|pair| pair.as_rule() == Rule::piece) {
        reader.offset = piece.as_span().start();
        if let Err(error) = reader.statement(piece.as_str().trim_end()) {
            errors.push(*error);
            // An error before the first scenario, such as another version, spoils all.
            spoilt.push(reader.scenarios.last().map(|it| it.span));
        }
    }
    let mut scenarios = reader.scenarios;
    if !errors.has_errors() {
        gaps(&scenarios, needs).for_each(|error| errors.push(error));
    }
    if errors.has_errors() {
        scenarios.retain(|it| {
            let is_whole = !it.steps.is_empty() && !it.expectations.is_empty();
            let is_spoilt = spoilt.iter().any(|span| span.is_none_or(|span| span == it.span));
            needs == Needs::SoundScenarios && is_whole && !is_spoilt
        });
    }
    Script { source: Source::new(text), scenarios, errors: errors.in_file_order() }
}

/// The errors for a file, or a scenario, that would pass only because it asks nothing.
fn gaps(scenarios: &[Scenario], needs: Needs) -> impl Iterator<Item = Diagnostic> {
    let first_step = "say what happens, as in `at 0: Event, measure = value`";
    let empty = (scenarios.is_empty())
        .then(|| error(Code::EmptyFile, Span::default(), "there is no scenario here", first_step));
    let unfinished = scenarios.iter().filter_map(move |it| {
        if it.steps.is_empty() {
            let message = "nothing happens in this scenario";
            return Some(error(Code::Syntax, it.span, message, first_step));
        }
        let help = "end it with a line that starts with `must`, `must not` or `may`";
        (needs != Needs::Steps && it.expectations.is_empty())
            .then(|| error(Code::Syntax, it.span, "this scenario expects nothing", help))
    });
    empty.into_iter().chain(unfinished).map(|error| *error)
}

fn error(
    code: Code,
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(code, span, message).with_help(help))
}

#[derive(Clone, Copy)]
enum Named {
    Event(EventId),
    Measure(MeasureId),
}

struct Reader<'s> {
    spec: &'s Spec,
    events: FxHashMap<&'s str, EventId>,
    measures: FxHashMap<&'s str, MeasureId>,
    suggester: Suggester,
    scenarios: Vec<Scenario>,
    /// Where the statement that is being read starts.
    offset: usize,
}

impl<'s> Reader<'s> {
    fn new(spec: &'s Spec) -> Self {
        let events = spec.events.iter().enumerate();
        let measures = spec.measures.iter().enumerate();
        Reader {
            spec,
            events: events.map(|(index, it)| (&*it.item.name, EventId::new(index))).collect(),
            measures: measures.map(|(index, it)| (&*it.item.name, MeasureId::new(index))).collect(),
            suggester: Suggester::default(),
            scenarios: Vec::new(),
            offset: 0,
        }
    }

    fn span(&self, pair: &Pair<Rule>) -> Span {
        let start = self.offset + pair.as_span().start();
        Span::new(start, start + pair.as_str().trim_end().len())
    }

    fn current(&mut self, span: Span) -> &mut Scenario {
        if self.scenarios.is_empty() {
            self.scenarios.push(Scenario { span, ..Scenario::default() });
        }
        self.scenarios.last_mut().expect("there is one")
    }

    fn statement(&mut self, text: &str) -> Reading<()> {
        let mut pairs = Grammar::parse(Rule::statement, text).map_err(|failure| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = failure.location;
            self.syntax_error(text, at)
        })?;
        let pair = pairs.next().expect("a statement has a kind");
        let (kind, span) = (pair.as_rule(), self.span(&pair));
        let parts = pair.into_inner().collect_vec();
        match kind {
            Rule::version if parts[1].as_str() == VERSION => {}
            Rule::version => {
                let message = format!("this wfcheck reads only version {VERSION} of scenarios");
                return Err(error(Code::Syntax, span, message, "use a newer wfcheck"));
            }
            Rule::heading => {
                let name =
                    parts[1].as_str().trim_end_matches(':').trim().trim_matches(['"', '“', '”']);
                let name = Some(name.to_owned());
                self.scenarios.push(Scenario { name, span, ..Scenario::default() });
            }
            Rule::expectation => {
                let expectation = self.expectation(&parts, span)?;
                self.current(span).expectations.push(expectation);
            }
            _ => self.step(&parts, span)?,
        }
        Ok(())
    }

    fn syntax_error(&self, text: &str, at: usize) -> Box<Diagnostic> {
        let word_at = |at: usize| {
            let word = text[at..].split([' ', '\t', ':']).next().unwrap_or_default();
            (word, Span::new(self.offset + at, self.offset + at + word.len()))
        };
        let (word, span) = word_at(at);
        let message = match text[at..].split_whitespace().next() {
            None => "this line ends too early".to_owned(),
            Some(found) => format!("{} cannot be read here", quote(found)),
        };
        let openers = ["at", "after", "must", "may", "scenario", "version"];
        let (first, first_span) = word_at(0);
        let is_name = self.events.contains_key(first) || self.measures.contains_key(first);
        let misspelt = |word: &str, meant: &&str| !meant.eq_ignore_ascii_case(word);
        if let Some(meant) = nearest(first, openers).filter(|it| !is_name && misspelt(first, it)) {
            let message = format!("a line cannot start with {}", quote(first));
            return Diagnostic::new(Code::Syntax, first_span, message).suggesting(meant).into();
        }
        let units = words::UNITS.iter().map(|(spellings, _)| spellings[0]);
        let others = ["within", "until", "eventually", "immediately"].into_iter().chain(units);
        match nearest(word, others).filter(|it| misspelt(word, it)) {
            Some(meant) => Diagnostic::new(Code::Syntax, span, message).suggesting(meant).into(),
            None => error(Code::Syntax, span, message, FORMS),
        }
    }

    fn time(&self, pair: &Pair<Rule>) -> Reading<Time> {
        let mut total: Time = 0;
        for part in pair.clone().into_inner().collect_vec().chunks(2) {
            let unit = part.get(1).and_then(|unit| words::unit_seconds(unit.as_str()));
            let (text, span) = (part[0].as_str(), self.span(&part[0]));
            let seconds = spec::seconds(text, unit.unwrap_or(1), span)?;
            if unit.is_none() && seconds != 0 {
                let help = format!(
                    "write `{text} seconds`, `{text} min`, `{text} hours` or `{text} days`"
                );
                return Err(error(Code::MissingUnit, span, "this time has no unit", help));
            }
            total = total.checked_add(seconds).ok_or_else(|| spec::too_large(span))?;
        }
        Ok(total)
    }

    fn step(&mut self, parts: &[Pair<Rule>], span: Span) -> Reading<()> {
        if !self.current(span).expectations.is_empty() {
            let help = "move this line up, or start a new scenario with `scenario` and a name";
            return Err(error(Code::Syntax, span, "expectations come last in a scenario", help));
        }
        let scenario = self.current(span);
        scenario.calendar_units = scenario.calendar_units | calendar_units(parts);
        let last = scenario.end();
        let mut time = last;
        for part in parts {
            if matches!(part.as_rule(), Rule::at | Rule::after) {
                time = self.time(&part.clone().into_inner().next_back().expect("it has a time"))?;
            }
            match part.as_rule() {
                Rule::after => {
                    time = time.checked_add(last).ok_or_else(|| spec::too_large(span))?
                }
                Rule::at if time < last => {
                    let message = "this time is before that of the line above";
                    let help =
                        "put the lines in order, or write `after` to count from the line above";
                    return Err(error(Code::InvalidDuration, self.span(part), message, help));
                }
                Rule::denial | Rule::assignment | Rule::mention => self.fact(part, time, span)?,
                _ => {}
            }
        }
        self.step_at(time, span);
        Ok(())
    }

    fn step_at(&mut self, time: Time, line: Span) -> &mut Step {
        self.current(line).steps.entry(time).or_default()
    }

    fn fact(&mut self, fact: &Pair<Rule>, time: Time, line: Span) -> Reading<()> {
        let parts =
            fact.clone().into_inner().filter(|it| it.as_rule() != Rule::kw_not).collect_vec();
        let (span, name) = (self.span(fact), quote(parts[0].as_str()));
        let is_bare = fact.as_rule() == Rule::mention && !fact.as_str().starts_with('{');
        let measure = match self.named(&parts[0], is_bare)? {
            Named::Event(event) if fact.as_rule() == Rule::mention => {
                self.step_at(time, line).events.insert(event);
                return Ok(());
            }
            Named::Event(_) => {
                let help = "list an event by its name alone, or leave it out";
                let message = format!("{name} is an event, and has no value");
                return Err(error(Code::TypeMismatch, span, message, help));
            }
            Named::Measure(measure) => measure,
        };
        let value = self.value(measure, fact, &parts[1..])?;
        match self.step_at(time, line).measures.insert(measure, value) {
            Some(other) if other != value => {
                let message = format!("{name} already has another value at this time");
                let help = "give the new value a later time";
                Err(error(Code::DuplicateDefinition, span, message, help))
            }
            _ => Ok(()),
        }
    }

    fn value(&self, measure: MeasureId, fact: &Pair<Rule>, written: &[Pair<Rule>]) -> Reading<i64> {
        let is = |pair: &Pair<Rule>, words: [&str; 2]| {
            words.iter().any(|it| it.eq_ignore_ascii_case(pair.as_str()))
        };
        let is_number = |pair: &Pair<Rule>| pair.as_rule() == Rule::number;
        let number = |pair: &Pair<Rule>| match self.spec[measure].kind {
            MeasureKind::Decimal => spec::millionths(pair.as_str(), self.span(pair)),
            _ => spec::whole_number(pair.as_str(), self.span(pair)),
        };
        let name = &self.spec[measure].item.name;
        let help = match (&self.spec[measure].kind, written) {
            (MeasureKind::Boolean, []) => return Ok((fact.as_rule() == Rule::mention).into()),
            (MeasureKind::Boolean, [word]) if is(word, ["true", "yes"]) => return Ok(1),
            (MeasureKind::Boolean, [word]) if is(word, ["false", "no"]) => return Ok(0),
            (MeasureKind::Boolean, _) => format!("write `{name}` or `not {name}`"),
            (MeasureKind::Numeric | MeasureKind::Decimal, [digits]) if is_number(digits) => {
                return number(digits);
            }
            (MeasureKind::Numeric | MeasureKind::Decimal, [_, digits]) => {
                return number(digits).map(|it| -it);
            }
            (MeasureKind::Numeric, _) => format!("give a whole number, as in `{name} = 3`"),
            (MeasureKind::Decimal, _) => format!("give a number, as in `{name} = 37.5`"),
            (MeasureKind::Scale(levels), _) => {
                let word = words::normalise(written.first().map_or("", |it| it.as_str()));
                if let Some(place) = levels.iter().position(|level| *level == word) {
                    return Ok(place as i64);
                }
                match nearest(&word, levels.iter().map(String::as_str)) {
                    Some(level) => format!("did you mean `{name} = {level}`?"),
                    None => format!("write `{name} =` and one of {}", levels.join(", ")),
                }
            }
        };
        let message = format!("this gives {} no value that it can have", quote(name));
        Err(error(Code::TypeMismatch, self.span(fact), message, help))
    }

    fn named(&mut self, name: &Pair<Rule>, prefers_event: bool) -> Reading<Named> {
        let text = words::normalise(name.as_str());
        let event = self.events.get(&*text).copied().map(Named::Event);
        let measure = self.measures.get(&*text).copied().map(Named::Measure);
        if let Some(found) = if prefers_event { event.or(measure) } else { measure.or(event) } {
            return Ok(found);
        }
        if let Some(fluent) = self.spec.fluents.iter().find(|it| it.item.name == text) {
            return Err(self.no_such_value(fluent, self.span(name)));
        }
        let message = format!("the rules have no event or measure called {}", quote(&text));
        let unknown = Diagnostic::new(Code::UndeclaredName, self.span(name), message);
        let events = self.spec.events.iter().map(|it| &*it.item.name);
        let names = events.chain(self.spec.measures.iter().map(|it| &*it.item.name));
        Err(Box::new(match self.suggester.nearest(&text, names) {
            Some(meant) => unknown.suggesting(meant),
            None => unknown,
        }))
    }

    fn no_such_value(&self, fluent: &Fluent, span: Span) -> Box<Diagnostic> {
        let ways = [(&fluent.from, true), (&fluent.until, false)];
        let ways = ways.into_iter().filter(|(events, _)| !events.is_empty());
        let ways = ways.map(|(events, value)| {
            let names = events.iter().map(|it| format!("`{}`", self.spec[it.id].item.name));
            format!("{} makes it {value}", list(names, "or"))
        });
        let start = fluent.is_initially_true;
        let help = format!("write its events: {}. It is {start} at the start", list(ways, "and"));
        let message = format!("{} is a state, which follows from events", quote(&fluent.item.name));
        error(Code::TypeMismatch, span, message, help)
    }

    fn event(&mut self, name: &Pair<Rule>) -> Reading<EventRef> {
        let span = self.span(name);
        match self.named(name, true)? {
            Named::Event(id) => Ok(EventRef { id, span }),
            Named::Measure(_) => {
                let message = format!("{} is a measure", quote(name.as_str()));
                Err(error(Code::TypeMismatch, span, message, "an expectation is about events"))
            }
        }
    }

    fn expectation(&mut self, parts: &[Pair<Rule>], span: Span) -> Reading<Expectation> {
        let part = |rule| parts.iter().find(|part| part.as_rule() == rule);
        let event = self.event(part(Rule::name).expect("it has an event"))?;
        let until = part(Rule::until).and_then(|it| it.clone().into_inner().next_back());
        let until = until.map(|name| self.event(&name)).transpose()?;
        let window = part(Rule::window).into_iter().flat_map(|it| it.clone().into_inner());
        let times = window.chain(part(Rule::time).cloned()).map(|time| self.time(&time));
        let duration = |seconds| Duration { seconds: Number::Constant(seconds), span };
        let limit = match times.collect::<Reading<Vec<_>>>()?[..] {
            [to] => Limit::Within { from: None, to: duration(to), span },
            [from, to] if from <= to => {
                Limit::Within { from: Some(duration(from)), to: duration(to), span }
            }
            [_, _] => {
                let message = "this window ends before it starts";
                let help = "put the shorter time first";
                return Err(error(Code::InvalidDuration, span, message, help));
            }
            _ if part(Rule::kw_immediately).is_some() => Limit::Now,
            _ if until.is_some() || part(Rule::kw_eventually).is_some() => Limit::Eventually(span),
            _ => Limit::Now,
        };
        let kind =
            if part(Rule::kw_not).is_some() { DutyKind::Prohibition } else { DutyKind::Demand };
        let duty = Duty {
            kind,
            event,
            head: event.span,
            limit,
            until,
            fallback: None,
            obstacles: Vec::new(),
        };
        let is_must = part(Rule::kw_must).is_some();
        Ok(Expectation { is_must, duty, calendar_units: calendar_units(parts), span })
    }
}

fn calendar_units(parts: &[Pair<Rule>]) -> CalendarUnits {
    let inside = parts.iter().flat_map(|part| part.clone().into_inner().flatten());
    let units = inside.filter(|it| it.as_rule() == Rule::unit);
    units.fold(CalendarUnits::default(), |all, unit| all | CalendarUnits::of(unit.as_str()))
}
