//! What tmplint asks git. Nothing here may need a git newer than 2.14, or the network.

use crate::error::{Error, Result};
use rustc_hash::FxHashSet;
use std::ffi::OsStr;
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

/// What a commit is compared with.
pub enum Side {
    Disk,
    Index,
    Commit(String),
}

/// A file that was added, changed, renamed or deleted. It has no name on a side where it is missing
/// or outside the project.
pub struct Change {
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Found by looking for `.git`: in a hook of a linked worktree, git itself takes any folder for the
/// top level.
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

    /// Whether a commit has history that HEAD lacks. A shallow clone may not know, which counts as
    /// no.
    pub fn is_behind(&self, commit: &str) -> bool {
        self.run(["merge-base", commit, "HEAD"])
            .is_ok_and(|fork| fork.trim_ascii() != commit.as_bytes())
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        self.run(["cat-file", "blob", &format!("{commit}:{}{path}", self.prefix)])
    }

    /// The files that differ between a commit and a later side, where the project is at `prefix`.
    pub fn changes(&self, commit: &str, later: &Side, prefix: &str) -> Result<Vec<Change>> {
        // Unlike `git diff`, these obey no user's settings and never write the index.
        let (command, sides) = match later {
            Side::Disk => ("diff-index", vec![commit]),
            Side::Index => ("diff-index", vec!["--cached", commit]),
            Side::Commit(later) => ("diff-tree", vec!["-r", commit, later]),
        };
        let options = [command, "-z", "--name-status", "-M", "--ignore-submodules"];
        let output = self.run(options.into_iter().chain(sides).chain(["--"]))?;
        let mut fields = records(&output).map(String::from_utf8_lossy);
        let changes = std::iter::from_fn(|| {
            let (status, old) = (fields.next()?, fields.next()?);
            let new = if status.starts_with('R') { fields.next()? } else { old.clone() };
            Some(Change {
                old: old.strip_prefix(&self.prefix).filter(|_| status != "A").map(String::from),
                new: new.strip_prefix(prefix).filter(|_| status != "D").map(String::from),
            })
        });
        Ok(changes.filter(|change| change.old.is_some() || change.new.is_some()).collect())
    }

    /// The latest of some commits, such as `HEAD` or `main..HEAD`, that changed a file. Newest
    /// first.
    pub fn history(&self, commits: &str, path: &str, most: usize) -> Vec<String> {
        let (most, path) = (format!("--max-count={most}"), format!("{}{path}", self.prefix));
        let output = self.run(["rev-list", &most, commits, "--", &path]);
        String::from_utf8_lossy(&output.unwrap_or_default()).lines().map(str::to_owned).collect()
    }
}

/// The remedy for a revision that is not there. A clone of one branch names another only if the
/// fetch says so.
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
