//! Runs the command with the terminal, stdin and signals passed through.

use super::group_probe::GroupProbe;
use rustix::fd::BorrowedFd;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, getpgid, getpgrp, getppid, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::emulate_default_handler;
use signal_hook::low_level::siginfo::Origin;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

const PASSED_ON: [i32; 6] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];
/// How long a launcher may take to repeat a Ctrl-C.
const ECHO_WITHIN: Duration = Duration::from_secs(10);
/// A signal for the whole process group can end the command before tmplint sees it.
const STRAGGLER_WITHIN: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq, Eq)]
enum Sender {
    Terminal,
    /// A launcher such as npm, which got the terminal's signal too and passes it on.
    Echo,
    Process,
}

#[derive(Default)]
struct Keyboard {
    last_press: Option<(i32, Instant)>,
}

impl Keyboard {
    fn sender_of(&mut self, origin: &Origin) -> Sender {
        let sender = origin.process.and_then(|process| Pid::from_raw(process.pid));
        self.classify(origin.signal, sender, Instant::now())
    }

    fn classify(&mut self, signal: i32, sender: Option<Pid>, now: Instant) -> Sender {
        if sender.is_none() && matches!(signal, SIGINT | SIGQUIT) {
            self.last_press = Some((signal, now));
            return Sender::Terminal;
        }
        let repeats =
            self.last_press.is_some_and(|(last, at)| last == signal && now < at + ECHO_WITHIN);
        if repeats && sender == getppid() { Sender::Echo } else { Sender::Process }
    }
}

/// Under `nohup`, say. Catching such a signal would stop the command from inheriting that.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and a null second argument only asks for the
    // current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Returns the status as a shell would. The command inherits `lock`, which so outlives tmplint.
pub fn run(command: &mut Command, lock: BorrowedFd) -> io::Result<u8> {
    let caught = PASSED_ON.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGCHLD]);
    let (mut signals, mut keyboard) =
        (SignalsInfo::<WithOrigin>::new(caught)?, Keyboard::default());
    let probe = GroupProbe::start();
    // SAFETY: it does nothing. It makes std use `execvp`, which runs a script that has no `#!` line
    // as a shell does.
    unsafe { command.pre_exec(|| Ok(())) };
    fcntl_setfd(lock, FdFlags::empty())?;
    let spawned = command.spawn();
    fcntl_setfd(lock, FdFlags::CLOEXEC)?;
    let status = spawned.and_then(|child| wait(child, probe, &mut signals, &mut keyboard));
    _ = std::thread::Builder::new().spawn(move || obey(signals, keyboard));
    let status = status?;
    let code = status.code().or_else(|| status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

fn wait(
    mut child: Child,
    mut probe: GroupProbe,
    signals: &mut SignalsInfo<WithOrigin>,
    keyboard: &mut Keyboard,
) -> io::Result<ExitStatus> {
    let pid = Pid::from_child(&child);
    // What it has got by now may have come before the command was there.
    probe.forget();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        probe.look();
        for origin in signals.wait().filter(|origin| origin.signal != SIGCHLD) {
            // A second signal would cut the command's cleanup short. It has one that went to the
            // process group, unless it left the group as `timeout` does.
            let is_in_group = getpgid(Some(pid)) == Ok(getpgrp());
            let reached_group = probe.saw(origin.signal);
            let has_it = match keyboard.sender_of(&origin) {
                Sender::Terminal => is_in_group,
                Sender::Echo => true,
                Sender::Process => is_in_group && reached_group,
            };
            if let Some(signal) = Signal::from_named_raw(origin.signal).filter(|_| !has_it) {
                _ = kill_process(pid, signal);
            }
        }
    }
}

/// Once the command has ended, a new signal ends tmplint as it would any program.
fn obey(mut signals: SignalsInfo<WithOrigin>, mut keyboard: Keyboard) {
    let ended = Instant::now();
    for origin in signals.forever().filter(|origin| origin.signal != SIGCHLD) {
        if is_new(&keyboard.sender_of(&origin), ended.elapsed()) {
            _ = emulate_default_handler(origin.signal);
        }
    }
}

fn is_new(sender: &Sender, since_the_command_ended: Duration) -> bool {
    *sender != Sender::Echo && since_the_command_ended > STRAGGLER_WITHIN
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parents_signal_is_an_echo_only_soon_after_the_same_key() {
        let (mut keyboard, pressed) = (Keyboard::default(), Instant::now());
        assert_eq!(keyboard.classify(SIGINT, None, pressed), Sender::Terminal);
        assert_eq!(keyboard.classify(SIGINT, getppid(), pressed + ECHO_WITHIN / 2), Sender::Echo);
        assert_eq!(keyboard.classify(SIGTERM, getppid(), pressed), Sender::Process);
        assert_eq!(keyboard.classify(SIGINT, getppid(), pressed + ECHO_WITHIN), Sender::Process);
    }

    #[test]
    fn the_signal_that_ended_the_command_does_not_end_tmplint() {
        assert!(!is_new(&Sender::Process, STRAGGLER_WITHIN / 2));
        assert!(!is_new(&Sender::Echo, STRAGGLER_WITHIN * 2));
        assert!(is_new(&Sender::Terminal, STRAGGLER_WITHIN * 2));
    }
}
