//! Classes of relational objects.

use std::ops::Index;
use std::sync::OnceLock;

use super::{Definition, Formula, Int, Origin, Term, Var, Vars};
use crate::base::ids::index_type;

index_type!(ClassId);
index_type!(
    /// The place of a field in its class.
    FieldId
);

#[derive(Debug, Default)]
pub(crate) struct Signature {
    pub classes: Vec<Class>,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub name: String,
    /// The names of the keys. By convention the first is a time.
    pub keys: Vec<String>,
    pub fields: Vec<Field>,
    /// Set if its fields are computed.
    pub definition: Option<Box<Definition>>,
    finiteness: OnceLock<Box<[Formula; 2]>>,
    latest: OnceLock<Box<(Var, Formula)>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Boolean,
    Integer,
    /// The integers from 0 to this one.
    UpTo(Int),
}

/// The first or the last object of a class, in the order of their first key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    First,
    Last,
}

impl Class {
    pub fn new(name: impl Into<String>, keys: &[&str], fields: Vec<Field>) -> Self {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        Class {
            name: name.into(),
            keys,
            fields,
            definition: None,
            finiteness: OnceLock::new(),
            latest: OnceLock::new(),
        }
    }
}

impl Signature {
    pub fn add(&mut self, class: Class) -> ClassId {
        self.classes.push(class);
        ClassId::new(self.classes.len() - 1)
    }

    /// "The class is empty or has a first (last) object", which holds in every finite structure.
    /// The formula is in normal form. A class without keys has no order, and so no such axiom.
    pub fn finiteness(&self, class: ClassId, end: End) -> Option<&Formula> {
        let axiom = |end| {
            let vars = Vars::default();
            let empty = vars.forall(class, Origin::NONE, |_| Formula::FALSE);
            let has_end = vars.exists(class, Origin::NONE, |outermost| {
                vars.forall(class, Origin::NONE, |other| {
                    let (outermost, other) = (Term::Key(outermost, 0), Term::Key(other, 0));
                    match end {
                        End::First => outermost.at_most(other, Origin::NONE),
                        End::Last => other.at_most(outermost, Origin::NONE),
                    }
                })
            });
            Formula::any([empty, has_end])
        };
        let both = || Box::new([axiom(End::First), axiom(End::Last)]);
        (!self[class].keys.is_empty())
            .then(|| &self[class].finiteness.get_or_init(both)[end as usize])
    }

    /// "No object comes up to a limit, or one is the last that does", which holds in every finite
    /// structure. The limit is the first key of the free variable, whose object need not be present.
    pub fn latest(&self, class: ClassId) -> Option<&(Var, Formula)> {
        let axiom = || {
            let (vars, none) = (Vars::default(), Origin::NONE);
            let (limit, time) = (vars.fresh(), |var| Term::Key(var, 0));
            let is_late = |it| time(limit).less(time(it), none);
            let all_are_late = vars.forall(class, none, is_late);
            let has_last = vars.exists(class, none, |last| {
                let is_last = vars.forall(class, none, |other| {
                    Formula::any([time(other).at_most(time(last), none), is_late(other)])
                });
                Formula::all([time(last).at_most(time(limit), none), is_last])
            });
            Box::new((limit, Formula::any([all_are_late, has_last])))
        };
        (!self[class].keys.is_empty()).then(|| &**self[class].latest.get_or_init(axiom))
    }
}

impl Index<ClassId> for Signature {
    type Output = Class;

    fn index(&self, class: ClassId) -> &Class {
        &self.classes[class.index()]
    }
}
