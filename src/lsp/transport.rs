//! Reads messages from a stream. Unlike `lsp_server`'s reader, it goes on after a malformed one.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use crate::base::encoding::MAX_FILE_BYTES;

/// Room for the largest file with every character escaped.
const MAX_BODY_BYTES: u64 = 8 * MAX_FILE_BYTES as u64;
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// What is wrong with a message, and its id if that can be made out.
pub(super) struct Malformed {
    id: Value,
    code: ErrorCode,
    message: String,
}

impl Malformed {
    fn unreadable(message: String) -> Self {
        Malformed { id: Value::Null, code: ErrorCode::ParseError, message }
    }

    pub fn answer(&self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({"code": self.code as i32, "message": self.message});
        let body = json!({"jsonrpc": "2.0", "id": self.id, "error": error}).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

/// The next message, or `None` once the stream has ended.
pub(super) fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let Some(length) = read_length(input)? else {
        let message = format!("a message needs a Content-Length of at most {MAX_BODY_BYTES}");
        return Some(Err(Malformed::unreadable(message)));
    };
    let mut body = Vec::new();
    let read = input.take(length).read_to_end(&mut body).ok()?;
    (read as u64 == length).then(|| parse(&body))
}

/// Reads up to the blank line that ends the headers.
fn read_length(input: &mut impl BufRead) -> Option<Option<u64>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if !line.trim().is_empty() {
            has_header = true;
        } else if has_header {
            return Some(length.filter(|&length| length <= MAX_BODY_BYTES));
        }
        // After a message with a wrong length, the rest of its body may precede the header.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
    }
}

fn parse(body: &[u8]) -> Result<Message, Malformed> {
    let value: Value = serde_json::from_slice(body)
        .map_err(|error| Malformed::unreadable(format!("the message is not JSON: {error}")))?;
    let id = value.get("id").cloned();
    match value.is_object().then(|| serde_json::from_value(value).ok()).flatten() {
        // A request with an unusable id would pass for a notification, and get no answer.
        Some(message) if id.is_none() || !matches!(message, Message::Notification(_)) => {
            Ok(message)
        }
        _ => Err(Malformed {
            id: id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default(),
            code: ErrorCode::InvalidRequest,
            message: "the message is not a request, a response or a notification".to_owned(),
        }),
    }
}
