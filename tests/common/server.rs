//! A scripted chat server on loopback.

// Each test crate uses a different part.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub const KEY: &str = "sk-test-0123456789";

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub endpoint: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// A whole HTTP response. Each of `headers` ends in CRLF.
pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub fn completion(text: &str, finish_reason: &str) -> String {
    let choice =
        json!({"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason});
    response(200, "", &json!({"choices": [choice]}).to_string())
}

impl Server {
    /// `script` gets each request with its number from 0, and gives the bytes to answer with.
    pub fn start(script: impl Fn(usize, &Request) -> String + Send + Sync + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/v1", listener.local_addr().unwrap());
        let (requests, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let seen = Arc::clone(&requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (seen, script) = (Arc::clone(&seen), Arc::clone(&script));
                std::thread::spawn(move || {
                    let request = read(&stream);
                    let mut all = seen.lock().unwrap();
                    all.push(request.clone());
                    let number = all.len() - 1;
                    drop(all);
                    let _ = stream.write_all(script(number, &request).as_bytes());
                });
            }
        });
        Server { endpoint, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Points a command at this server, with a key.
    pub fn serve<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .env("WFCHECK_API_KEY", KEY)
            .env("NO_PROXY", "127.0.0.1")
            .env("no_proxy", "127.0.0.1");
        command.args(["--endpoint", &self.endpoint, "--model", "scripted"])
    }
}

fn read(stream: &TcpStream) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Request { head, body: serde_json::from_slice(&body).unwrap() }
}
