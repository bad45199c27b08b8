//! `tmplint server`: a language server over stdio.
//!
//! One thread handles the messages in order, and checks a document whenever none is waiting. An
//! edited document goes first, and its scan trusts what earlier ones kept of the other files. A
//! finding can depend on any file, so when the typing pauses, that memory is rebuilt in the
//! background, and then all open documents are checked again.

mod actions;
mod buffer;
mod diagnostics;
mod documents;
mod transport;

use crate::error::{Error, Result, catch_panic};
use crate::parallel;
use crate::source::{Dialect, is_bare_name};
use crate::workspace::config::{FILE_NAME, PYPROJECT};
use diagnostics::Checked;
use documents::{Change, Documents, path_of};
use ls_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

/// The pause in the typing after which all documents are checked.
const PAUSE: Duration = Duration::from_millis(300);
/// How often an idle server looks at the configuration, the baseline and git's index. Not every
/// editor watches files.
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
    /// The widest change since the last pause, and the time of the last one.
    unsettled: Option<(Change, Instant)>,
    is_refreshing: bool,
    /// Those that have not been checked since the last refresh.
    outdated: BTreeSet<Uri>,
    polled: BTreeMap<PathBuf, Option<(SystemTime, u64)>>,
}

enum Event {
    Received(serde_json::Result<Message>),
    /// A copy of the documents, whose memories are up to date.
    Refreshed(Documents),
    InputEnded,
}

type Reply<T> = std::result::Result<T, (ErrorCode, String)>;

fn parse<T: DeserializeOwned>(params: Value) -> Reply<T> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn guarded<T>(work: impl FnOnce() -> Reply<T>) -> Reply<T> {
    catch_panic(work)
        .unwrap_or_else(|said| Err((ErrorCode::InternalError, Error::bug(&said).cause)))
}

/// Sources, folders and manifests, and not the many other files that a build writes.
fn may_matter(path: &str) -> bool {
    let is_manifest =
        [".toml", ".json", ".yaml", ".cfg", ".ini"].iter().any(|it| path.ends_with(it));
    is_manifest || is_bare_name(path) || Dialect::of(path).is_some()
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().and_then(|facts| Ok((facts.modified()?, facts.len()))).ok()
}

/// Returns the exit status that the protocol asks for: 0 only after a `shutdown` request.
pub fn run() -> Result<u8> {
    let (sender, events) = mpsc::channel();
    let input = sender.clone();
    let listen = move || {
        let received = transport::incoming().map(Event::Received);
        received.chain([Event::InputEnded]).all(|event| input.send(event).is_ok())
    };
    let listener = thread::Builder::new().spawn(listen);
    listener.map_err(|error| Error::io("read", Path::new("standard input"), &error))?;
    let mut server = Server::default();
    loop {
        match events.recv_timeout(server.patience()) {
            Err(_) => server.catch_up(&sender),
            Ok(Event::InputEnded) => break,
            Ok(Event::Refreshed(Documents { memories, .. })) => {
                (server.documents.memories, server.is_refreshing) = (memories, false);
                server.outdated = server.documents.open.keys().cloned().collect();
            }
            Ok(Event::Received(Err(error))) => transport::reject(&error),
            Ok(Event::Received(Ok(Message::Request(Request { id, method, params })))) => {
                transport::send(match guarded(|| server.answer(&method, params)) {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, message)) => Response::new_err(id, code as i32, message),
                });
            }
            Ok(Event::Received(Ok(Message::Notification(Notification { method, params })))) => {
                if method == "exit" {
                    break;
                }
                if let Err((_, cause)) = guarded(|| server.hear(&method, params)) {
                    let message = format!("ignored `{method}`: {cause}");
                    let log = lsp::LogMessageParams { typ: lsp::MessageType::WARNING, message };
                    transport::send(Notification::new("window/logMessage".into(), log));
                }
            }
            Ok(Event::Received(Ok(Message::Response(_)))) => {}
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
        let mut change = Change::Files;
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
                    if Dialect::of(&document.path.to_string_lossy()).is_some() {
                        change = Change::Text;
                    }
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
            "textDocument/didSave" => {}
            "workspace/didChangeWatchedFiles" => {
                let events: Vec<lsp::FileEvent> = parse(params["changes"].take())?;
                if !events.iter().any(|event| may_matter(event.uri.as_str())) {
                    return Ok(());
                }
            }
            _ => return Ok(()),
        }
        self.note(change);
        Ok(())
    }

    fn note(&mut self, change: Change) {
        let widest = self.unsettled.map_or(change, |(earlier, _)| earlier.max(change));
        self.unsettled = Some((widest, Instant::now()));
    }

    /// How long to wait for a message before catching up.
    fn patience(&self) -> Duration {
        match self.unsettled {
            _ if !self.edited.is_empty() || !self.outdated.is_empty() => Duration::ZERO,
            Some((_, then)) if !self.is_refreshing => PAUSE.saturating_sub(then.elapsed()),
            _ => POLL,
        }
    }

    /// One step, so that messages never wait for long.
    fn catch_up(&mut self, events: &Sender<Event>) {
        if let Some(uri) = self.edited.first().cloned().or_else(|| self.outdated.pop_first()) {
            self.check(&uri);
        } else if let Some((change, _)) = self.unsettled.take_if(|_| !self.is_refreshing) {
            let (mut documents, events) = (self.documents.clone(), events.clone());
            let refresh = move || {
                // In a pool of its own, or an edit's scan would queue behind it.
                _ = parallel::install(|| catch_panic(|| documents.refresh(change)));
                events.send(Event::Refreshed(documents)).is_ok()
            };
            self.is_refreshing = thread::Builder::new().spawn(refresh).is_ok();
            if !self.is_refreshing {
                self.note(change);
            }
        } else if self.polled.iter().any(|(path, seen)| stamp(path) != *seen) {
            self.polled.clear();
            self.note(Change::Files);
        }
    }

    fn check(&mut self, uri: &Uri) {
        let was_edited = self.edited.remove(uri);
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
            project.git.iter().for_each(|git| poll(git.top.join(".git/index")));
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
        if self.edited.contains(uri) {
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
