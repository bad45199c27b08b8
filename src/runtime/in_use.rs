//! Which entries of the temp root some process has open, works in, or has as its temp root.
//!
//! Node and Python do not pass the lock on to their children, so a free lock does not prove that a
//! run is dead.

use super::TempRoot;
use rustc_hash::FxHashSet;
use std::ffi::{CStr, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct InUse {
    root: PathBuf,
    variables: &'static [&'static str],
    names: FxHashSet<Vec<u8>>,
    variables_seen: FxHashSet<PathBuf>,
}

impl InUse {
    /// Fails when processes cannot be inspected at all; then everything must stay.
    pub fn under(root: &TempRoot) -> io::Result<Self> {
        let mut in_use = Self {
            root: root.path.clone(),
            variables: root.variables,
            names: FxHashSet::default(),
            variables_seen: FxHashSet::default(),
        };
        in_use.inspect().map_err(|error| {
            io::Error::other(format!("cannot tell which processes use it: {error}"))
        })?;
        Ok(in_use)
    }

    pub fn has(&self, name: &CStr) -> bool {
        self.names.contains(name.to_bytes())
    }

    fn note(&mut self, path: &Path) {
        let name = path.strip_prefix(&self.root).ok().and_then(|below| below.iter().next());
        self.names.extend(name.map(|name| name.as_bytes().to_vec()));
    }

    /// A relative value is taken from `working_directory`.
    fn note_variable(&mut self, assignment: &[u8], working_directory: &Path) {
        let mut values = self
            .variables
            .iter()
            .chain(&["HOME"])
            .filter_map(|name| assignment.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
        let path = values.next().map(|value| working_directory.join(OsStr::from_bytes(value)));
        if let Some(path) = path.filter(|path| self.variables_seen.insert(path.clone())) {
            self.note(&path);
            std::fs::canonicalize(path).iter().for_each(|resolved| self.note(resolved));
        }
    }

    /// Notes each line's path, which starts at its first slash.
    fn note_lines(&mut self, text: &[u8]) {
        for line in text.split(|&byte| byte == b'\n') {
            memchr::memchr(b'/', line)
                .into_iter()
                .for_each(|start| self.note(Path::new(OsStr::from_bytes(&line[start..]))));
        }
    }

    #[cfg(target_os = "linux")]
    fn inspect(&mut self) -> io::Result<()> {
        use std::fs::{read, read_dir, read_link};
        let own = Path::new("/proc").join(read_link("/proc/self")?);
        let is_process = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.as_bytes().iter().all(u8::is_ascii_digit))
        };
        // Other users' processes, and those that have just ended, give errors and are passed over.
        for process in read_dir("/proc")?.flatten().map(|entry| entry.path()).filter(is_process) {
            let open = read_dir(process.join("fd"))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .filter(|_| process != own);
            let links =
                ["cwd", "root", "exe"].map(|link| process.join(link)).into_iter().chain(open);
            links.filter_map(|link| read_link(link).ok()).for_each(|target| self.note(&target));
            let working_directory = process.join("cwd");
            read(process.join("environ"))
                .unwrap_or_default()
                .split(|&byte| byte == 0)
                .for_each(|assignment| self.note_variable(assignment, &working_directory));
            self.note_lines(&read(process.join("maps")).unwrap_or_default());
        }
        self.note_lines(&read("/proc/net/unix").unwrap_or_default());
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    fn inspect(&mut self) -> io::Result<()> {
        let output = |program: &str, arguments: &[&str]| {
            let printed = std::process::Command::new(program).args(arguments).output()?.stdout;
            if printed.is_empty() {
                Err(io::Error::other(format!("{program} printed nothing")))
            } else {
                Ok(printed)
            }
        };
        self.note_lines(&output(
            "lsof",
            &["-n", "-P", "-w", "-Fn", "-p", &format!("^{}", std::process::id())],
        )?);
        output("ps", &["-axwwE", "-o", "command="])?
            .split(u8::is_ascii_whitespace)
            .for_each(|word| self.note_variable(word, Path::new("/")));
        std::env::current_dir().iter().for_each(|folder| self.note(folder));
        Ok(())
    }
}
