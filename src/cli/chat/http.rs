//! One request, with its retries. The key goes into a header and nowhere else.

use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use itertools::Itertools;
use serde_json::Value;
use ureq::http::{HeaderValue, Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, Error, ProxyProtocol};

use super::{completion, route};
use crate::api::internal::Reply;

const KEY_VARIABLE: &str = "WFCHECK_API_KEY";
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(86_400);
const LARGEST_REPLY: u64 = 8 << 20;
const LONGEST_QUOTE: usize = 300;
/// A shorter key could be part of any word, so it is hidden only where it stands alone.
const SHORTEST_UNMISTAKABLE: usize = 8;

pub(super) struct Client {
    agent: Agent,
    url: String,
    key: Option<String>,
    retries: u32,
    /// The variable that names the proxy, if one is used.
    proxy_variable: Option<String>,
    /// Set once the server has asked for `max_completion_tokens` in place of `max_tokens`.
    renames_limit: AtomicBool,
}

enum Failure {
    Final(String),
    /// With how long the server asks us to wait.
    Passing(String, Option<Duration>),
}

impl Client {
    pub fn new(endpoint: &str, timeout: Duration, retries: u32) -> Result<Client, String> {
        let key = std::env::var(KEY_VARIABLE)
            .ok()
            .map(|it| it.trim().to_owned())
            .filter(|it| !it.is_empty());
        if key.as_ref().is_some_and(|key| !key.is_ascii() || HeaderValue::from_str(key).is_err()) {
            return Err(format!("{KEY_VARIABLE} holds a character that no key has"));
        }
        let url = completions_url(endpoint)?;
        let (proxy_variable, proxy) = route::proxy(&url)?.unzip();
        let mut tls = TlsConfig::builder();
        if url.scheme_str() == Some("https")
            || proxy.as_ref().is_some_and(|it| it.protocol() == ProxyProtocol::Https)
        {
            tls = tls.root_certs(route::trusted_roots()?);
        }
        let config = Agent::config_builder()
            .proxy(proxy)
            .tls_config(tls.build())
            .timeout_global(Some(timeout.min(LONGEST_TIMEOUT)))
            .http_status_as_error(false)
            // The text of the user's file must go only where the user has said.
            .max_redirects(0)
            .max_redirects_will_error(false)
            .user_agent(concat!("wfcheck/", env!("CARGO_PKG_VERSION")));
        Ok(Client {
            agent: config.build().into(),
            url: url.to_string(),
            key,
            retries,
            proxy_variable,
            renames_limit: AtomicBool::new(false),
        })
    }

    pub fn ask(&self, body: &Value) -> Result<Reply, String> {
        let mut tries = 0;
        loop {
            tries += 1;
            let message = match self.ask_once(body) {
                Ok(reply) => return Ok(reply),
                Err(Failure::Passing(message, Some(pause))) if pause > LONGEST_PAUSE => {
                    format!(
                        "{message}, and asks for a pause of {} seconds; try again then",
                        pause.as_secs()
                    )
                }
                Err(Failure::Passing(_, pause)) if tries <= self.retries => {
                    std::thread::sleep(
                        pause.unwrap_or(FIRST_PAUSE * (1 << (tries - 1))).min(LONGEST_PAUSE),
                    );
                    continue;
                }
                Err(Failure::Passing(message, _)) => format!("{message} (attempts: {tries})"),
                Err(Failure::Final(message)) => message,
            };
            return Err(self.reply_without_key(&message));
        }
    }

    fn without_key(&self, text: &str) -> String {
        let Some(key) = &self.key else { return text.to_owned() };
        let in_json = Value::from(key.as_str()).to_string();
        hide(&hide(text, key), &in_json[1..in_json.len() - 1])
    }

    /// A placeholder such as `none` or `1` is no secret, and may well be what a model says.
    fn reply_without_key(&self, text: &str) -> String {
        let is_word = |key: &String| key.len() < 4 || key.chars().all(char::is_alphabetic);
        let is_placeholder = |key: &String| key.len() < SHORTEST_UNMISTAKABLE && is_word(key);
        if self.key.as_ref().is_some_and(is_placeholder) {
            text.to_owned()
        } else {
            self.without_key(text)
        }
    }

    /// Blanks each word that has the start or the end of the key, as `sk-abc***wxyz` does.
    fn without_parts_of_key(&self, text: &str) -> String {
        let key = self.key.as_ref().filter(|key| key.len() >= SHORTEST_UNMISTAKABLE);
        let Some(key) = key else { return text.to_owned() };
        let ends = [&key[..6], &key[key.len() - 4..]];
        let has_an_end = |word: &str| ends.iter().any(|end| word.contains(end));
        text.split(' ').map(|word| if has_an_end(word) { "[the key]" } else { word }).join(" ")
    }

