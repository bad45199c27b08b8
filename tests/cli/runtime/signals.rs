//! Signals that a process sends. The keyboard's are in `terminal`.

use super::support::{Background, send};
use crate::project::{Outcome, Project, TMPLINT};
use rustix::process::{Pid, Signal, kill_process_group};
use std::os::unix::process::CommandExt;

const UNGUARDED: &str = r#"echo "$TMPDIR"; exec cat"#;

#[test]
fn a_signal_to_tmplint_ends_the_command_and_its_folder_is_kept() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let project = Project::new();
        let run = Background::start(&mut project.script("", UNGUARDED));
        let folder = run.run_folder();
        send(&run.child, signal);
        run.wait()
            .exits(128 + signal.as_raw())
            .says(&format!("kept for three days: {}", folder.display()));
    }
}

#[test]
fn a_command_that_handles_the_signal_chooses_the_status() {
    let project = Project::new();
    let script = r#"trap 'exit 9' TERM; echo ready; while [ -d "$PWD" ]; do sleep 0.05; done"#;
    let run = Background::start(&mut project.script("", script));
    send(&run.child, Signal::TERM);
    run.wait().exits(9).says("kept");
}

#[test]
fn a_signal_to_the_whole_group_does_not_cost_the_evidence() {
    let project = Project::new();
    let run = Background::start(project.script("", UNGUARDED).process_group(0));
    kill_process_group(Pid::from_child(&run.child), Signal::INT).unwrap();
    run.wait().exits(130).says("kept");
    project.run("sweep").exits(0).says("kept less than three days ago");
}

#[test]
fn a_command_killed_outright_gives_128_and_the_signal() {
    Project::new().run_script("", "kill -KILL $$").exits(137).says("kept");
}

#[test]
fn a_signal_that_was_ignored_stays_ignored_in_the_command() {
    let project = Project::new();
    let nohup = r#"trap '' HUP; exec "$0" run -- sh -c 'kill -HUP $$ $PPID; echo alive'"#;
    Outcome::of(project.program("sh").args(["-c", nohup, TMPLINT])).exits(0).says("alive");
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_to_the_whole_group_reaches_the_command_once() {
    let project = Project::new();
    let script = r#"trap 'echo >> interrupts' INT; trap 'exit 9' TERM; trap ': > passed-on' USR1; echo ready
        while [ -d "$PWD" ]; do sleep 0.05; done"#;
    let run = Background::start(project.script("", script).process_group(0));
    let interrupts = || std::fs::read(project.path("interrupts")).unwrap_or_default().len();
    send(&run.child, Signal::USR1);
    super::support::wait_until("tmplint passes signals on", || project.path("passed-on").exists());
    // tmplint is held back until the command has dealt with its signal, so that a second could not
    // merge with it.
    send(&run.child, Signal::STOP);
    kill_process_group(Pid::from_child(&run.child), Signal::INT).unwrap();
    super::support::wait_until("the command is interrupted", || interrupts() == 1);
    send(&run.child, Signal::CONT);
    send(&run.child, Signal::TERM);
    run.wait().exits(9);
    assert_eq!(interrupts(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_to_tmplint_alone_is_passed_on_after_one_to_the_group() {
    let project = Project::new();
    let script = r#"trap 'trap "exit 9" TERM; : > first' TERM; trap ': > passed-on' USR1; echo ready
        while [ -d "$PWD" ]; do sleep 0.05; done"#;
    let run = Background::start(project.script("", script).process_group(0));
    let is_passed_on = || {
        send(&run.child, Signal::USR1);
        super::support::wait_until("tmplint passes signals on", || {
            std::fs::remove_file(project.path("passed-on")).is_ok()
        });
    };
    is_passed_on();
    kill_process_group(Pid::from_child(&run.child), Signal::TERM).unwrap();
    super::support::wait_until("the command has the first signal", || {
        project.path("first").exists()
    });
    // The second round shows that tmplint is done with all that came before the first.
    (0..2).for_each(|_| is_passed_on());
    send(&run.child, Signal::TERM);
    run.wait().exits(9);
}
