//! The command line. Its doc comments are the help text.

use crate::commands::{
    self, Terminal, check, explain, fix, helper, init, ratchet, report, run, sweep,
};
use crate::error::Result;
use crate::output::escape;
use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

const FIRST_STEPS: &str = "\
First steps:
  tmplint check    see what a project has; no configuration is needed
  tmplint init     grandfather that, so that from now on only new findings fail";

const EXIT_STATUSES: &str = "\
Exit status:
  0  checked, and nothing is wrong
  1  a new finding, a stale baseline entry, a bad suppression, or growth against --base
  2  could not check: bad arguments, configuration or baseline, or an unchecked file
  3  the check has gone blind: a floor, a control or another guard tripped";

/// Finds raw temp directories, temp roots and /tmp literals, and holds them to a baseline that only
/// shrinks
#[derive(Parser)]
#[command(name = "tmplint", bin_name = "tmplint", version, after_help = format!("{FIRST_STEPS}\n\n{EXIT_STATUSES}"))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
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
    /// Explain a rule, a verdict or an error code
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
    /// Run a language server over stdio, for editors
    Server,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of tmplint.toml
    Schema,
}

impl Cli {
    /// Exits on a usage error. The error repeats the argument, which can be a file's name, so it is
    /// escaped first.
    pub fn from_arguments() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            let escaped =
                std::env::args_os().map(|argument| escape::line(&argument.to_string_lossy()));
            Self::try_parse_from(escaped).err().unwrap_or(error).exit()
        })
    }

    pub fn terminal(&self) -> Terminal {
        Terminal::new(self.color)
    }

    /// Returns the exit status.
    pub fn dispatch(&self, terminal: &Terminal) -> Result<u8> {
        crate::limits::read_environment()?;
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
            Command::Server => crate::server::run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Self::command(), "tmplint", &mut script);
                terminal.print(&String::from_utf8_lossy(&script)).map(|()| 0)
            }
            Command::Schema => terminal.print(&commands::schema()).map(|()| 0),
        }
    }
}
