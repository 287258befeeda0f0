//! The kernel's rules for computed objects.

use super::{Fact, Flaw, Introduced, Kernel};
use crate::logic::fol::{FieldId, Formula, Total};
use crate::logic::proof::ground::{Object, Sum, Unknown};

/// What is left of a count or a sum without some items.
#[derive(Clone)]
pub(super) struct Rest {
    total: Total,
    key: Vec<Sum>,
    value: Sum,
    items: Vec<Vec<Sum>>,
}

impl Rest {
    /// The arguments of a lemma about it.
    fn with(&self, more: &[Sum]) -> Vec<Sum> {
        [&self.key[..], std::slice::from_ref(&self.value), &self.items.concat(), more].concat()
    }
}

impl<'f> Kernel<'f> {
    pub(super) fn define(&mut self, object: &Object) -> Result<Fact<'f>, Flaw> {
        let (object, signature) = (self.mention(object)?, self.signature);
        let definition = signature[object.class].definition.as_ref().ok_or(Flaw::IllSorted)?;
        let whole = signature.total(object.class).map(|total| Rest {
            total,
            key: object.key.to_vec(),
            value: Unknown::Field(object.clone(), FieldId::new(0)).into(),
            items: Vec::new(),
        });
        Ok(Fact {
            formula: Some(&definition.axiom),
            bindings: vec![(definition.own, object)],
            introduced: whole.map_or(Introduced::None, Introduced::Rest),
            ..Fact::default()
        })
    }

    pub(super) fn peel(
        &mut self,
        premise: usize,
        share: &Object,
        name: u32,
    ) -> Result<Fact<'f>, Flaw> {
        let (mut rest, share) = (self.rest(premise)?, self.mention(share)?);
        let item =
            share.key.strip_prefix(&rest.key[..]).filter(|_| share.class == rest.total.shares);
        let (item, value) = (item.ok_or(Flaw::IllSorted)?, self.fresh(&[name], 1)?);
        let arguments = rest.with(&[item, &value].concat());
        let fact = self.lemma_on(rest.total, rest.total.peel(rest.items.len()), arguments);
        rest.items.push(item.to_vec());
        rest.value = Unknown::Witness(name).into();
        Ok(Fact { introduced: Introduced::Rest(rest), ..fact })
    }

    pub(super) fn further_item(&mut self, premise: usize, item: &[u32]) -> Result<Fact<'f>, Flaw> {
        let rest = self.rest(premise)?;
        let arguments = rest.with(&self.fresh(item, rest.total.width)?);
        Ok(self.lemma_on(rest.total, rest.total.further_item(rest.items.len()), arguments))
    }

    pub(super) fn compare(
        &mut self,
        objects: [&Object; 2],
        item: &[u32],
    ) -> Result<Fact<'f>, Flaw> {
        let [first, second] =
            objects.map(|it| self.signature.total(it.class).ok_or(Flaw::IllSorted));
        let first = first?;
        let lemma = first.compare(second?).ok_or(Flaw::IllSorted)?;
        let keys = [self.mention(objects[0])?.key, self.mention(objects[1])?.key].concat();
        let arguments = [keys, self.fresh(item, first.width)?].concat();
        Ok(self.lemma_on(first, lemma, arguments))
    }

    fn rest(&self, premise: usize) -> Result<Rest, Flaw> {
        match &self.facts.get(premise).ok_or(Flaw::NoSuchPremise)?.introduced {
            Introduced::Rest(rest) => Ok(rest.clone()),
            _ => Err(Flaw::WrongPremise("a `peel` step, or the `define` step of a count or a sum")),
        }
    }

    fn fresh(&mut self, witnesses: &[u32], count: usize) -> Result<Vec<Sum>, Flaw> {
        (witnesses.len() == count).then_some(()).ok_or(Flaw::IllSorted)?;
        witnesses
            .iter()
            .map(|&it| self.introduce('$', it).map(|()| Unknown::Witness(it).into()))
            .collect()
    }

    fn lemma_on(&self, total: Total, lemma: Formula, arguments: Vec<Sum>) -> Fact<'f> {
        let arguments = Object { class: total.class, key: arguments.into() };
        let (formula, bindings) =
            (self.formulas.alloc(lemma), vec![(Total::arguments(), arguments)]);
        Fact { formula: Some(formula), bindings, ..Fact::default() }
    }
}
