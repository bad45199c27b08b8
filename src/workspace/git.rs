//! What tmplint asks git. Nothing here may need a git newer than 2.14, or the network.

use crate::error::{Error, Result};
use rustc_hash::FxHashSet;
use std::ffi::OsStr;
use std::io::{BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// Variables and not options, because a git that does not know one passes over it.
const SETTINGS: [(&str, &str); 4] = [
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone fetches what it lacks. Before 2.45, only leaving it no protocol stops that.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
];

/// git refuses to combine these with literal paths.
const OTHER_PATHSPEC_STYLES: [&str; 3] =
    ["GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

/// A checkout, as seen from a project root inside it. Paths are relative to that root.
#[derive(Debug, Clone)]
pub struct Git {
    pub top: PathBuf,
    /// From the top level to the project root: empty, or ending in `/`.
    pub prefix: String,
    /// The process was started in this checkout, so git's variables from a hook are about it.
    is_current: bool,
    sparse: OnceLock<FxHashSet<String>>,
}

/// Found by looking for `.git`: in a hook of a linked worktree, git itself takes any folder for the top level.
pub fn top_level(from: &Path) -> Option<&Path> {
    from.ancestors().find(|folder| folder.join(".git").exists())
}

/// A relative path with `/`, whatever the platform's separator.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

impl Git {
    pub fn around(root: &Path, working_directory: &Path) -> Option<Self> {
        let top = top_level(root)?;
        let prefix = slashed(root.strip_prefix(top).ok()?);
        let prefix = if prefix.is_empty() { prefix } else { prefix + "/" };
        let is_current = top_level(working_directory) == Some(top);
        Some(Self { top: top.to_owned(), prefix, is_current, sparse: OnceLock::new() })
    }

    /// The same checkout, as seen from another folder.
    pub fn with_prefix(&self, prefix: &str) -> Self {
        Self {
            top: self.top.clone(),
            prefix: prefix.to_owned(),
            is_current: self.is_current,
            sparse: OnceLock::new(),
        }
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.top).stdin(Stdio::null()).envs(SETTINGS);
        for variable in OTHER_PATHSPEC_STYLES {
            command.env_remove(variable);
        }
        if !self.is_current {
            command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        }
        command
    }

    /// Runs git at the top level and returns what it printed.
    pub fn run<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Result<Vec<u8>> {
        let output = self.command().args(arguments).output().map_err(cannot_run)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        // The key's name is the same in every translation of the message.
        if said.contains("safe.directory") {
            let top = slashed(&self.top).replace('\'', r"'\''");
            return Err(Error::new(
                "git does not trust this checkout, which belongs to another user",
                format!("if you do, run `git config --global --add safe.directory '{top}'`"),
            ));
        }
        Err(Error::new(
            format!("git failed: {}", said.lines().next().unwrap_or("it gave no reason")),
            "make sure that `git status` works in this checkout",
        ))
    }

    fn in_project<'a>(&self, output: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        records(output).filter_map(|path| path.strip_prefix(self.prefix.as_bytes()))
    }

    /// The files in the index. `under` narrows them when it is short.
    pub fn tracked(&self, under: &[String]) -> Result<Vec<PathBuf>> {
        let narrowed = under
            .iter()
            .filter(|_| under.len() <= 100)
            .map(|path| format!("./{}{path}", self.prefix));
        let output =
            self.run(["ls-files", "-z", "--"].map(String::from).into_iter().chain(narrowed))?;
        let mut tracked: Vec<_> = self.in_project(&output).map(path_from_bytes).collect();
        // A file in conflict is listed once for each side.
        tracked.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        Ok(tracked)
    }

    /// Whether git does not expect a tracked file on disk, as outside a sparse checkout.
    pub fn leaves_out(&self, path: &str) -> bool {
        let list = || {
            let output = self.run(["ls-files", "-z", "-t"]).unwrap_or_default();
            let paths = records(&output).filter_map(|record| {
                record.strip_prefix(b"S ")?.strip_prefix(self.prefix.as_bytes())
            });
            paths.map(|path| String::from_utf8_lossy(path).into_owned()).collect()
        };
        self.sparse.get_or_init(list).contains(path)
    }

    /// The commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        let unreadable = |cause: &str, remedy| {
            Error::new(format!("cannot read the base `{revision}`: {cause}"), remedy)
        };
        // git would take a name that starts with `-` for an option.
        if !revision.starts_with('-')
            && let Ok(output) =
                self.run(["rev-parse", "--verify", &format!("{revision}^{{commit}}")])
        {
            return Ok(String::from_utf8_lossy(&output).trim().to_owned());
        }
        let boundary = self.run(["rev-parse", "--git-path", "shallow"]);
        let boundary = boundary.map_err(|error| unreadable(&error.cause, error.remedy))?;
        let is_shallow = self.top.join(path_from_bytes(boundary.trim_ascii_end())).exists();
        Err(unreadable("this checkout has no such commit", how_to_get(revision, is_shallow)))
    }

    /// Whether a commit has history that HEAD lacks. A shallow clone may not know, which counts as no.
    pub fn is_behind(&self, commit: &str) -> bool {
        self.run(["merge-base", commit, "HEAD"])
            .is_ok_and(|fork| fork.trim_ascii() != commit.as_bytes())
    }

    /// Sorted.
    pub fn files_at(&self, commit: &str) -> Result<Vec<String>> {
        let output = self.run(["ls-tree", "-r", "-z", "--name-only", commit])?;
        let mut files: Vec<_> = self
            .in_project(&output)
            .map(|path| String::from_utf8_lossy(path).into_owned())
            .collect();
        files.sort_unstable();
        Ok(files)
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        self.contents_at(commit, &[path])?.pop().ok_or_else(|| missing(commit, path))
    }

    /// The contents of files that a commit has. A symlink gives what it points to.
    pub fn contents_at(&self, commit: &str, paths: &[&str]) -> Result<Vec<Vec<u8>>> {
        // `-z` came with git 2.38, so only a name with a line break asks for it.
        let needs_nul =
            paths.iter().chain([&&*self.prefix]).any(|path| path.contains(['\n', '\r']));
        let end = if needs_nul { '\0' } else { '\n' };
        let requests: String =
            paths.iter().map(|path| format!("{commit}:{}{path}{end}", self.prefix)).collect();
        let mut command = self.command();
        command
            .args(["cat-file", "--batch", "--follow-symlinks"])
            .args(needs_nul.then_some("-z"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(requests.as_bytes())));
            child.wait_with_output()
        });
        let output = output.map_err(cannot_run)?.stdout;
        let mut rest = output.as_slice();
        let mut next = || {
            let mut header = String::new();
            rest.read_line(&mut header).ok()?;
            let mut content =
                vec![0; header.trim_end().split_once(" blob ")?.1.parse::<usize>().ok()? + 1];
            rest.read_exact(&mut content).ok()?;
            content.pop();
            Some(content)
        };
        paths.iter().map(|path| next().ok_or_else(|| missing(commit, path))).collect()
    }

    /// Pairs of an old and a new path, between a commit and the working tree. The old ones start at `old_prefix`.
    pub fn renames_since(&self, commit: &str, old_prefix: &str) -> Result<Vec<(String, String)>> {
        let output =
            self.run(["diff", "-z", "--name-status", "-M", "--diff-filter=R", commit, "--"])?;
        let fields: Vec<_> = records(&output).map(String::from_utf8_lossy).collect();
        let relative = |path: &str, prefix: &str| path.strip_prefix(prefix).map(str::to_owned);
        let pairs = fields.as_chunks().0.iter();
        Ok(pairs
            .filter_map(|[_, old, new]| relative(old, old_prefix).zip(relative(new, &self.prefix)))
            .collect())
    }

    /// The latest commits that changed a file, newest first.
    pub fn history(&self, path: &str, most: usize) -> Vec<String> {
        let output = self.run([
            "rev-list",
            &format!("--max-count={most}"),
            "HEAD",
            "--",
            &format!("{}{path}", self.prefix),
        ]);
        String::from_utf8_lossy(&output.unwrap_or_default()).lines().map(str::to_owned).collect()
    }
}

