//! The life of a session: its open files, and the checks that run behind them.

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    Diagnostic, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    PublishDiagnosticsParams, Url,
};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::diagnostics;
use super::document::{self, Document};
use super::requests::{self, Abilities, Answer, Refusal, parameters};
use super::transport::{self, Malformed};
use crate::analysis::checks::{self, Control, Settings, Subject};
use crate::base::source::Source;
use crate::base::workers;
use crate::report::FileReport;

pub(crate) enum Ending {
    AfterShutdown,
    Abrupt,
}

/// Serves one editor until it says `exit` or goes away.
pub(crate) fn serve(
    mut input: impl BufRead + Send + 'static,
    output: impl Write + Send,
    settings: Settings,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let reader = sender.clone();
    thread::Builder::new().spawn(move || {
        while let Some(message) = transport::read(&mut input) {
            let _ = reader.send(Event::Received(message));
        }
        let _ = reader.send(Event::InputEnded);
    })?;
    let settings = Settings { warnings: true, ..settings };
    let files = FxHashMap::default();
    let mut server = Server { output, sender, settings, stage: Stage::New, files };
    workers::run_alone(move || server.run(&events))
}

enum Event {
    Received(Result<Message, Malformed>),
    /// Nothing if the checks failed.
    Checked(Arc<Document>, Option<Box<(FileReport, Vec<Diagnostic>)>>),
    InputEnded,
}

#[derive(Clone, Copy)]
enum Stage {
    New,
    Serving(Abilities),
    ShutDown,
}

/// One version of a file. An edit replaces all of it, so nothing here can be stale.
pub(super) struct OpenFile {
    uri: Url,
    version: i32,
    text: String,
    /// Read when first needed, so that a burst of edits is read once.
    document: std::cell::OnceCell<Arc<Document>>,
    /// The findings on this version, once the checks have ended.
    pub report: Option<FileReport>,
    /// What the editor has been told of this version.
    pub published: Option<Vec<Diagnostic>>,
    cancelled: Arc<AtomicBool>,
}

impl OpenFile {
    fn new(uri: Url, version: i32, text: String) -> Self {
        let (document, cancelled) = Default::default();
        OpenFile { uri, version, text, document, report: None, published: None, cancelled }
    }

