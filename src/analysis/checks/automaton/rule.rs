//! What one second makes of a rule that may fire, or of what is left of a firing.
//!
//! The step of the obligations is run on a [`Probe`], once for each way in which its questions can be
//! answered. So the automaton has no reading of a response of its own.

use std::cell::Cell;

use itertools::Itertools;

use super::bdd::Bdd;
use super::shape::{Automaton, LONGEST, Outcome, Source, View, key, times};
use crate::analysis::checks::graph::Link;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{Obligation, ObligationId, Observation, Progress, Way};
use crate::sleec::spec::{Condition, EventId, Limit, RuleId};
use crate::sleec::trace::{Reader, State, Time, Window};

/// Stands for a timer that is not due yet. It lies far beyond any window that starts now.
const FAR: i128 = 1 << 100;
/// The longest time that a shape counts down in itself, second by second.
const LONGEST_COUNT: i128 = 64;

/// Something that an obligation asks about a second.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    HasState,
    Happens(EventId),
    Ends(EventId),
    Holds(*const Condition),
    Window(ObligationId),
}

/// Answers with what has been decided so far, and notes the first question that has not.
struct Probe<'p> {
    decided: &'p [(Question, Window)],
    undecided: Cell<Option<Question>>,
    view: View,
}

/// A truth as an answer, which otherwise is a window.
const fn answer(truth: bool) -> Window {
    Window { from: truth as i128, to: None }
}

impl Probe<'_> {
    fn ask(&self, question: Question) -> Window {
        let known = self.decided.iter().find(|it| it.0 == question).map(|it| it.1);
        self.undecided.set(self.undecided.get().or(known.is_none().then_some(question)));
        known.unwrap_or(answer(false))
    }

    fn is_true(&self, question: Question) -> bool {
        self.ask(question) == answer(true)
    }
}

impl Observation for Probe<'_> {
    fn time(&self) -> Time {
        0
    }

    fn has_state(&self) -> bool {
        self.is_true(Question::HasState)
    }

    fn happens(&self, event: EventId) -> bool {
        self.has_state() && self.is_true(Question::Happens(event))
    }

    fn ends(&self, until: EventId) -> bool {
        self.has_state() && self.is_true(Question::Ends(until))
    }

    fn holds(&self, condition: &Condition) -> bool {
        self.is_true(Question::Holds(condition))
    }

    fn window(&self, duty: &Obligation) -> Window {
        self.ask(Question::Window(duty.id))
    }

    fn is_in_the_way(&self, _: &crate::sleec::spec::Obstacle, _: bool) -> bool {
        false
    }

    fn is_open(&self) -> bool {
        self.view == View::Open
    }
}

impl<'a> Automaton<'a> {
    pub(super) fn of_rule(
        &mut self,
        rule: RuleId,
        source: Source,
        view: View,
    ) -> Result<Vec<(Bdd, Outcome)>, Undecided> {
        let (mut letters, mut found) = (Bdd::TRUE, Vec::new());
        if let Source::Member(_) = source {
            let fires = self.alphabet.fires(&self.spec[rule].trigger);
            let has_state = self.alphabet.has_state(true);
            letters = self.alphabet.bdds.and(fires, has_state);
            found.push((self.alphabet.bdds.not(letters), Outcome::Done));
        }
        self.branch(rule, source, view, letters, &mut Vec::new(), &mut found).map(|()| found)
    }

    /// Runs the step of the obligations, and again for each answer to the first question that it asks.
    fn branch(
        &mut self,
        rule: RuleId,
        source: Source,
        view: View,
        letters: Bdd,
        decided: &mut Vec<(Question, Window)>,
        found: &mut Vec<(Bdd, Outcome)>,
    ) -> Result<(), Undecided> {
        self.work.spend(4 + decided.len() * decided.len())?;
        let probe = Probe { decided, undecided: Cell::new(None), view };
        let progress = match source {
            Source::Member(_) => probe.start_rule(&self.spec[rule].norm),
            Source::Shape(id, is_due) => {
                let ways = self.shape(id).ways.iter();
                probe
                    .advance(&ways.map(|it| it.delayed(if is_due { 0 } else { FAR })).collect_vec())
            }
        };
        let Some(question) = probe.undecided.get() else {
            let outcome = match progress {
                Progress::Met => Outcome::Done,
                Progress::Failed(_) => Outcome::Broken,
                Progress::Open(ways) => self.left_of(rule, source, ways)?,
            };
            found.push((letters, outcome));
            return Ok(());
        };
        for (case, answer) in self.answers(rule, question, view)? {
            let letters = self.alphabet.bdds.and(letters, case);
            if letters != Bdd::FALSE {
                decided.push((question, answer));
                self.branch(rule, source, view, letters, decided, found)?;
                decided.pop();
            }
        }
        Ok(())
    }

