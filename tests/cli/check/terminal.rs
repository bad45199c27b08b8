//! Colour, and where the output goes.

use super::{BROKEN, CLEAN, FORMATS, MINT};
use crate::project::{Outcome, Project};
use std::fs::File;
use std::io::Read;
use std::os::{fd::AsRawFd, unix::fs::OpenOptionsExt};
use std::process::{Command, Stdio};

const ESCAPE: &str = "\x1b[";

/// What a command writes to a terminal. It must be less than the terminal's buffer.
fn on_terminal(command: &mut Command) -> String {
    // Not `openpty`, whose descriptors the children of other tests would inherit and hold open.
    let open = |path: &str| {
        File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(path).unwrap()
    };
    let (mut ours, mut number) = (open("/dev/ptmx"), 0_u32);
    // SAFETY: the descriptor is open, and TIOCGPTN writes one unsigned int.
    unsafe {
        assert_eq!(libc::unlockpt(ours.as_raw_fd()), 0);
        assert_eq!(libc::ioctl(ours.as_raw_fd(), libc::TIOCGPTN, &raw mut number), 0);
    }
    let theirs = open(&format!("/dev/pts/{number}"));
    command.env("TERM", "xterm").stdout(theirs).stderr(Stdio::null()).status().unwrap();
    command.stdout(Stdio::null());
    // Once its other end is closed, a terminal gives what it has and then an error.
    let mut written = Vec::new();
    _ = ours.read_to_end(&mut written);
    String::from_utf8(written).unwrap()
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let project = Project::new().with("a.py", MINT);
    project.run("check").omits(ESCAPE);
    assert!(on_terminal(&mut project.command("check")).contains(ESCAPE));
    for plain in
        [project.command("check").env("NO_COLOR", "1"), &mut project.command("check --color never")]
    {
        let written = on_terminal(plain);
        assert!(written.starts_with("error[raw-mint]") && !written.contains(ESCAPE), "{written:?}");
    }
}

#[test]
fn colour_can_be_forced_but_never_reaches_a_format_for_programs() {
    let project = Project::new().with("a.py", MINT);
    Outcome::of(project.command("check").env("CLICOLOR_FORCE", "1")).says(ESCAPE);
    Outcome::of(project.command("check --color always").env("NO_COLOR", "1")).says(ESCAPE);
    for format in &FORMATS[1..] {
        assert!(
            !project
                .run(&format!("check --color always --format {format}"))
                .stdout
                .contains(ESCAPE),
            "{format}"
        );
    }
}

#[test]
fn a_closed_pipe_keeps_the_status() {
    let project = Project::new();
    let steps = [
        ("a.py", CLEAN),
        ("b.py", MINT),
        ("c.py", BROKEN),
        ("tmplint.toml", "floor.files.rust = 1"),
    ];
    for (status, (path, content)) in (0..).zip(steps) {
        project.write(path, content);
        for format in ["text", "concise", "json"] {
            let (_, writer) = std::io::pipe().unwrap();
            let mut command = project.command(&format!("check --format {format}"));
            Outcome::of(command.stderr(writer.try_clone().unwrap()).stdout(writer)).exits(status);
        }
    }
}

#[test]
fn results_that_cannot_be_written_are_no_pass() {
    let project = Project::new().with("a.py", CLEAN);
    let full = File::options().write(true).open("/dev/full").unwrap();
    Outcome::of(project.command("check --format sarif").stdout(full))
        .exits(2)
        .says("cannot write the results");
}
