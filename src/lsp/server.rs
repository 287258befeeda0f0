//! A session with one editor: its open files, and the checks and repairs that run in the background.

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::TextDocumentContentChangeEvent;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::actions::ActionRequest;
use super::requests::{self, Answer, ClientCapabilities, RequestError, parameter};
use super::snapshot::{self, OpenFile, Snapshot, Uri};
use super::transport::{self, Malformed};
use crate::api::editor::Analysis;
use crate::api::{CancelToken, Options};
use crate::base::source::Source;
use crate::base::workers;

const PUBLISH: &str = "textDocument/publishDiagnostics";
const CODE_ACTION: &str = "textDocument/codeAction";

pub(crate) enum Ending {
    AfterShutdown,
    Abrupt,
}

/// Serves one editor until it says `exit` or goes away.
pub(crate) fn serve(
    mut input: impl BufRead + Send + 'static,
    output: impl Write + Send,
    options: Options,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let reader = sender.clone();
    thread::Builder::new().spawn(move || {
        while let Some(message) = transport::read(&mut input) {
            let _ = reader.send(Event::Received(message));
        }
        let _ = reader.send(Event::InputEnded);
    })?;
    let (files, searches) = Default::default();
    let mut server = Server { output, sender, options, stage: Stage::New, files, searches };
    workers::run_alone(move || server.run(&events))
}

enum Event {
    Received(Result<Message, Malformed>),
    /// The analysis is missing if the checks failed or were cancelled.
    Checked(Arc<Snapshot>, Option<Box<Analysis>>),
    Answered(RequestId, CancelToken, Answer),
    InputEnded,
}

#[derive(Clone, Copy)]
enum Stage {
    New,
    Serving(ClientCapabilities),
    ShutDown,
}

struct Server<W> {
    output: W,
    sender: mpsc::Sender<Event>,
    options: Options,
    stage: Stage,
    files: FxHashMap<Uri, OpenFile>,
    /// The requests that are being answered in the background, each with the text that it is about.
    searches: Vec<(RequestId, Arc<Snapshot>, CancelToken)>,
}

/// A panic fails the request, and not the server.
fn guarded(method: &str, answer: impl FnOnce() -> Answer) -> Answer {
    let fault = || RequestError(ErrorCode::InternalError, format!("wfcheck failed on {method}"));
    catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| Err(fault()))
}

impl<W: Write> Server<W> {
    fn run(&mut self, events: &mpsc::Receiver<Event>) -> io::Result<Ending> {
        loop {
            let event = match events.try_recv() {
                Ok(event) => event,
                Err(_) => {
                    self.start_checks()?;
                    events.recv().unwrap_or(Event::InputEnded)
                }
            };
            match event {
                Event::InputEnded => break,
                Event::Checked(snapshot, analysis) => self.finish_check(&snapshot, analysis)?,
                Event::Answered(_, token, _) if token.is_cancelled() => {}
                Event::Answered(id, _, answer) => {
                    self.searches.retain(|it| it.0 != id);
                    self.send(id, answer)?;
                }
                Event::Received(Err(malformed)) => malformed.answer(&mut self.output)?,
                Event::Received(Ok(Message::Response(_))) => {}
                Event::Received(Ok(Message::Request(request))) => self.respond(request)?,
                Event::Received(Ok(Message::Notification(it))) if it.method == "exit" => break,
                Event::Received(Ok(Message::Notification(it))) => self.handle_notification(it)?,
            }
            self.drop_stale_searches()?;
        }
        Ok(match self.stage {
            Stage::ShutDown => Ending::AfterShutdown,
            _ => Ending::Abrupt,
        })
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        if method == CODE_ACTION && matches!(self.stage, Stage::Serving(_)) {
            return match ActionRequest::read(&self.files, &params) {
                Ok(request) if request.takes_a_search() => self.start_search(id, request),
                request => {
                    let answer = guarded(&method, || Ok(request?.answer(&self.options)));
                    self.send(id, answer)
                }
            };
        }
        let answer = guarded(&method, || self.answer(&method, params));
        self.drop_stale_searches()?;
        self.send(id, answer)
    }

    fn start_search(&mut self, id: RequestId, request: ActionRequest) -> io::Result<()> {
        let token = CancelToken::new();
        self.searches.push((id.clone(), request.snapshot.clone(), token.clone()));
        let (sender, options) =
            (self.sender.clone(), self.options.clone().cancel_token(token.clone()));
        let search = move || {
            let answer =
                guarded(CODE_ACTION, || Ok(workers::run_alone(|| request.answer(&options))));
            let _ = sender.send(Event::Answered(id, token, answer));
        };
        thread::Builder::new().spawn(search).map(drop)
    }

    /// Version numbers cannot tell what is current, since they restart when a file is reopened.
    fn is_current(&self, snapshot: &Arc<Snapshot>) -> bool {
        let current = self.files.get(&snapshot.uri).and_then(|file| file.parsed.get());
        current.is_some_and(|it| Arc::ptr_eq(it, snapshot))
    }

    /// Stops and answers each search that has been cancelled, or whose text has changed or gone.
    fn drop_stale_searches(&mut self) -> io::Result<()> {
        for (id, snapshot, token) in std::mem::take(&mut self.searches) {
            let (code, why) = match (token.is_cancelled(), self.is_current(&snapshot)) {
                (false, true) => {
                    self.searches.push((id, snapshot, token));
                    continue;
                }
                (true, _) => (ErrorCode::RequestCanceled, "the request was cancelled"),
                (false, false) => {
                    (ErrorCode::ContentModified, "the text has changed or been closed")
                }
            };
            token.cancel();
            self.send(id, Err(RequestError(code, why.to_owned())))?;
        }
        Ok(())
    }

