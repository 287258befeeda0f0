//! Takes the place of `http.rs` in a build without the `models` feature.

use std::time::Duration;

use serde_json::Value;

use crate::api::internal::Reply;

pub(super) enum Client {}

impl Client {
    pub fn new(_: &str, _: Duration, _: u32) -> Result<Client, String> {
        Err("this build cannot ask a model; use one with the `models` feature".to_owned())
    }

    pub fn ask(&self, _: &Value) -> Result<Reply, String> {
        match *self {}
    }
}
