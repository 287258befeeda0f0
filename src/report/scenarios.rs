//! What `ask` and `test` learnt of one file of scenarios.

use crate::analysis::checks::scenarios::Answer;
use crate::base::diagnostic::Diagnostic;
use crate::sleec::scenario::Script;

pub(crate) struct ScriptReport<'s> {
    pub path: &'s str,
    /// An error if the path could not be read.
    pub script: &'s Result<Script, Box<Diagnostic>>,
    pub answers: Vec<Answer<'s>>,
}

impl ScriptReport<'_> {
    pub fn errors(&self) -> &[Diagnostic] {
        match self.script {
            Ok(script) => &script.errors,
            Err(error) => std::slice::from_ref(error),
        }
    }
}
