//! A specification with its names resolved and its types checked.

mod model;

pub(crate) use model::*;
