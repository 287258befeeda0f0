//! The one walk over a graph of obligations. An encoder says what it claims of a single obligation,
//! and of how many ways; this deals with `else` and `unless`.

use super::clause::Role;
use super::writer::Writer;
use crate::logic::fol::{Formula, Term};
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{ConditionKind, Defeater};

/// Of which ways of meeting a response a claim has to hold.
#[derive(Clone, Copy)]
pub(super) enum Ways<'w> {
    /// Of one, or else a defeater asks nothing. In all the other cases that makes the claim false.
    OneIfAsked,
    One,
    All,
    /// Of all but those that are closed. `is_relevant` rejects nodes of which it cannot hold.
    AllOpen {
        is_relevant: &'w dyn Fn(&Node) -> bool,
        is_closed: &'w dyn Fn(&Node) -> Formula,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Fold<'f> {
    pub writer: &'f Writer<'f>,
    /// The state in which defeaters are read. With `None` it is not known, and the claim has to hold
    /// of whatever they choose.
    pub start: Option<&'f Term>,
    pub ways: Ways<'f>,
    pub claim: &'f dyn Fn(&Obligation) -> Formula,
}

impl Fold<'_> {
    pub fn over(self, node: &Node) -> Formula {
        match (node, self.ways) {
            (_, Ways::AllOpen { is_relevant, .. }) if !is_relevant(node) => Formula::FALSE,
            (Node::One(obligation), _) => (self.claim)(obligation),
            (Node::AnyOf(all), Ways::OneIfAsked | Ways::One) => {
                Formula::any(all.iter().map(|way| self.over(way)))
            }
            (Node::AnyOf(all), Ways::All) => Formula::all(all.iter().map(|way| self.over(way))),
            (Node::AnyOf(all), Ways::AllOpen { is_closed, .. }) => {
                Formula::all(all.iter().map(|way| Formula::any([self.over(way), is_closed(way)])))
            }
            (Node::Defeasible { default, defeaters }, _) => match self.start {
                Some(start) => self.chosen(Some(default), defeaters, start),
                None => Formula::all(possible(default, defeaters).map(|it| self.branch(it))),
            },
        }
    }

    fn branch(self, branch: Option<&Node>) -> Formula {
        branch.map_or(Formula::Constant(matches!(self.ways, Ways::OneIfAsked)), |it| self.over(it))
    }

    /// The claim holds of the branch of the last defeater that holds.
    ///
    /// Without a default, one of them is known to hold. Halving keeps the formula shallow and
    /// nearly linear in size, however many defeaters there are.
    fn chosen(self, default: Option<&Node>, defeaters: &[Defeater<Node>], start: &Term) -> Formula {
        match (default, defeaters) {
            (Some(default), []) => return self.over(default),
            (None, [only]) => return self.branch(only.response.as_ref()),
            _ => {}
        }
        let (earlier, later) = defeaters.split_at(defeaters.len() / 2);
        let holds = |it: &Defeater<_>| self.writer.condition(&it.condition, start, Role::Defeater);
        let later_holds = Formula::any(later.iter().map(holds));
        let (earlier, later) =
            (self.chosen(default, earlier, start), self.chosen(None, later, start));
        let none_holds = !later_holds.clone();
        // Both forms say the same. The search does best with implications for what always holds,
        // and with cases for what is to be found.
        if matches!(self.ways, Ways::OneIfAsked) {
            Formula::all([Formula::any([later_holds, earlier]), Formula::any([none_holds, later])])
        } else {
            Formula::any([Formula::all([none_holds, earlier]), Formula::all([later_holds, later])])
        }
    }
}

/// The branches that defeaters can choose, with `None` for one that asks nothing.
fn possible<'r>(
    default: &'r Node,
    defeaters: &'r [Defeater<Node>],
) -> impl Iterator<Item = Option<&'r Node>> {
    let constant = |defeater: &Defeater<Node>| match defeater.condition.kind {
        ConditionKind::Constant(value) => Some(value),
        _ => None,
    };
    let last_sure = defeaters.iter().rposition(|it| constant(it) == Some(true));
    let open =
        defeaters[last_sure.unwrap_or(0)..].iter().filter(move |it| constant(it) != Some(false));
    open.map(|it| it.response.as_ref()).chain(last_sure.is_none().then_some(Some(default)))
}