    fn ask_once(&self, body: &Value) -> Result<Reply, Failure> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut sent = body.clone();
        if self.renames_limit.load(Ordering::Relaxed)
            && let Some(limit) = sent.as_object_mut().and_then(|it| it.remove("max_tokens"))
        {
            sent["max_completion_tokens"] = limit;
        }
        let mut response = request.send(sent.to_string()).map_err(|error| self.failure(error))?;
        let bytes = response.body_mut().with_config().limit(LARGEST_REPLY).read_to_vec();
        let bytes = bytes.map_err(|error| self.failure(error))?;
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let said = || {
            // Written anew, JSON has no escapes of the server's choosing to hide the key behind.
            let text = match (&json, json["error"]["message"].as_str()) {
                (_, Some(message)) => message.into(),
                (Value::Null, _) => String::from_utf8_lossy(&bytes),
                (json, _) => json.to_string().into(),
            };
            let text: String = self.without_key(text.trim()).chars().take(LONGEST_QUOTE).collect();
            if text.is_empty() { text } else { format!(": {text}") }
        };
        let (status, url) = (response.status().as_u16(), &self.url);
        // Servers that want the older name may ignore the newer in silence, so the older goes first.
        if matches!(status, 400 | 422)
            && sent.get("max_tokens").is_some()
            && String::from_utf8_lossy(&bytes).contains("max_completion_tokens")
        {
            self.renames_limit.store(true, Ordering::Relaxed);
            return self.ask_once(body);
        }
        let is_out_of_quota =
            ["code", "type"].iter().any(|field| json["error"][field] == "insufficient_quota");
        Err(Failure::Final(match (status, completion::reply(&json)) {
            (200..=299, Some(reply)) => {
                return Ok(Reply { text: self.reply_without_key(&reply.text), ..reply });
            }
            _ if is_out_of_quota => {
                format!("the quota at {url} is used up ({status}){}", said())
            }
            (200..=299, None) => {
                format!("the reply of {url} is malformed: it is no chat completion{}", said())
            }
            (300..=399, _) => {
                format!("{url} redirects ({status}); give --endpoint the address that it leads to")
            }
            (401, _) if self.key.is_none() => {
                format!("{url} wants a key (401); set {KEY_VARIABLE}")
            }
            // Servers quote parts of a wrong key, so what they say is left out.
            (401, _) => format!("{url} refused the key in {KEY_VARIABLE} (401)"),
            (403, _) if self.key.is_none() => {
                format!("{url} denied access (403), and {KEY_VARIABLE} is not set{}", said())
            }
            (403, _) => format!("{url} denied access (403){}", self.without_parts_of_key(&said())),
            (404, _) => {
                format!("{url} was not found (404); check --endpoint and --model{}", said())
            }
            (408 | 429 | 500.., _) => {
                let message = format!("{url} is busy or failing ({status}){}", said());
                return Err(Failure::Passing(message, retry_after(&response)));
            }
            _ => format!("{url} refused the request ({status}){}", said()),
        }))
    }

    fn failure(&self, error: Error) -> Failure {
        let through = self.proxy_variable.iter().map(|it| format!(" through the proxy in {it}"));
        let url = format!("{}{}", self.url, through.format(""));
        if let Some(why) = tls_error(&error) {
            return Failure::Final(match why {
                rustls::Error::InvalidCertificate(_) => format!(
                    "cannot trust {url}: {why}; SSL_CERT_FILE can name the certificates to trust"
                ),
                _ => format!("cannot make a secure connection to {url}: {why}"),
            });
        }
        match error {
            Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => Failure::Final(
                format!("the connection to {url} was refused; is the server running?"),
            ),
            Error::Timeout(_) => {
                Failure::Passing(format!("{url} did not answer within --request-timeout"), None)
            }
            Error::Io(error) => {
                Failure::Passing(format!("the exchange with {url} was cut off: {error}"), None)
            }
            other => Failure::Final(format!("cannot get a reply from {url}: {other}")),
        }
    }
}

/// A failed handshake arrives inside an I/O error.
fn tls_error(error: &Error) -> Option<&rustls::Error> {
    match error {
        Error::Rustls(error) => Some(error),
        Error::Io(error) => error.get_ref()?.downcast_ref(),
        _ => None,
    }
}

fn hide(text: &str, key: &str) -> String {
    let (mut hidden, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(key) {
        let end = start + key.len();
        let is_in_a_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if key.len() >= SHORTEST_UNMISTAKABLE || !is_in_a_word {
            hidden.extend([&text[done..start], "[the key]"]);
            done = end;
        }
    }
    hidden + &text[done..]
}

/// The header gives seconds or a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let text = response.headers().get("retry-after")?.to_str().ok()?.trim();
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    text.parse()
        .map(Duration::from_secs)
        .or_else(|_| httpdate::parse_http_date(text).map(until))
        .ok()
}

fn completions_url(endpoint: &str) -> Result<Uri, String> {
    let wrong = || "--endpoint needs an address such as http://localhost:8080/v1".to_owned();
    let uri: Uri = endpoint.parse().map_err(|_| wrong())?;
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority())
    else {
        return Err(wrong());
    };
    if authority.as_str().contains('@') {
        return Err(format!("put the key in {KEY_VARIABLE}, and not in the address"));
    }
    let base = match uri.path().trim_end_matches('/') {
        "" => "/v1",
        path => path.strip_suffix("/chat/completions").unwrap_or(path),
    };
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{authority}{base}/chat/completions{query}").parse().map_err(|_| wrong())
}
