//! The whole scan of one file, with each shortcut and without.

use super::{DIALECTS, source};
use crate::diagnostic::Finding;
use crate::lang;
use crate::scan::Scanner;
use crate::source::Dialect;
use crate::workspace::config::Config;
use std::sync::LazyLock;

/// The findings with every shortcut, without partial parsing, and without the gate too. `None` for
/// a file that is unchecked.
pub(super) fn findings(dialect: Dialect, text: &str) -> [Option<Vec<String>>; 3] {
    static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);
    static SCANNERS: LazyLock<[Scanner; 3]> = LazyLock::new(|| {
        [(true, true), (true, false), (false, false)].map(|switches| {
            let mut scanner =
                Scanner::detached(&CONFIG).expect("the environment names no unknown shortcut");
            (scanner.shortcuts.gate, scanner.shortcuts.partial) = switches;
            scanner
        })
    });
    let describe = |Finding { identity, span, verdict, .. }: &Finding| {
        format!("{identity} at {}..{}: {verdict:?}", span.start, span.end)
    };
    SCANNERS.each_ref().map(|scanner| {
        let examined = scanner.examine("file", dialect, text, true).inspect_err(|unchecked| {
            assert!(!unchecked.cause.starts_with("tmplint failed"), "{}\n{text}", unchecked.cause);
        });
        Some(examined.ok()?.findings.iter().map(describe).collect())
    })
}

/// Nothing panics, and partial parsing changes no finding or verdict in a file that parses.
pub fn shortcuts(bytes: &[u8]) {
    let text = source(bytes);
    for dialect in DIALECTS {
        let [partial, whole, _] = findings(dialect, &text);
        assert!(
            partial == whole || !lang::parse(dialect, &text, &[]).is_ok_and(|whole| whole.flawless),
            "{dialect:?}: {partial:#?} {whole:#?}"
        );
    }
}
