//! `run --trace`: has Node and Python record the stack that makes each entry in the temp root.
//!
//! The tracers and their log live in the run's folder, so nothing is written into the project.

mod frames;
mod log;

pub use log::{Creation, Place};

use super::folder::{RunFolder, TRACE};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const NODE_TRACER: (&str, &str) =
    ("preload.cjs", include_str!("../../../templates/tracers/preload.cjs"));
const PYTHON_TRACER: (&str, &str) =
    ("sitecustomize.py", include_str!("../../../templates/tracers/sitecustomize.py"));
const LOG: &str = "log";

pub struct Tracers {
    folder: PathBuf,
}

impl Tracers {
    pub fn install(run: &RunFolder) -> io::Result<Self> {
        let folder = run.path().join(OsStr::from_bytes(TRACE.to_bytes()));
        if folder.as_os_str().as_bytes().contains(&b':') {
            return Err(io::Error::other("PYTHONPATH cannot hold a path with `:` in it"));
        }
        fs::create_dir(&folder)?;
        for (name, text) in [NODE_TRACER, PYTHON_TRACER, (LOG, "")] {
            fs::write(folder.join(name), text)?;
        }
        Ok(Self { folder })
    }

    /// What the command's environment needs. The user's own values follow the tracers'.
    pub fn variables(&self) -> [(&'static str, OsString); 2] {
        let mut require = OsString::from("--require ");
        require.push(quoted(&self.folder.join(NODE_TRACER.0)));
        [("NODE_OPTIONS", require, " "), ("PYTHONPATH", self.folder.clone().into(), ":")].map(
            |(name, mut value, separator)| {
                if let Some(own) = env::var_os(name).filter(|own| !own.is_empty()) {
                    value.extend([separator.into(), own]);
                }
                (name, value)
            },
        )
    }

    /// What the project's code made, in the order in which it did.
    pub fn creations(&self, project_root: &Path) -> io::Result<Vec<Creation>> {
        let log = self.folder.join(LOG);
        // Opening a pipe would block.
        if !log.symlink_metadata()?.is_file() {
            return Err(io::Error::other("the command replaced the log"));
        }
        let run = self.folder.parent().unwrap_or(&self.folder);
        let mut files = frames::ProjectFiles::new(project_root, run);
        log::read(io::BufReader::new(fs::File::open(log)?), |file| files.path_of(file))
    }
}

/// As Node reads `NODE_OPTIONS`.
fn quoted(path: &Path) -> OsString {
    let escaped =
        path.as_os_str().as_bytes().iter().flat_map(|&byte| {
            matches!(byte, b'"' | b'\\').then_some(b'\\').into_iter().chain([byte])
        });
    OsString::from_vec([b'"'].into_iter().chain(escaped).chain([b'"']).collect())
}