    pub fn document(&self) -> &Arc<Document> {
        let read = || Arc::new(Document::new(self.uri.clone(), self.version, &self.text));
        self.document.get_or_init(read)
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

struct Server<W> {
    output: W,
    sender: mpsc::Sender<Event>,
    settings: Settings,
    stage: Stage,
    files: FxHashMap<Url, OpenFile>,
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
                Event::Checked(document, outcome) => self.finish_check(&document, outcome)?,
                Event::Received(Err(malformed)) => malformed.answer(&mut self.output)?,
                Event::Received(Ok(Message::Response(_))) => {}
                Event::Received(Ok(Message::Request(request))) => self.respond(request)?,
                Event::Received(Ok(Message::Notification(it))) if it.method == "exit" => break,
                Event::Received(Ok(Message::Notification(it))) => self.take_note(it)?,
            }
        }
        Ok(match self.stage {
            Stage::ShutDown => Ending::AfterShutdown,
            _ => Ending::Abrupt,
        })
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)));
        let fault = || Refusal(ErrorCode::InternalError, format!("wfcheck failed on {method}"));
        let response = match answer.unwrap_or_else(|_| Err(fault())) {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        let refuse = |code, message: &str| Err(Refusal(code, message.to_owned()));
        match (self.stage, method) {
            (Stage::New, "initialize") => {
                self.stage = Stage::Serving(Abilities::of(&params["capabilities"]));
                Ok(requests::introduction())
            }
            (Stage::New, _) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "`initialize` came twice"),
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                self.files.clear();
                Ok(Value::Null)
            }
            (Stage::Serving(abilities), _) => {
                requests::answer(&self.files, abilities, method, params)
            }
        }
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let outcome = match method.as_str() {
            _ if !matches!(self.stage, Stage::Serving(_)) => Ok(()),
            "textDocument/didOpen" => parameters(params).map(|it: DidOpenTextDocumentParams| {
                self.open(it.text_document.uri, it.text_document.version, it.text_document.text);
            }),
            "textDocument/didChange" => parameters(params).and_then(|it| self.change(it)),
            "textDocument/didClose" => match parameters(params) {
                Ok(DidCloseTextDocumentParams { text_document }) => {
                    self.files.remove(&text_document.uri);
                    return self.publish(text_document.uri, None, Vec::new());
                }
                Err(refusal) => Err(refusal),
            },
            _ => Ok(()),
        };
        outcome.or_else(|Refusal(_, why)| self.complain(&format!("{method} was ignored: {why}")))
    }

    fn open(&mut self, uri: Url, version: i32, text: String) {
        self.files.insert(uri.clone(), OpenFile::new(uri, version, text));
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) -> Result<(), Refusal> {
        let uri = params.text_document.uri;
        let mut text = self.files.get(&uri).ok_or_else(|| Refusal::not_open(&uri))?.text.clone();
        for change in params.content_changes {
            match change.range {
                None => text = change.text,
                Some(range) => {
                    let source = Source::new(text.clone());
                    let [start, end] =
                        [range.start, range.end].map(|at| document::offset(&source, at) as usize);
                    text.replace_range(start.min(end)..start.max(end), &change.text);
                }
            }
        }
        self.open(uri, params.text_document.version, text);
        Ok(())
    }

    /// Publishes the reader's diagnostics of each new version, which wipes those of the last.
    fn start_checks(&mut self) -> io::Result<()> {
        let fresh = self.files.values().filter(|file| file.published.is_none());
        for document in fresh.map(|file| file.document().clone()).collect::<Vec<_>>() {
            let mut report = FileReport::of(document.uri.to_string(), Ok(document.loaded.clone()));
            let told = diagnostics::of(&document, &report);
            if report.spec().is_none() {
                self.finish_check(&document, Some(Box::new((report, told))))?;
                continue;
            }
            self.publish(document.uri.clone(), Some(document.version), told)?;
            let cancelled = self.files[&document.uri].cancelled.clone();
            let (sender, settings) = (self.sender.clone(), self.settings);
            thread::Builder::new().spawn(move || {
                let check = || {
                    let spec = report.spec()?;
                    let subjects = Subject::all(spec);
                    let control = Control { cancelled: &cancelled, ..Control::default() };
                    report.findings = checks::run(spec, &subjects, &settings, control);
                    (!cancelled.load(Ordering::Relaxed)).then(|| {
                        let told = diagnostics::of(&document, &report);
                        Box::new((report, told))
                    })
                };
                let outcome = catch_unwind(AssertUnwindSafe(|| workers::run(None, check)));
                let _ = sender.send(Event::Checked(document, outcome.ok().flatten()));
            })?;
        }
        Ok(())
    }

    fn finish_check(
        &mut self,
        document: &Arc<Document>,
        outcome: Option<Box<(FileReport, Vec<Diagnostic>)>>,
    ) -> io::Result<()> {
        // Version numbers would not do: they start again when a file is reopened.
        let is_current =
            |file: &&mut OpenFile| file.document.get().is_some_and(|it| Arc::ptr_eq(it, document));
        let Some(file) = self.files.get_mut(&document.uri).filter(is_current) else {
            return Ok(());
        };
        let Some((report, told)) = outcome.map(|outcome| *outcome) else {
            return self.complain("the checks failed; the fault is wfcheck's, so please report it");
        };
        file.report = Some(report);
        self.publish(document.uri.clone(), Some(document.version), told)?;
        self.notify("$/wfcheck/checked", json!({"uri": document.uri, "version": document.version}))
    }

    fn publish(&mut self, uri: Url, version: Option<i32>, told: Vec<Diagnostic>) -> io::Result<()> {
        if let Some(file) = self.files.get_mut(&uri) {
            file.published = Some(told.clone());
        }
        let params = PublishDiagnosticsParams::new(uri, told, version);
        self.notify("textDocument/publishDiagnostics", params)
    }

    fn complain(&mut self, message: &str) -> io::Result<()> {
        let params = json!({"type": lsp_types::MessageType::ERROR, "message": message});
        self.notify("window/showMessage", params)
    }

    fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.output)
    }
}
