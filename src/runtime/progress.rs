//! A line on stderr for work that takes a while. Only a terminal sees it.

use crate::words::count_of;
use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(150);

/// The line is erased when this is dropped.
pub struct Progress {
    done: Arc<AtomicUsize>,
    /// A thread of its own, so that a wait for git or for a slow disk shows too.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn new(doing: &'static str) -> Self {
        let done = Arc::new(AtomicUsize::new(0));
        let start = || {
            let ((stop, stopped), done) = (mpsc::channel(), Arc::clone(&done));
            Some((stop, thread::Builder::new().spawn(move || paint(doing, &done, &stopped)).ok()?))
        };
        let can_erase = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self { painter: can_erase.then(start).flatten(), done }
    }

    pub fn during<T>(doing: &'static str, work: impl FnOnce(&Self) -> T) -> T {
        work(&Self::new(doing))
    }

    pub fn tick(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}

fn paint(doing: &str, done: &AtomicUsize, stopped: &Receiver<()>) {
    let show = |text: &str| _ = std::io::stderr().write_all(format!("\r{text}\x1b[K").as_bytes());
    let mut is_shown = false;
    while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
        match done.load(Ordering::Relaxed) {
            0 => show(&format!("tmplint: {doing}…")),
            done => show(&format!("tmplint: {doing}… {}", count_of(done, "inode"))),
        }
        is_shown = true;
    }
    if is_shown {
        show("");
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            _ = painter.join();
        }
    }
}
