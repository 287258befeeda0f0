//! What one second makes of a relation, and of what it remembers.

use itertools::Itertools;

use super::bdd::Bdd;
use super::member::Member;
use super::shape::{Automaton, LONGEST, Outcome, Source};
use crate::base::unknown::Undecided;
use crate::sleec::spec::{RelationId, RelationKind};
use crate::sleec::trace::Reader;

impl Automaton<'_> {
    pub(super) fn of_relation(
        &mut self,
        id: RelationId,
        source: Source,
    ) -> Result<Vec<(Bdd, Outcome)>, Undecided> {
        use Outcome::{Broken, Continues, Done, Starts};
        let (member, kind) = (Member::Relation(id), &self.spec[id].kind);
        let unchanged = match source {
            Source::Shape(shape, false) => Continues(shape),
            _ => Done,
        };
        let happen = kind.events().into_iter().map(|it| self.alphabet.happens(it)).collect_vec();
        let abc = &mut self.alphabet;
        // Each case holds if no earlier one does.
        let mut cases = vec![(abc.has_state(false), unchanged)];
        match (kind, source) {
            (RelationKind::Witness(..), _) => {
                cases.extend([(happen[1], Done), (happen[0], Broken)])
            }
            (RelationKind::Equal(..), _) => {
                let both = abc.bdds.and(happen[0], happen[1]);
                cases.extend([(both, Done), (happen[0], Broken), (happen[1], Broken)]);
            }
            (RelationKind::MutualExclusive(..), _) => cases.push((abc.bdds.all(happen), Broken)),
            (RelationKind::HappenBefore(..), Source::Member(_)) => {}
            (RelationKind::HappenBefore(..), Source::Shape(..)) => {
                cases.extend([(happen[1], Broken), (happen[0], Done)]);
            }
            (RelationKind::Invariant(it), _) => {
                cases.extend([(abc.holds(it), Done), (Bdd::TRUE, Broken)])
            }
            (RelationKind::Includes(_, it), _) => {
                cases.extend([(abc.holds(it), Done), (happen[0], Broken)])
            }
            (RelationKind::Causation(_, it), _) => {
                cases.extend([(happen[0], Done), (abc.holds(it), Broken)])
            }
            (RelationKind::HoldsUntil { start, condition, end }, _) => {
                cases.extend(end.iter().map(|end| (abc.fires(end), Done)));
                let (fires, holds) = (abc.fires(start), abc.holds(condition));
                let next = match source {
                    Source::Member(_) => {
                        cases.push((abc.bdds.not(fires), Done));
                        Starts(self.intern(member, Vec::new(), None, None))
                    }
                    Source::Shape(..) => unchanged,
                };
                cases.extend([(holds, next), (Bdd::TRUE, Broken)]);
            }
            (RelationKind::HoldsFor { condition, .. }, Source::Shape(..)) => {
                cases.extend([(abc.holds(condition), unchanged), (Bdd::TRUE, Broken)]);
            }
            (RelationKind::HoldsFor { start, condition, duration }, Source::Member(_)) => {
                let (fires, holds, mut read) = (abc.fires(start), abc.holds(condition), Vec::new());
                cases.push((abc.bdds.not(fires), Done));
                duration.seconds.add_measures(&mut read);
                (!self.is_strengthened || read.is_empty())
                    .then_some(())
                    .ok_or(Undecided::Solver)?;
                for (case, state) in abc.cases(&read) {
                    let next = match Reader::default().number(&duration.seconds, &state) {
                        ..=0 => {
                            cases.push((case, Done));
                            continue;
                        }
                        1 => Done,
                        LONGEST.. => return Err(Undecided::Solver),
                        length => {
                            Starts(self.intern(member, Vec::new(), Some(length as i64 - 2), None))
                        }
                    };
                    cases.extend([(self.alphabet.bdds.and(case, holds), next), (case, Broken)]);
                }
            }
        }
        cases.push((Bdd::TRUE, unchanged));
        let (bdds, mut rest) = (&mut self.alphabet.bdds, Bdd::TRUE);
        for (letters, _) in &mut cases {
            *letters = bdds.and(rest, *letters);
            rest = bdds.and_not(rest, *letters);
        }
        Ok(cases)
    }
}
