//! Runs in the foreground and the background, a user whom permissions bind, and a look at the temp
//! root.

use crate::project::{Outcome, Project, TMPLINT, text};
use serde_json::Value;
use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

pub const NOBODY: u32 = 65534;
pub const HOUR: Duration = Duration::from_secs(3600);
/// Says where it is, and lives until its stdin closes.
pub const WAITS: &str = r#"echo "$TMPDIR"; read -r _; exit 0"#;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names
}

/// Makes it look as if nothing in a tree has changed for this long.
pub fn backdate(tree: &Path, by: Duration) {
    for entry in ignore::WalkBuilder::new(tree).standard_filters(false).build().map(Result::unwrap)
    {
        if !entry.path_is_symlink() {
            fs::File::open(entry.path()).unwrap().set_modified(SystemTime::now() - by).unwrap();
        }
    }
}

/// A test run that was started in the background would hand down its ignored Ctrl-C.
pub fn with_default_signals(command: &mut Command) -> &mut Command {
    let reset = || {
        for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP, libc::SIGTERM] {
            // SAFETY: it sets no handler.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { command.pre_exec(reset) }
}

pub fn send(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// A process that has printed its first line, and whose stdin stays open until this is dropped.
pub struct Background {
    pub child: Child,
    pub line: String,
    stdin: Option<ChildStdin>,
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        let piped = with_default_signals(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (mut child, mut line) = (piped.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.ends_with('\n'), "{}", Outcome::from(child.wait_with_output().unwrap()));
        Self { stdin: child.stdin.take(), line: line.trim_end().to_owned(), child }
    }

    /// Of a command that printed its `TMPDIR`.
    pub fn run_folder(&self) -> PathBuf {
        Path::new(&self.line).parent().unwrap().to_owned()
    }

    /// Waits with stdin still open.
    pub fn wait(self) -> Outcome {
        self.child.wait_with_output().unwrap().into()
    }

    pub fn finish(mut self) -> Outcome {
        self.stdin = None;
        self.wait()
    }
}

impl Project {
    /// `tmplint run OPTIONS -- sh -c SCRIPT`
    pub fn script(&self, options: &str, script: &str) -> Command {
        let mut command = self.command(&format!("run {options} -- sh -c"));
        command.arg(script);
        command
    }

    pub fn run_script(&self, options: &str, script: &str) -> Outcome {
        Outcome::of(&mut self.script(options, script))
    }

    /// With what `--report` wrote.
    #[track_caller]
    pub fn reported(&self, options: &str, script: &str) -> (Outcome, Value) {
        let outcome = self.run_script(&format!("--report ../report.json {options}"), script);
        let report = fs::read_to_string(self.path("../report.json"))
            .unwrap_or_else(|_| panic!("no report: {outcome}"));
        (outcome, serde_json::from_str(&report).unwrap())
    }

    pub fn in_temp_root(&self) -> Vec<String> {
        names_in(&self.temp_root)
    }

    /// The folder of a run whose tmplint was killed, and whose command has ended.
    pub fn dead_run(&self) -> PathBuf {
        died(&mut self.script("", &dying("echo evidence > file")))
    }
}

/// A script that works in its temp root, and then kills its tmplint.
pub fn dying(script: &str) -> String {
    format!(r#"echo "$TMPDIR"; (cd "$TMPDIR" && {script}) || exit; kill -KILL $PPID"#)
}

#[track_caller]
pub fn died(command: &mut Command) -> PathBuf {
    let outcome = Outcome::of(command).exits(128 + libc::SIGKILL);
    let folder = Path::new(outcome.stdout.trim_end()).parent().unwrap().to_owned();
    wait_until("the dead run's lock is free", || {
        fs::File::open(&folder).unwrap().try_lock().is_ok()
    });
    folder
}

/// The leftovers of a report, each as `COUNT PATTERN PATH:LINE…`.
pub fn leftovers(report: &Value) -> Vec<String> {
    let describe = |group: &Value| {
        let sites = group["sites"].as_array().unwrap().iter();
        let start = format!("{} {}", group["count"], text(&group["pattern"]));
        sites.fold(start, |line, site| format!("{line} {}:{}", text(&site["path"]), site["line"]))
    };
    report["leftovers"].as_array().unwrap().iter().map(describe).collect()
}

/// A project of a user whom permissions bind: under root, `nobody`, with a copy of the binary.
pub struct Unprivileged {
    pub project: Project,
    binary: PathBuf,
}

impl Unprivileged {
    pub fn new(project: Project) -> Self {
        if !is_root() {
            return Self { project, binary: TMPLINT.into() };
        }
        let scratch = project.root.parent().unwrap();
        // Copied by another process: a descriptor that is open for writing here could leak into a
        // fork.
        Outcome::of(project.program("cp").arg(TMPLINT).arg(scratch)).exits(0);
        Outcome::of(
            project.program("chown").args(["-R", &format!("{NOBODY}:{NOBODY}")]).arg(scratch),
        )
        .exits(0);
        Self { binary: scratch.join("tmplint"), project }
    }

    fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.project.program(program);
        if is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.program(&self.binary).args(arguments.split_whitespace()))
    }

    pub fn script(&self, options: &str, script: &str) -> Command {
        let mut command = self.program(&self.binary);
        command.arg("run").args(options.split_whitespace()).args(["--", "sh", "-c", script]);
        command
    }

    /// Without tmplint.
    #[track_caller]
    pub fn shell(&self, script: &str) {
        Outcome::of(self.program("sh").args(["-ec", script])).exits(0);
    }
}

impl Drop for Unprivileged {
    /// So that the project can be removed.
    fn drop(&mut self) {
        _ = self
            .program("chmod")
            .args(["-R", "u+rwX"])
            .arg(&self.project.root)
            .arg(&self.project.temp_root)
            .output();
    }
}
