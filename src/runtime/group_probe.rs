//! Tells a signal that was sent to the whole process group, and so has reached the command too,
//! from one for tmplint alone. A signal does not say which it is, but only the first kind also ends
//! an idle `cat` in the group.

use std::io::{ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// How long the probe may take to answer, and how long its end counts as news.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct GroupProbe {
    cat: Option<Cat>,
    /// The signals that ended earlier cats, and when that was noticed.
    seen: Vec<(i32, Instant)>,
}

impl GroupProbe {
    /// Without a `cat` it sees nothing, and every signal is passed on.
    pub fn start() -> Self {
        Self { cat: Cat::start(), seen: Vec::new() }
    }

    /// Call it whenever a child ends, so that an old end is not taken for a new signal.
    pub fn look(&mut self) {
        if let Some(mut ended) = self.cat.take_if(|cat| cat.has_ended()) {
            self.seen.extend(ended.end().map(|signal| (signal, Instant::now())));
            self.cat = Cat::start();
        }
        self.seen.retain(|(_, at)| at.elapsed() < PATIENCE);
    }

    pub fn forget(&mut self) {
        self.look();
        self.seen.clear();
    }

    /// Whether the group got this signal just now. Each sighting counts once.
    pub fn saw(&mut self, signal: i32) -> bool {
        self.look();
        self.seen
            .iter()
            .position(|&(seen, _)| seen == signal)
            .map(|at| self.seen.remove(at))
            .is_some()
    }
}

struct Cat {
    process: Child,
    /// Its stdin and stdout, so it also ends when tmplint is killed.
    line: UnixStream,
}

impl Cat {
    fn start() -> Option<Self> {
        let (line, theirs) = UnixStream::pair().ok()?;
        line.set_read_timeout(Some(PATIENCE)).ok()?;
        let mut cat = Command::new("/bin/cat");
        cat.stdin(OwnedFd::from(theirs.try_clone().ok()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(Stdio::null());
        let mut cat = Self { process: cat.env_clear().current_dir("/").spawn().ok()?, line };
        // One that cannot run here must not be started again and again.
        (!cat.has_ended()).then_some(cat)
    }

    /// Waits for its answer, which a process with a fatal signal pending never gives.
    fn has_ended(&mut self) -> bool {
        let answer = self.line.write_all(b"?").and_then(|()| self.line.read_exact(&mut [0]));
        answer.is_err_and(|error| {
            !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
        })
    }

    /// The signal that it died of.
    fn end(&mut self) -> Option<i32> {
        _ = self.process.kill();
        self.process.wait().ok()?.signal()
    }
}

impl Drop for Cat {
    fn drop(&mut self) {
        self.end();
    }
}
