//! A line on stderr for work that takes a while. Only a terminal sees it.

use crate::words::count_of;
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt::Write;
use std::time::Duration;

/// Between two drawings. Shorter work shows nothing.
const INTERVAL: Duration = Duration::from_millis(150);

/// The line is erased when this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(doing: &'static str) -> Self {
        let line = move |state: &ProgressState, out: &mut dyn Write| {
            _ = match state.pos() as usize {
                _ if state.elapsed() < INTERVAL => Ok(()),
                0 => write!(out, "tmplint: {doing}…"),
                done => write!(out, "tmplint: {doing}… {}", count_of(done, "inode")),
            }
        };
        let style = ProgressStyle::with_template("{line}").expect("the template is a constant");
        let bar = ProgressBar::new_spinner().with_style(style.with_key("line", line));
        bar.enable_steady_tick(INTERVAL);
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn during<T>(doing: &'static str, work: impl FnOnce(&Self) -> T) -> T {
        work(&Self::new(doing))
    }

    pub fn tick(&self) {
        self.0.inc(1);
    }
}