    fn answers(
        &mut self,
        rule: RuleId,
        question: Question,
        view: View,
    ) -> Result<Vec<(Bdd, Window)>, Undecided> {
        let norm = &self.spec[rule].norm;
        let holds = match question {
            Question::HasState => self.alphabet.has_state(true),
            Question::Ends(it) if view == View::Unaided && self.uncounted.contains(&it) => {
                self.alphabet.is_given(it)
            }
            Question::Happens(it) | Question::Ends(it) => self.alphabet.happens(it),
            Question::Holds(asked) => {
                let mut all = norm.response().into_iter().flat_map(|it| it.defeaters());
                let defeater = all.find(|it| std::ptr::eq(&it.condition, asked));
                self.alphabet.holds(&defeater.ok_or(Undecided::Internal)?.condition)
            }
            Question::Window(id) => {
                let duty = norm.obligations().into_iter().find(|it| it.id == id);
                let (duty, mut read) = (duty.ok_or(Undecided::Internal)?, Vec::new());
                duty.limit.add_measures(&mut read);
                let cases = self.alphabet.cases(&read).into_iter();
                return cases.map(|(it, state)| Ok((it, self.window(duty, &state)?))).collect();
            }
        };
        Ok(vec![(self.alphabet.bdds.not(holds), answer(false)), (holds, answer(true))])
    }

    fn window(&self, duty: &Obligation, state: &State) -> Result<Window, Undecided> {
        let reader = Reader::default();
        let window = reader.window(&duty.limit, state);
        if reader.overflowed() || window.to.unwrap_or(0).max(window.from) > LONGEST {
            return Err(Undecided::Solver);
        }
        let Limit::Within { from, .. } = &duty.limit else { return Ok(window) };
        if !self.is_strengthened || !duty.limit.is_measured() {
            return Ok(window);
        }
        let opens_when_known = from.iter().all(|it| it.seconds.as_constant().is_some());
        match (duty.is_demand(), &duty.fallback) {
            _ if !opens_when_known => Err(Undecided::Solver),
            (true, Some(_)) => Err(Undecided::Solver),
            _ if !window.contains(window.from) => Ok(window),
            (true, None) => Ok(Window { to: Some(window.from), ..window }),
            (false, _) => Ok(Window { to: None, ..window }),
        }
    }

    /// The shape of what is left of a firing, from ways whose times count from this second.
    fn left_of(
        &mut self,
        rule: RuleId,
        source: Source,
        ways: Vec<Way<'a>>,
    ) -> Result<Outcome, Undecided> {
        let ways =
            ways.into_iter().sorted_by_key(key).dedup_by(|a, b| key(a) == key(b)).collect_vec();
        let member = Link::Rule(rule);
        let (next, last) = ways.iter().flat_map(times).minmax().into_option().unzip();
        let counted_from = |time: i128| ways.iter().map(|it| it.delayed(-time)).collect_vec();
        if let Source::Shape(old, false) = source
            && next.is_none_or(|next| next >= FAR)
        {
            let (ways, timer) = (counted_from(FAR), self.shape(old).timer);
            if ways.iter().map(key).eq(self.shape(old).ways.iter().map(key)) {
                return Ok(Outcome::Continues(old));
            } else if next.is_some() {
                return Ok(Outcome::Continues(self.intern(member, ways, timer, Some(old))));
            }
        }
        (last < Some(FAR)).then_some(()).ok_or(Undecided::Internal)?;
        // A breach may start a window beside one that is running. One timer cannot serve both, so
        // such a shape counts the seconds in itself.
        let starts_window = |way: &Way| {
            let later = way.duty.fallback.iter().flat_map(|it| it.obligations());
            !way.duty.is_demand() && later.flat_map(|it| it.limit.durations()).next().is_some()
        };
        let mut pairs = ways.iter().array_combinations().flat_map(|[a, b]| [(a, b), (b, a)]);
        let counts = pairs.any(|(one, other)| starts_window(one) && times(other).next().is_some());
        (!counts || last <= Some(LONGEST_COUNT)).then_some(()).ok_or(Undecided::Bound)?;
        let due = if counts { Some(1) } else { next };
        let (ways, timer) = (counted_from(due.unwrap_or(0)), due.map(|due| due as i64 - 1));
        Ok(Outcome::Starts(self.intern(member, ways, timer, None)))
    }
}
