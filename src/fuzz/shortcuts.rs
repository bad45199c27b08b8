//! The whole scan of one file, with partial parsing and without.

use super::{DIALECTS, source};
use crate::lang;
use crate::scan::Scanner;
use crate::workspace::config::Config;
use std::sync::LazyLock;

/// Nothing panics, and a file that parses has the same findings and verdicts either way.
pub fn shortcuts(bytes: &[u8]) {
    static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);
    static SCANNERS: LazyLock<[Scanner; 2]> = LazyLock::new(|| {
        [true, false].map(|partial| {
            let mut scanner =
                Scanner::detached(&CONFIG).expect("the environment names no unknown shortcut");
            scanner.shortcuts.partial = partial;
            scanner
        })
    });
    let text = source(bytes);
    for dialect in DIALECTS {
        let [partial, whole] = SCANNERS.each_ref().map(|scanner| {
            let examined = scanner.examine("file", dialect, &text, true);
            assert!(
                !examined
                    .as_ref()
                    .is_err_and(|unchecked| unchecked.cause.starts_with("tmplint failed"))
            );
            let findings = examined.ok()?.findings.into_iter();
            Some(
                findings
                    .map(|found| (found.identity, found.start, found.end, found.verdict))
                    .collect::<Vec<_>>(),
            )
        });
        if partial != whole {
            assert!(
                !lang::parse(dialect, &text, &[]).is_ok_and(|parsed| parsed.flawless),
                "{dialect:?}: {partial:#?} {whole:#?}"
            );
        }
    }
}