    fn send(&mut self, id: RequestId, answer: Answer) -> io::Result<()> {
        let response = match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(RequestError(code, message)) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        let refuse = |code, message: &str| Err(RequestError(code, message.to_owned()));
        match (self.stage, method) {
            (Stage::New, "initialize") => {
                let client = ClientCapabilities::of(&params["capabilities"]);
                self.stage = Stage::Serving(client);
                Ok(requests::initialize_result(client))
            }
            (Stage::New, _) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "`initialize` came twice"),
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                self.files.clear();
                Ok(Value::Null)
            }
            (Stage::Serving(client), _) => requests::answer(&self.files, client, method, params),
        }
    }

    fn handle_notification(
        &mut self,
        Notification { method, params }: Notification,
    ) -> io::Result<()> {
        let uri = parameter::<Uri>(&params, "/textDocument/uri");
        let outcome = match (method.as_str(), uri) {
            _ if !matches!(self.stage, Stage::Serving(_)) => Ok(()),
            ("$/cancelRequest", _) => {
                let id = parameter::<RequestId>(&params, "/id").ok();
                let searches = self.searches.iter().filter(|it| Some(&it.0) == id.as_ref());
                searches.for_each(|it| it.2.cancel());
                Ok(())
            }
            ("textDocument/didOpen", uri) => uri
                .and_then(|uri| self.open(uri, &params, parameter(&params, "/textDocument/text")?)),
            ("textDocument/didChange", uri) => uri.and_then(|uri| self.change(uri, &params)),
            ("textDocument/didClose", Ok(uri)) => {
                self.files.remove(&uri);
                return self.notify(PUBLISH, json!({"uri": uri, "diagnostics": []}));
            }
            ("textDocument/didClose", Err(error)) => Err(error),
            _ => Ok(()),
        };
        outcome.or_else(|RequestError(_, why)| {
            self.show_error(&format!("{method} was ignored: {why}"))
        })
    }

    fn open(&mut self, uri: Uri, params: &Value, text: String) -> Result<(), RequestError> {
        let version = parameter(params, "/textDocument/version")?;
        self.files.insert(uri.clone(), OpenFile::new(uri, version, text));
        Ok(())
    }

    fn change(&mut self, uri: Uri, params: &Value) -> Result<(), RequestError> {
        let changes: Vec<TextDocumentContentChangeEvent> = parameter(params, "/contentChanges")?;
        let mut text =
            self.files.get(&uri).ok_or_else(|| RequestError::not_open(&uri))?.text.clone();
        for change in changes {
            match change.range {
                None => text = change.text,
                Some(range) => {
                    let source = Source::new(text.clone());
                    let [start, end] =
                        [range.start, range.end].map(|at| snapshot::offset(&source, at) as usize);
                    text.replace_range(start.min(end)..start.max(end), &change.text);
                }
            }
        }
        self.open(uri, params, text)
    }

    /// Publishes the errors and warnings of each new version, and starts to check it.
    fn start_checks(&mut self) -> io::Result<()> {
        let fresh = self.files.values().filter(|file| file.published.is_none());
        for snapshot in fresh.map(|file| file.snapshot().clone()).collect::<Vec<_>>() {
            let analysis = Box::new(Analysis::lint(&snapshot.document));
            if !analysis.can_check() {
                self.finish_check(&snapshot, Some(analysis))?;
                continue;
            }
            self.publish_analysis(&snapshot, *analysis)?;
            let cancel = self.files[&snapshot.uri].cancel.clone();
            let (sender, options) =
                (self.sender.clone(), self.options.clone().cancel_token(cancel));
            thread::Builder::new().spawn(move || {
                let check = || Analysis::check(&snapshot.document, &options).ok().map(Box::new);
                let analysis = catch_unwind(AssertUnwindSafe(check)).ok().flatten();
                let _ = sender.send(Event::Checked(snapshot, analysis));
            })?;
        }
        Ok(())
    }

    fn finish_check(
        &mut self,
        snapshot: &Arc<Snapshot>,
        analysis: Option<Box<Analysis>>,
    ) -> io::Result<()> {
        if !self.is_current(snapshot) {
            return Ok(());
        }
        let Some(analysis) = analysis else {
            return self
                .show_error("the checks failed; the fault is wfcheck's, so please report it");
        };
        self.publish_analysis(snapshot, *analysis)?;
        self.notify("$/wfcheck/checked", json!({"uri": snapshot.uri, "version": snapshot.version}))
    }

    fn publish_analysis(&mut self, snapshot: &Snapshot, analysis: Analysis) -> io::Result<()> {
        let diagnostics: Value =
            analysis.diagnostics.iter().map(|it| snapshot.diagnostic(it)).collect();
        if let Some(file) = self.files.get_mut(&snapshot.uri) {
            file.published = Some(Arc::new(analysis));
        }
        let Snapshot { uri, version, .. } = snapshot;
        self.notify(PUBLISH, json!({"uri": uri, "version": version, "diagnostics": diagnostics}))
    }

    fn show_error(&mut self, message: &str) -> io::Result<()> {
        let params = json!({"type": lsp_types::MessageType::ERROR, "message": message});
        self.notify("window/showMessage", params)
    }

    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.output)
    }
}
