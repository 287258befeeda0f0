//! What a job needs of a language model. The front end supplies one, since asking is I/O.

pub(crate) use crate::analysis::assist::{Prompt, Reply};
use crate::api::Outcome;

/// The result of a job that asks a model, or the outcome with which the model ended the job.
pub(crate) type Asked<T> = Result<T, Outcome>;

pub(crate) trait Model {
    /// A reply for each prompt, in order. A model that ends the job has told the user why.
    fn ask_all(&self, prompts: &[Prompt]) -> Asked<Vec<Reply>>;
}
