//! A scripted chat server on loopback.

// Each test crate uses a different part.
#![allow(dead_code)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

pub const KEY: &str = "sk-test-0123456789";
/// The file with the certificate of a server that speaks TLS.
pub const CERTIFICATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/loopback.pem");

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub endpoint: String,
    pub address: SocketAddr,
    connections: Arc<AtomicUsize>,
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
    completion_of(json!({"role": "assistant", "content": text}), finish_reason)
}

pub fn completion_of(message: Value, finish_reason: &str) -> String {
    let choice = json!({"message": message, "finish_reason": finish_reason});
    response(200, "", &json!({"choices": [choice]}).to_string())
}

trait Stream: Read + Write + Send {}

impl<S: Read + Write + Send> Stream for S {}

impl Server {
    /// `script` gets each request with its number from 0, and gives the bytes to answer with.
    pub fn start(script: impl Fn(usize, &Request) -> String + Send + Sync + 'static) -> Server {
        Server::speaking("http", script)
    }

    /// The scheme is `http` or `https`.
    pub fn speaking(
        scheme: &str,
        script: impl Fn(usize, &Request) -> String + Send + Sync + 'static,
    ) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, tls) = (listener.local_addr().unwrap(), (scheme == "https").then(tls));
        let endpoint = format!("{scheme}://{address}/v1");
        let server =
            Server { endpoint, address, connections: Arc::default(), requests: Arc::default() };
        let (connections, seen) = (Arc::clone(&server.connections), Arc::clone(&server.requests));
        let script = Arc::new(script);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                connections.fetch_add(1, Ordering::SeqCst);
                let mut stream: Box<dyn Stream> = match tls.clone() {
                    Some(tls) => {
                        Box::new(StreamOwned::new(ServerConnection::new(tls).unwrap(), socket))
                    }
                    None => Box::new(socket),
                };
                let (seen, script) = (Arc::clone(&seen), Arc::clone(&script));
                std::thread::spawn(move || {
                    let request = read(&mut stream)?;
                    let mut all = seen.lock().unwrap();
                    all.push(request.clone());
                    let number = all.len() - 1;
                    drop(all);
                    stream.write_all(script(number, &request).as_bytes())?;
                    stream.flush()
                });
            }
        });
        server
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Points a command at this server, with a key, its certificate and no proxy.
    pub fn serve<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_dir"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command.env("WFCHECK_API_KEY", KEY).env("SSL_CERT_FILE", CERTIFICATE);
        command.args(["--endpoint", &self.endpoint, "--model", "scripted"])
    }
}

fn tls() -> Arc<ServerConfig> {
    let chain = vec![CertificateDer::from_pem_file(CERTIFICATE).unwrap()];
    let key = PrivateKeyDer::from_pem_file(CERTIFICATE).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    Arc::new(config.unwrap().with_no_client_auth().with_single_cert(chain, key).unwrap())
}

fn read(stream: impl Read) -> io::Result<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body)?;
    Ok(Request { head, body: serde_json::from_slice(&body).unwrap() })
}
