//! Recorded requests and replies: a header line, and then one line of JSON for each.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Mutex;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::internal::Reply;

const FORMAT: &str = "wfcheck transcript";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Entry {
    request: Value,
    trial: usize,
    reply: Reply,
}

#[derive(Default)]
pub(super) struct Transcript<'t> {
    path: Option<&'t Path>,
    entries: FxHashMap<(String, usize), Entry>,
    /// What has to be written before the next entry.
    lead: String,
}

impl<'t> Transcript<'t> {
    /// A file that is not there is empty.
    pub fn read(path: Option<&'t Path>) -> Result<Self, String> {
        let Some(file) = path else { return Ok(Transcript::default()) };
        let cannot = |why: &dyn std::fmt::Display| {
            format!("cannot use `{}` as a transcript: {why}", file.display())
        };
        let bytes = match fs::read(file) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(cannot(&error)),
            read => read.unwrap_or_default(),
        };
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let header: Value =
            serde_json::from_slice(lines.next().unwrap_or_default()).unwrap_or_default();
        let lead = match header["version"].as_u64().filter(|_| header["format"] == FORMAT) {
            _ if bytes.is_empty() => format!("{}\n", json!({"format": FORMAT, "version": VERSION})),
            Some(VERSION) => if bytes.ends_with(b"\n") { "" } else { "\n" }.to_owned(),
            Some(other) => {
                return Err(cannot(&format!(
                    "it is in version {other}, and this program reads {VERSION}"
                )));
            }
            None => return Err(cannot(&"it is some other file")),
        };
        // A line that a killed run left unfinished is asked again.
        let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
        let entries =
            entries.map(|entry| ((entry.request.to_string(), entry.trial), entry)).collect();
        Ok(Transcript { path, entries, lead })
    }

    pub fn find(&self, request: &Value, trial: usize) -> Option<Reply> {
        self.entries.get(&(request.to_string(), trial)).map(|entry| entry.reply.clone())
    }

    pub fn only_model(&self) -> Option<&str> {
        self.entries.values().map(|entry| entry.request["model"].as_str()).all_equal_value().ok()?
    }

    pub fn recorder(&self) -> Result<Recorder, String> {
        let open = |path| {
            let mut file = File::options().create(true).append(true).open(path)?;
            file.write_all(self.lead.as_bytes()).map(|()| Mutex::new(file))
        };
        self.path.map(open).transpose().map(Recorder).map_err(cannot_write)
    }
}

pub(super) struct Recorder(Option<Mutex<File>>);

impl Recorder {
    pub fn add(&self, request: &Value, trial: usize, reply: &Reply) -> Result<(), String> {
        let Some(Ok(mut file)) = self.0.as_ref().map(Mutex::lock) else { return Ok(()) };
        let entry = json!(Entry { request: request.clone(), trial, reply: reply.clone() });
        file.write_all(format!("{entry}\n").as_bytes()).map_err(cannot_write)
    }
}

fn cannot_write(error: std::io::Error) -> String {
    format!("cannot write the transcript: {error}")
}
