//! The command line. Its doc comments are the help text.

use crate::commands::{self, Terminal, check, explain, fix, helper, init, ratchet, report, run, sweep};
use crate::error::Result;
use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

const EXIT_STATUSES: &str = "\
Exit status:
  0  checked, and nothing is wrong
  1  a new finding, a stale baseline entry, a bad suppression, or growth against --base
  2  could not check: bad arguments, configuration or baseline, or an unchecked file
  3  the check has gone blind: a floor, a control or another guard tripped";

/// Finds raw temp directories, temp roots and /tmp literals, and holds them to a baseline that only shrinks
#[derive(Parser)]
#[command(name = "tmplint", version, after_help = EXIT_STATUSES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Fail on each finding that the baseline does not have
    #[command(after_help = EXIT_STATUSES)]
    Check(check::Arguments),
    /// Write tmplint.toml and a baseline of today's findings
    Init(init::Arguments),
    /// Show how the baseline can shrink; with --update, shrink it
    Ratchet(ratchet::Arguments),
    /// Explain the rules and verdicts
    Explain(explain::Arguments),
    /// Show the likely leaks, the hotspots and where to start
    Report(report::Arguments),
    /// Rewrite raw directory mints to calls of the approved helper
    Fix(fix::Arguments),
    /// Write an approved helper and register it in tmplint.toml
    Helper(helper::Arguments),
    /// Run a command in a private temp root, and report what it leaves there
    Run(run::Arguments),
    /// Remove the folders of dead runs; with --leftovers, list older leaks
    Sweep(sweep::Arguments),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of tmplint.toml
    Schema,
}

impl Cli {
    pub fn terminal(&self) -> Terminal {
        Terminal::new(self.color)
    }

    /// Returns the exit status.
    pub fn dispatch(&self, terminal: &Terminal) -> Result<u8> {
        match &self.command {
            Command::Check(arguments) => check::run(arguments, terminal),
            Command::Init(arguments) => init::run(arguments, terminal),
            Command::Ratchet(arguments) => ratchet::run(arguments, terminal),
            Command::Explain(arguments) => explain::run(arguments, terminal),
            Command::Report(arguments) => report::run(arguments, terminal),
            Command::Fix(arguments) => fix::run(arguments, terminal),
            Command::Helper(arguments) => helper::run(arguments, terminal),
            Command::Run(arguments) => run::run(arguments, terminal),
            Command::Sweep(arguments) => sweep::run(arguments, terminal),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Self::command(), "tmplint", &mut script);
                terminal.print(&String::from_utf8_lossy(&script)).map(|()| 0)
            }
            Command::Schema => terminal.print(&commands::schema()).map(|()| 0),
        }
    }
}
