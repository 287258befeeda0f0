//! Runs the step of the obligations on sets of letters, once for each way in which its questions can be
//! answered. So the automaton has no reading of a response of its own.

use std::cell::Cell;

use super::bdd::Bdd;
use super::shape::{Automaton, LONGEST, View};
use super::signal::Memory;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{Obligation, ObligationId, Observation};
use crate::sleec::spec::{Condition, EventId, Limit, Obstacle, RuleId};
use crate::sleec::trace::{Reader, State, Time, Window};

/// Something that an obligation asks about a second.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    HasState,
    Happens(EventId),
    Ends(EventId),
    Holds(*const Condition),
    Window(ObligationId),
    InTheWay(Obstacle, bool),
}

/// Answers with what has been decided so far, and notes the first question that has not.
pub(super) struct Probe<'p> {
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

    fn is_in_the_way(&self, obstacle: &Obstacle, for_good: bool) -> bool {
        self.is_true(Question::InTheWay(*obstacle, for_good))
    }

    fn is_open(&self) -> bool {
        self.view == View::Open
    }
}

impl Automaton<'_> {
    /// Splits some letters into the cases that a step of a rule's obligations tells apart.
    pub(super) fn probe<T>(
        &mut self,
        rule: RuleId,
        view: View,
        letters: Bdd,
        step: &dyn Fn(&Probe) -> T,
    ) -> Result<Vec<(Bdd, T)>, Undecided> {
        let (mut found, mut waiting) = (Vec::new(), vec![(letters, Vec::new())]);
        while let Some((letters, decided)) = waiting.pop() {
            self.work.spend(4 + decided.len() * decided.len())?;
            let probe = Probe { decided: &decided, undecided: Cell::new(None), view };
            let result = step(&probe);
            let Some(question) = probe.undecided.get() else {
                found.push((letters, result));
                continue;
            };
            for (case, answer) in self.answers(rule, question, view)?.into_iter().rev() {
                let letters = self.alphabet.bdds.and(letters, case);
                if letters != Bdd::FALSE {
                    waiting.push((letters, [&decided[..], &[(question, answer)]].concat()));
                }
            }
        }
        Ok(found)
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
                let condition = norm.conditions().find(|&it| std::ptr::eq(it, asked));
                self.alphabet.holds(condition.ok_or(Undecided::Internal)?)
            }
            Question::InTheWay(obstacle, for_good) => {
                self.alphabet.remembers(Memory::InForce(obstacle), for_good.into())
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
        if !self.is_strengthened || !duty.limit.is_measured() {
            return Ok(window);
        }
        let Limit::Within { from, .. } = &duty.limit else { return Err(Undecided::Solver) };
        // With priorities, a harder window can excuse the duty itself, or that of a lower rule.
        if self.alphabet.signals.has_obstacles() {
            return Err(Undecided::Solver);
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
}
