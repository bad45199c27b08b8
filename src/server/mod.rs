//! `tmplint server`: a language server over stdio.
//!
//! One thread handles the messages in order, and checks a document whenever none is waiting. An
//! edited document goes first. A finding can depend on any file, so the other open documents
//! follow once the typing pauses.

mod actions;
mod buffer;
mod diagnostics;
mod documents;
mod transport;

use crate::error::{Error, Result, catch_panic};
use crate::workspace::config::{FILE_NAME, PYPROJECT};
use diagnostics::Checked;
use documents::{Documents, path_of};
use ls_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant, SystemTime};

/// The pause in the typing after which the other documents are checked.
const PAUSE: Duration = Duration::from_millis(150);
/// How often an idle server looks at the configuration and the baseline. Not every editor watches files.
const POLL: Duration = Duration::from_secs(1);

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    client_can_watch: bool,
    documents: Documents,
    /// The last result for each document.
    checked: BTreeMap<Uri, Checked>,
    edited: BTreeSet<Uri>,
    /// Those that a change to another file may have affected, and the time of the last change.
    outdated: BTreeSet<Uri>,
    last_change: Option<Instant>,
    polled: BTreeMap<PathBuf, Option<(SystemTime, u64)>>,
}

type Reply<T> = std::result::Result<T, (ErrorCode, String)>;

fn parse<T: DeserializeOwned>(params: Value) -> Reply<T> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn guarded<T>(work: impl FnOnce() -> Reply<T>) -> Reply<T> {
    catch_panic(work)
        .unwrap_or_else(|said| Err((ErrorCode::InternalError, Error::bug(&said).cause)))
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().and_then(|facts| Ok((facts.modified()?, facts.len()))).ok()
}

/// Returns the exit status that the protocol asks for: 0 only after a `shutdown` request.
pub fn run() -> Result<u8> {
    let messages = transport::listen()
        .map_err(|error| Error::io("read", Path::new("standard input"), &error))?;
    let mut server = Server::default();
    loop {
        match messages.recv_timeout(server.patience()) {
            Err(RecvTimeoutError::Timeout) => server.catch_up(),
            Err(RecvTimeoutError::Disconnected) => break,
            Ok(Err(error)) => transport::reject(&error),
            Ok(Ok(Message::Request(Request { id, method, params }))) => {
                transport::send(match guarded(|| server.answer(&method, params)) {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, message)) => Response::new_err(id, code as i32, message),
                });
            }
            Ok(Ok(Message::Notification(told))) if told.method == "exit" => break,
            Ok(Ok(Message::Notification(Notification { method, params }))) => {
                if let Err((_, cause)) = guarded(|| server.hear(&method, params)) {
                    let message = format!("ignored `{method}`: {cause}");
                    let log = lsp::LogMessageParams { typ: lsp::MessageType::WARNING, message };
                    transport::send(Notification::new("window/logMessage".into(), log));
                }
            }
            Ok(Ok(Message::Response(_))) => {}
        }
    }
    Ok(u8::from(server.phase != Phase::ShutDown))
}

