//! The predicates, with the types of their arguments.

use rustc_hash::FxHashMap;

use super::model::{PredicateId, Type};
use super::syntax::{self, Rule, parts, span};
use crate::base::diagnostic::{Code, Diagnostic, quote};

pub(super) struct Predicate {
    pub name: String,
    pub arguments: Vec<Type>,
}

#[derive(Default)]
pub(crate) struct Signature {
    pub(super) predicates: Vec<Predicate>,
    ids: FxHashMap<String, PredicateId>,
}

impl Signature {
    pub fn read(text: &str) -> Result<Signature, Vec<Diagnostic>> {
        let (mut signature, mut errors) = (Signature::default(), Vec::new());
        for declaration in syntax::parse(Rule::signature, text)? {
            let Some(name) = parts(&declaration, Rule::name).next() else { continue };
            let types =
                parts(&declaration, Rule::argument).filter_map(|it| it.into_inner().next_back());
            let arguments = types.map(|word| match word.as_str() {
                "string" => Type::String,
                "int" => Type::Int,
                "float" => Type::Float,
                other => {
                    let message = format!("the type {} is not supported", quote(other));
                    let error = Diagnostic::new(Code::Unsupported, span(&word), message);
                    errors.push(error.with_help(
                        "an argument is an `int`, a `string`, or a `float` that no formula reads",
                    ));
                    Type::Int
                }
            });
            let predicate =
                Predicate { name: name.as_str().to_owned(), arguments: arguments.collect() };
            let id = PredicateId::new(signature.predicates.len());
            if signature.ids.insert(predicate.name.clone(), id).is_some() {
                let message = format!("{} is declared twice", quote(name.as_str()));
                errors.push(Diagnostic::new(Code::DuplicateDefinition, span(&name), message));
            }
            signature.predicates.push(predicate);
        }
        if errors.is_empty() { Ok(signature) } else { Err(errors) }
    }

    pub(super) fn find(&self, name: &str) -> Option<(PredicateId, &Predicate)> {
        self.ids.get(name).map(|&id| (id, &self.predicates[id.index()]))
    }
}
