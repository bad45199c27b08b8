//! On a pseudo-terminal: typing, Ctrl-C and progress.

use super::support::{send, wait_until, with_default_signals};
use crate::project::{Outcome, Project};
use rustix::process::Signal;
use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

/// A process in the foreground of a terminal of its own.
struct Session {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
}

fn open_terminal() -> (File, File) {
    static PTSNAME: Mutex<()> = Mutex::new(());
    let _only_caller = PTSNAME.lock().unwrap();
    // SAFETY: each result is checked before its use, and the lock guards the buffer of `ptsname`.
    let (master, name) = unsafe {
        let master = libc::posix_openpt(libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC);
        assert!(master >= 0 && libc::grantpt(master) == 0 && libc::unlockpt(master) == 0);
        let name = libc::ptsname(master);
        assert!(!name.is_null());
        (File::from_raw_fd(master), CStr::from_ptr(name).to_str().unwrap().to_owned())
    };
    (
        master,
        File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(name).unwrap(),
    )
}

impl Session {
    fn start(mut command: Command) -> Self {
        let (keyboard, device) = open_terminal();
        let copy = || device.try_clone().unwrap();
        with_default_signals(&mut command)
            .env("TERM", "xterm")
            .stdin(copy())
            .stdout(copy())
            .stderr(copy());
        let adopt = || -> io::Result<()> {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(io::stdin())?)
        };
        // SAFETY: both are plain system calls.
        let child = unsafe { command.pre_exec(adopt) }.spawn().unwrap();
        let screen = Arc::new(Mutex::new(Vec::new()));
        let (mut output, shown) = (keyboard.try_clone().unwrap(), Arc::clone(&screen));
        std::thread::spawn(move || {
            let mut buffer = [0; 1024];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self { child, keyboard, screen }
    }

    fn screen(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned()
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        wait_until(&format!("the terminal shows {text:?}"), || self.screen().contains(text));
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    fn status(&mut self) -> Option<i32> {
        wait_until("tmplint ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

#[test]
fn the_command_has_the_terminal() {
    let project = Project::new();
    let script =
        r#"test -t 0 && test -t 1 && test -t 2 && read -r line </dev/tty && echo "got $line""#;
    let mut session = Session::start(project.script("", script));
    session.press("typed\n");
    session.shows("got typed");
    assert_eq!(session.status(), Some(0));
}

#[test]
fn ctrl_c_ends_the_command_and_its_folder_is_kept() {
    let project = Project::new();
    let mut session = Session::start(project.script("", "echo ready; exec cat"));
    session.shows("ready");
    session.press("\x03");
    assert_eq!(session.status(), Some(130));
    session.shows(&format!(
        "kept for three days: {}",
        project.temp_root.join(&project.in_temp_root()[0]).display()
    ));
}

#[test]
fn one_ctrl_c_reaches_the_command_once_though_a_launcher_repeats_it() {
    let project = Project::new();
    let script = r#"trap 'echo interrupted' INT; trap 'exit 9' TERM; echo ready; while [ -d "$PWD" ]; do sleep 0.05; done"#;
    let mut session = Session::start(project.script("", script));
    session.shows("ready");
    session.press("\x03");
    session.shows("interrupted");
    // As tmplint's parent, this process is the launcher.
    send(&session.child, Signal::INT);
    send(&session.child, Signal::TERM);
    assert_eq!(session.status(), Some(9));
    session.shows("kept");
    assert_eq!(session.screen().matches("interrupted").count(), 1, "{}", session.screen());
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_reaches_a_command_that_left_the_process_group() {
    let project = Project::new();
    let mut command = project.command("run -- timeout 300 sh -c");
    command.arg(r#"trap 'exit 9' INT; echo ready; while [ -d "$PWD" ]; do sleep 0.05; done"#);
    let mut session = Session::start(command);
    session.shows("ready");
    session.press("\x03");
    // With 124, `timeout` would have ended the command itself.
    assert!(matches!(session.status(), Some(9 | 130)));
    session.shows("kept for three days");
}

/// With a git that takes as long as the file `../hold` exists.
fn with_slow_git(project: &Project, mut command: Command) -> Command {
    let make = r#"mkdir ../bin && printf '%s\n' "$0" > ../bin/git && chmod +x ../bin/git"#;
    let git =
        "#!/bin/sh\nwhile [ -e ../hold ]; do sleep 0.05; done\nPATH=${PATH#*:} exec git \"$@\"";
    Outcome::of(project.program("sh").args(["-c", make, git])).exits(0);
    command.env(
        "PATH",
        format!("{}:{}", project.path("../bin").display(), std::env::var("PATH").unwrap()),
    );
    command
}

#[test]
fn long_work_shows_progress_which_is_then_erased() {
    let project = Project::in_git();
    let mut session = Session::start(with_slow_git(
        &project,
        project.script("", r#"touch ../hold "$TMPDIR/left""#),
    ));
    session.shows("tmplint: reading the source…");
    project.remove("../hold");
    assert_eq!(session.status(), Some(1));
    session.shows("\r\x1b[2Ktmplint: the command left 1 entry");
}

#[test]
fn tmplint_can_be_stopped_after_the_command_and_the_failure_stays_kept() {
    let project = Project::in_git();
    let mut session =
        Session::start(with_slow_git(&project, project.script("", "touch ../hold; exit 1")));
    wait_until("the command has run", || project.path("../hold").exists());
    wait_until("the folder is marked", || {
        let marker = project.temp_root.join(&project.in_temp_root()[0]).join(".tmplint-run");
        fs::read_to_string(marker).unwrap().ends_with("kept\n")
    });
    wait_until("tmplint obeys", || {
        send(&session.child, Signal::TERM);
        session.child.try_wait().unwrap().is_some()
    });
    assert_eq!(session.status(), None);
    project.remove("../hold");
    project.run("sweep").exits(0).says("kept less than three days ago");
}
