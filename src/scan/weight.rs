//! How much each likely leak would leave behind.

use super::Outline;
use crate::diagnostic::{Finding, Rule, Verdict};
use crate::parallel;
use crate::workspace::files::Files;
use crate::workspace::walk::vendored_folder;
use std::cmp::Reverse;

#[derive(Clone, Copy, serde::Serialize)]
pub struct Weight {
    /// Of a wrapper. Otherwise 0.
    pub leaking_callers: usize,
    /// Of a hook that runs before each of them. Otherwise 0.
    pub hooked_tests: usize,
    /// Each run uses the entry that the last one left.
    pub fixed_name: bool,
    pub vendored: bool,
}

impl Weight {
    /// The worst sorts first. What a team does not maintain comes last.
    pub fn rank(self, verdict: Verdict) -> impl Ord {
        let entries = self.leaking_callers.max(1) * self.hooked_tests.max(1);
        (self.vendored, verdict, self.fixed_name, Reverse(entries))
    }
}

/// One for each of these findings, which are sorted by path.
pub fn weights(files: &Files, findings: &[&Finding]) -> Vec<Weight> {
    let by_file = Vec::from_iter(findings.chunk_by(|a, b| a.identity.path == b.identity.path));
    let weights = parallel::map(&by_file, |findings, _| {
        let path = &findings[0].identity.path;
        let hooks = Outline::of(files, path).map(|outline| outline.hooks).unwrap_or_default();
        let weight = |Finding { identity, span, callers, .. }: &Finding| Weight {
            leaking_callers: callers.leaking,
            hooked_tests: hooks.iter().find(|(hook, _)| hook.covers(*span)).map_or(0, |it| it.1),
            fixed_name: matches!(identity.rule, Rule::TempRoot | Rule::TmpLiteral)
                && !identity.what.contains('*'),
            vendored: vendored_folder(path).is_some(),
        };
        Vec::from_iter(findings.iter().copied().map(weight))
    });
    weights.concat()
}
