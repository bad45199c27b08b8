//! Results go to stdout, and messages to stderr.

use crate::error::{Error, Result};
use crate::output::escape;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use std::io::{self, ErrorKind, Write};

pub struct Terminal {
    choice: ColorChoice,
}

impl Terminal {
    pub fn new(choice: clap::ColorChoice) -> Self {
        let choice = match choice {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { choice }
    }

    /// Whether results may have colour.
    pub fn color(&self) -> bool {
        AutoStream::new(io::stdout(), self.choice).current_choice() != ColorChoice::Never
    }

    /// A reader that has gone away changes nothing: a gate keeps its verdict.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut stdout = AutoStream::new(
            io::stdout().lock(),
            if self.color() { ColorChoice::Always } else { ColorChoice::AlwaysAnsi },
        );
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new(
                format!("cannot write the results: {error}"),
                "check where stdout goes",
            )),
            _ => Ok(()),
        }
    }

    /// Text for stderr that is already escaped.
    pub fn tell(&self, text: &str) {
        _ = AutoStream::new(io::stderr().lock(), self.choice).write_all(text.as_bytes());
    }

    fn labelled(&self, label: &str, color: AnsiColor, text: &str) {
        let style = Style::new().bold().fg_color(Some(color.into()));
        self.tell(&format!("{style}{label}{style:#}: {}\n", escape::line(text)));
    }

    pub fn warn(&self, text: &str) {
        self.labelled("warning", AnsiColor::BrightYellow, text);
    }

    pub fn help(&self, text: &str) {
        self.labelled("help", AnsiColor::BrightCyan, text);
    }

    pub fn error(&self, error: &Error) {
        self.labelled("error", AnsiColor::BrightRed, &error.cause);
        self.help(&error.remedy);
    }
}
