//! The ways in which one configuration sees less than another.

use super::{Config, FloorKey, Stale};
use crate::finding::{Rule, Verdict};
use crate::source::Dialect;

#[derive(Default)]
pub struct Changes {
    pub weaker: Vec<String>,
    pub notices: Vec<String>,
}

/// `old_files` are the project's files as of the old configuration, sorted.
pub fn compare(old: &Config, new: &Config, old_files: &[String]) -> Changes {
    let mut changes = Changes::default();
    compare_paths(old, new, old_files, &mut changes.weaker);
    let Changes { weaker, notices } = &mut changes;
    if (old.stale, new.stale) == (Stale::Fail, Stale::Warn) {
        weaker.push("`stale` only warns now".into());
    }
    weaker.extend(
        old.extra_roots
            .iter()
            .filter(|root| !new.extra_roots.contains(root))
            .map(|root| format!("`extra-roots` lost `{}`", &**root)),
    );
    let lost_mints = old.mint.iter().filter(|mint| !new.mint.iter().any(|kept| kept.call == mint.call));
    weaker.extend(lost_mints.map(|mint| format!("the `[[mint]]` for `{}` is gone", &*mint.call)));
    for helper in &new.helper {
        let path = &*helper.path;
        let before: Vec<_> = old.helper.iter().filter(|old| old.path == helper.path).collect();
        let was_approved = |function: Option<&String>| {
            before
                .iter()
                .any(|old| old.only.as_ref().is_none_or(|only| function.is_some_and(|name| only.contains(name))))
        };
        let widened =
            helper.only.as_ref().map_or(!was_approved(None), |only| !only.iter().all(|name| was_approved(Some(name))));
        if before.is_empty() && old_files.binary_search_by(|file| file.as_str().cmp(path)).is_err() {
            notices.push(format!("`{path}` is a new helper"));
        } else if before.is_empty() {
            weaker.push(format!("the existing file `{path}` became a `[[helper]]`"));
        } else if widened {
            weaker.push(format!("the `[[helper]]` `{path}` approves more than its `only` did"));
        } else if helper.name.is_none() && before.iter().all(|old| old.name.is_some()) {
            weaker.push(format!("the `[[helper]]` `{path}` lost its `name`"));
        }
    }
    for key in FloorKey::all().filter(|&key| new.floor.of(key) < old.floor.of(key)) {
        notices.push(format!("`{}` was lowered from {} to {}", key.name(), old.floor.of(key), new.floor.of(key)));
    }
    changes
}

/// Patterns are compared by what they do: to the files that exist, and to made-up ones that each pattern matches.
fn compare_paths(old: &Config, new: &Config, old_files: &[String], weaker: &mut Vec<String>) {
    let lists = [old, new].into_iter().flat_map(|config| {
        [&config.include, &config.exclude].into_iter().chain(config.r#override.iter().map(|changes| &changes.paths))
    });
    let samples: Vec<_> = lists
        .flat_map(|patterns| &patterns.list)
        .flat_map(|pattern| pattern.samples())
        .chain(["x.py".into()])
        .collect();
    let real = || old_files.iter().filter(|path| Dialect::of(path).is_some());
    let mut lost = |what: &str, applies: &dyn Fn(&str) -> bool| {
        let example = real().find(|path| applies(path)).map(|path| format!(", such as `{path}`"));
        let future = || samples.iter().any(|path| Dialect::of(path).is_some() && applies(path)).then(String::new);
        weaker.extend(example.or_else(future).map(|example| format!("{what}{example}")));
    };
    lost("`exclude` hides more files", &|path| old.scans(path) && new.exclude.matches(path));
    lost("`include` takes in fewer files", &|path| old.scans(path) && !new.scans(path) && !new.exclude.matches(path));
    let seen = |path: &str| old.scans(path) && new.scans(path);
    for rule in Rule::ALL {
        let is_lost = |path: &str| {
            old.policy(path).rules.contains(&rule) && !new.policy(path).rules.contains(&rule) && seen(path)
        };
        lost(&format!("`rules` no longer has `{}` for some files", rule.name()), &is_lost);
    }
    for verdict in Verdict::ALL {
        let is_gained = |path: &str| {
            new.policy(path).allow.contains(&verdict) && !old.policy(path).allow.contains(&verdict) && seen(path)
        };
        lost(&format!("`allow` gained `{}` for some files", verdict.name()), &is_gained);
    }
    // A control file never counts as findings, so making one of an existing file hides them.
    let hidden = real().find(|path| new.controls.matches(path) && !old.controls.matches(path) && seen(path));
    weaker.extend(hidden.map(|path| format!("`controls` now covers the existing file `{path}`")));
    let dropped = real().find(|path| old.controls.matches(path) && !new.controls.matches(path));
    weaker.extend(dropped.map(|path| format!("`controls` no longer covers `{path}`")));
}
