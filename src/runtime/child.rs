//! Runs the command with the terminal, stdin and signals passed through.

use rustix::fd::BorrowedFd;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Under `nohup`, say. Catching such a signal would stop the command from inheriting that.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and a null second argument only asks for the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Returns the status as a shell would. The command inherits `lock`, which so outlives tmplint.
pub fn run(command: &mut Command, lock: BorrowedFd) -> io::Result<u8> {
    let passed: Vec<_> = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2]
        .into_iter()
        .filter(|&signal| !is_ignored(signal))
        .collect();
    // Once the command has ended, these signals end tmplint as they would any program.
    let has_ended = Arc::new(AtomicBool::new(false));
    for &signal in &passed {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&has_ended))?;
    }
    let mut signals = SignalsInfo::<WithOrigin>::new(passed.iter().chain(&[SIGCHLD]))?;
    fcntl_setfd(lock, FdFlags::empty())?;
    let spawned = command.spawn();
    fcntl_setfd(lock, FdFlags::CLOEXEC)?;
    let mut child = spawned.inspect_err(|_| has_ended.store(true, Ordering::SeqCst))?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        for origin in signals.wait().filter(|origin| origin.signal != SIGCHLD) {
            // The terminal sends Ctrl-C to the command too, and a second one would cut its cleanup short.
            let from_terminal = origin.process.is_none() && matches!(origin.signal, SIGINT | SIGQUIT);
            if let Some(signal) = Signal::from_named_raw(origin.signal).filter(|_| !from_terminal) {
                _ = kill_process(Pid::from_child(&child), signal);
            }
        }
    };
    has_ended.store(true, Ordering::SeqCst);
    Ok(status
        .code()
        .or_else(|| status.signal().map(|signal| 128 + signal))
        .and_then(|code| u8::try_from(code).ok())
        .unwrap_or(1))
}