/// The remedy for a revision that is not there. A clone of one branch names another only if the fetch says so.
fn how_to_get(revision: &str, is_shallow: bool) -> String {
    let is_name = !revision.is_empty()
        && revision != "HEAD"
        && !revision.starts_with('-')
        && revision.chars().all(|c| c.is_alphanumeric() || "/-_.".contains(c));
    let wanted = match revision.strip_prefix("origin/") {
        _ if is_shallow && revision.contains(['~', '^']) => {
            return "this clone is shallow: fetch its history with `git fetch --unshallow`".into();
        }
        _ if !is_name => return "name a branch, a tag or a commit that `git log` can show".into(),
        Some(branch) => format!("{branch}:refs/remotes/{revision}"),
        None if revision.len() >= 7 && revision.chars().all(|c| c.is_ascii_hexdigit()) => {
            revision.to_owned()
        }
        None => format!("{revision}:{revision}"),
    };
    // `--depth` would cut the history of a full clone.
    let depth = if is_shallow { "--depth=1 " } else { "" };
    format!("check the name, or fetch it first with `git fetch {depth}origin {wanted}`")
}

fn cannot_run(error: std::io::Error) -> Error {
    Error::new(format!("cannot run git: {error}"), "install git, or put it on PATH")
}

fn missing(commit: &str, path: &str) -> Error {
    Error::new(
        format!("cannot read {path} at {commit}"),
        "fetch that commit with its files, then run the command again",
    )
}