impl Server {
    fn answer(&mut self, method: &str, params: Value) -> Reply<Value> {
        match (&self.phase, method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)),
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "send `initialize` first".into()))
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                *self = Self { phase: Phase::ShutDown, ..Self::default() };
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction") => Ok(json!(self.actions(&parse(params)?))),
            _ => Err((ErrorCode::MethodNotFound, format!("tmplint has no `{method}`"))),
        }
    }

    /// Reads only what it needs, so that no capability in an unexpected form can stop the start.
    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        let paths = uris.filter_map(|uri| path_of(&uri.as_str()?.parse().ok()?));
        self.documents.folders = paths.collect();
        let watching = &params["capabilities"]["workspace"]["didChangeWatchedFiles"];
        self.client_can_watch = watching["dynamicRegistration"] == true;
        self.phase = Phase::Running;
        // With whole texts, a lost message cannot leave the server's copy wrong for good.
        let change = lsp::TextDocumentSyncKind::FULL;
        json!({
            "serverInfo": { "name": "tmplint", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": change, "save": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "workspace": {
                    "workspaceFolders": { "supported": true, "changeNotifications": true }
                }
            }
        })
    }

    fn hear(&mut self, method: &str, mut params: Value) -> Reply<()> {
        match method {
            _ if self.phase != Phase::Running => return Ok(()),
            "initialized" if self.client_can_watch => {
                let watch = json!({ "registrations": [{
                    "id": "files",
                    "method": "workspace/didChangeWatchedFiles",
                    "registerOptions": { "watchers": [{ "globPattern": "**/*" }] }
                }]});
                transport::send(Request::new(0.into(), "client/registerCapability".into(), watch));
            }
            "textDocument/didOpen" => {
                let opened: lsp::TextDocumentItem = parse(params["textDocument"].take())?;
                self.edited.insert(opened.uri.clone());
                self.documents.add(opened);
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } =
                    parse(params)?;
                if let Some(document) = self.documents.open.get_mut(&text_document.uri) {
                    document.change(text_document.version, content_changes);
                    self.edited.insert(text_document.uri);
                }
            }
            "textDocument/didClose" => {
                let uri = parse(params["textDocument"]["uri"].take())?;
                self.documents.open.remove(&uri);
                self.checked.remove(&uri);
                publish(uri, Vec::new(), None);
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event: lsp::WorkspaceFoldersChangeEvent = parse(params["event"].take())?;
                let [added, removed] = [event.added, event.removed].map(|folders| {
                    Vec::from_iter(folders.iter().filter_map(|it| path_of(&it.uri)))
                });
                self.documents.folders.retain(|folder| !removed.contains(folder));
                self.documents.folders.extend(added);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        self.outdate_all();
        Ok(())
    }

    fn outdate_all(&mut self) {
        self.outdated.extend(self.documents.open.keys().cloned());
        self.last_change = Some(Instant::now());
    }

    /// How long to wait for a message before catching up.
    fn patience(&self) -> Duration {
        match self.last_change {
            _ if !self.edited.is_empty() => Duration::ZERO,
            Some(then) if !self.outdated.is_empty() => PAUSE.saturating_sub(then.elapsed()),
            _ => POLL,
        }
    }

    /// One step, so that messages never wait for long.
    fn catch_up(&mut self) {
        if let Some(uri) = self.edited.first().or(self.outdated.first()).cloned() {
            self.check(&uri);
        } else if self.polled.iter().any(|(path, seen)| stamp(path) != *seen) {
            self.polled.clear();
            self.outdate_all();
        }
    }

    fn check(&mut self, uri: &Uri) {
        let was_edited = self.edited.remove(uri);
        self.outdated.remove(uri);
        let (documents, polled) = (&self.documents, &mut self.polled);
        let Some(document) = documents.open.get(uri) else { return };
        // Each stamp is taken before its file is read, so that no change can slip in between.
        let mut poll = |path: PathBuf| _ = polled.entry(path).or_insert_with_key(|it| stamp(it));
        let outcome = catch_panic(|| {
            let files = documents.files_around(document);
            if files.dialect(&document.path).is_none() {
                return Ok(Checked::default());
            }
            [FILE_NAME, PYPROJECT].iter().for_each(|name| poll(files.root().join(name)));
            let (project, path) = documents.project_of(document)?;
            poll(project.baseline_path());
            diagnostics::check(documents, &project, &path, &document.text)
        });
        let outcome = outcome.unwrap_or_else(|said| Err(Error::bug(&said)));
        let now = outcome.unwrap_or_else(|error| diagnostics::failure(document, &error));
        if was_edited || self.checked.get(uri).is_none_or(|it| it.diagnostics != now.diagnostics) {
            publish(uri.clone(), now.diagnostics.clone(), Some(document.version));
        }
        self.checked.insert(uri.clone(), now);
    }

    fn actions(&mut self, asked: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        let uri = &asked.text_document.uri;
        if self.outdated.contains(uri) {
            self.check(uri);
        }
        let offer = || {
            let checked = self.checked.get(uri).filter(|it| !it.findings.is_empty())?;
            let document = self.documents.open.get(uri)?;
            let (project, path) = self.documents.project_of(document).ok()?;
            let target = actions::Target { project: &project, path: &path, text: &document.text };
            Some(actions::offer(&target, checked, asked))
        };
        offer().unwrap_or_default()
    }
}

fn publish(uri: Uri, diagnostics: Vec<lsp::Diagnostic>, version: Option<i32>) {
    let params = lsp::PublishDiagnosticsParams { uri, diagnostics, version };
    transport::send(Notification::new("textDocument/publishDiagnostics".into(), params));
}
