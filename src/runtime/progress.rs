//! A counter on stderr for work that takes a while. Only a terminal sees it.

use crate::words::grouped;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(150);

pub struct Progress {
    doing: &'static str,
    done: usize,
    /// When to show it next; never, without a terminal.
    due: Option<Instant>,
    shown: bool,
}

impl Progress {
    pub fn new(doing: &'static str) -> Self {
        Self { doing, done: 0, due: std::io::stderr().is_terminal().then(|| Instant::now() + INTERVAL), shown: false }
    }

    pub fn tick(&mut self) {
        self.done += 1;
        if self.done.is_multiple_of(64) && self.due.is_some_and(|due| Instant::now() >= due) {
            _ = write!(std::io::stderr(), "\rtmplint: {}: {} entries", self.doing, grouped(self.done));
            (self.due, self.shown) = (Some(Instant::now() + INTERVAL), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown {
            _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}
