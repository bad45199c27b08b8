//! A scratch project with a temp root of its own, and the real binary run in it.

use serde_json::Value;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

pub const TMPLINT: &str = env!("CARGO_BIN_EXE_tmplint");

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

pub struct Project {
    _scratch: TempDir,
    pub root: PathBuf,
    /// The `TMPDIR` of every command, so that none can reach the machine's.
    pub temp_root: PathBuf,
}

impl Project {
    /// An empty folder outside git.
    pub fn new() -> Self {
        let scratch = tempfile::Builder::new().prefix("cli-").tempdir().unwrap();
        let [root, temp_root] =
            ["project", "t"].map(|name| scratch.path().canonicalize().unwrap().join(name));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&temp_root).unwrap();
        Self { _scratch: scratch, root, temp_root }
    }

    /// An empty git repository on the branch `main`.
    pub fn in_git() -> Self {
        let project = Self::new();
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not have {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Copies the files under `folder` into the root.
    pub fn copy_in(&self, folder: &Path) {
        for entry in
            ignore::WalkBuilder::new(folder).standard_filters(false).build().map(Result::unwrap)
        {
            if entry.path().is_file() {
                let relative = entry.path().strip_prefix(folder).unwrap();
                self.write(relative.to_str().unwrap(), fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Any program, in the root, and free of the settings of whoever runs the tests.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_setting = |name: &str| {
            ["GIT_", "GITHUB_", "TMPLINT_", "CLICOLOR", "NO_COLOR"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
        };
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_setting))
        {
            command.env_remove(name);
        }
        command.current_dir(&self.root).stdin(Stdio::null());
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &self.temp_root)));
        // No result may depend on how busy the machine is.
        command.env("TMPLINT_PARSE_SECONDS", "3600");
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        command.envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "test")));
        command.envs(
            ["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"].map(|name| (name, "test@example.invalid")),
        );
        command
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Outcome::of(self.program("git").args(arguments)).exits(0).stdout
    }

    #[track_caller]
    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=change"]);
    }

    /// tmplint with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(TMPLINT);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs `init` and commits everything.
    #[track_caller]
    pub fn adopted(self) -> Self {
        self.run("init").exits(0);
        self.commit();
        self
    }

    /// Each finding as `path:line rule`, whatever the baseline says. No file may be unchecked.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let outcome = self.run("check --no-baseline --format json");
        assert!(outcome.status < 2, "{outcome}");
        outcome.findings("new")
    }
}

pub struct Outcome {
    /// 128 and the signal's number, if one ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&output.status);
        #[cfg(not(unix))]
        let signal: Option<i32> = None;
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            status: output.status.code().or(signal.map(|signal| 128 + signal)).unwrap(),
            stdout,
            stderr,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "exit {}\n--- stdout\n{:.6000}\n--- stderr\n{:.6000}",
            self.status, self.stdout, self.stderr
        )
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "{text:?} is not in {self}"
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} is in {self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }

    /// From `--format json`: the findings in this state, as `path:line rule`.
    #[track_caller]
    pub fn findings(&self, state: &str) -> Vec<String> {
        let json = self.json();
        let findings =
            json["findings"].as_array().unwrap().iter().filter(|finding| finding["state"] == state);
        findings
            .map(|found| {
                format!("{}:{} {}", text(&found["path"]), found["line"], text(&found["rule"]))
            })
            .collect()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}
