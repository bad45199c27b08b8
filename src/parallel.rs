//! Runs work on every core, on threads with room for deep recursion.

use crate::limits;
use rayon::prelude::*;

/// Runs `work` in the pool that `map` and `rayon::join` use, or alone if no thread can be had.
pub fn install<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, rayon::ThreadPoolBuildError> {
    let asked = std::env::var("TMPLINT_THREADS").ok().and_then(|count| count.parse().ok());
    let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(16);
    let count = asked.filter(|&count| count > 0).unwrap_or_else(cores);
    let pool =
        |count| rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(limits::STACK_BYTES);
    Ok(pool(count).build().or_else(|_| pool(1).use_current_thread().build())?.install(work))
}

/// Maps the items, starting with the first. Each thread keeps a buffer from one item to the next.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T, &mut Vec<u8>) -> R + Sync) -> Vec<R> {
    let in_turn = items.iter().enumerate().par_bridge();
    let mut results: Vec<_> =
        in_turn.map_init(Vec::new, |buffer, (index, item)| (index, work(item, buffer))).collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
