//! A client of `wfcheck lsp`, for the tests and the benchmark.

// Each uses a different part.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

pub const URI: &str = "file:///rules.sleec";

pub struct Editor {
    pub server: Child,
    messages: Receiver<Value>,
    pub version: i64,
}

impl Editor {
    pub fn uninitialised() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wfcheck"));
        command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                output.read_line(&mut header).unwrap();
                let length = header.trim().strip_prefix("Content-Length: ").unwrap();
                let mut body = vec![0; length.parse().unwrap()];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        Editor { server, messages, version: 0 }
    }

    pub fn with(text: &str) -> Self {
        let mut editor = Editor::uninitialised();
        let abilities = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
        editor.request("initialize", json!({"capabilities": {"textDocument": abilities}}));
        editor.notify("initialized", json!({}));
        let document = json!({"uri": URI, "languageId": "sleec", "version": 0, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        editor
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.send(message.to_string().as_bytes());
    }

    pub fn receive(&mut self) -> Value {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("the server fell silent")
    }

    /// The next response, past any notifications.
    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|it| it.get("id").is_some()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.send(message.to_string().as_bytes());
        self.response()
    }

    /// A request about the open file.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": URI});
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn edit(&mut self, text: &str) {
        self.version += 1;
        let document = json!({"uri": URI, "version": self.version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
    }

    /// All that is published until the checks of the latest text end.
    pub fn publications(&mut self) -> Vec<Value> {
        let version = self.version;
        let is_end =
            |it: &Value| it["method"] == "$/wfcheck/checked" && it["params"]["version"] == version;
        let messages = std::iter::repeat_with(|| self.receive()).take_while(|it| !is_end(it));
        let published = messages.filter(|it| it["method"] == "textDocument/publishDiagnostics");
        published.map(|mut it| it["params"].take()).collect()
    }

    pub fn findings(&mut self) -> Value {
        self.publications().pop().unwrap()["diagnostics"].take()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
