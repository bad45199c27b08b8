//! Runs work on every core, on threads with room for deep recursion.

use crate::limits;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

pub fn threads() -> usize {
    static COUNT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    let asked = || std::env::var("TMPLINT_THREADS").ok()?.parse().ok().filter(|&count| count > 0);
    *COUNT.get_or_init(|| {
        asked().unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from).min(16))
    })
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work).ok()
}

fn finish<T>(handle: ScopedJoinHandle<T>) -> T {
    handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `aside` on another thread while this one runs `here`; afterwards, if no thread can be had.
pub fn join<A: Send, B>(aside: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let handle = spawn(scope, &aside);
        let result = here();
        (handle.map_or_else(&aside, finish), result)
    })
}

/// Maps the items, starting with the first. Each thread has a buffer that it keeps from one item to the next.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T, &mut Vec<u8>) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::with_capacity(items.len()));
    let worker = || {
        let (mut buffer, mut done) = (Vec::new(), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            done.push((index, work(item, &mut buffer)));
        }
        results.lock().unwrap_or_else(PoisonError::into_inner).append(&mut done);
    };
    thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads().min(items.len())).filter_map(|_| spawn(scope, worker)).collect();
        worker();
        helpers.into_iter().for_each(finish);
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
