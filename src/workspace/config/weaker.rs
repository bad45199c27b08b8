//! The ways in which one configuration sees less than another.

use super::{Config, FloorKey, Policy, Stale};
use crate::diagnostic::{Context, Rule, Verdict};
use crate::source::Dialect;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Changes {
    pub weaker: Vec<String>,
    pub notices: Vec<String>,
}

pub struct Files<'a> {
    /// As of the old configuration, sorted.
    pub then: &'a [String],
    pub now: &'a [String],
    /// By a renamed file's name today: its name then.
    pub old_names: &'a FxHashMap<String, String>,
    /// Today's control files that expect something.
    pub marked_controls: &'a [&'a str],
    /// Those that expect nothing.
    pub unmarked_controls: &'a [&'a str],
    /// Scripts without an extension count, if they were scanned.
    pub is_source: &'a dyn Fn(&str) -> bool,
    pub context_by_name: fn(&Config, &str, Dialect) -> Context,
}

pub fn compare(old: &Config, new: &Config, files: &Files) -> Changes {
    let mut changes = Changes::default();
    compare_paths(old, new, files, &mut changes.weaker);
    compare_controls(old, new, files, &mut changes);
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
    let lost_mints =
        old.mint.iter().filter(|mint| !new.mint.iter().any(|kept| kept.call == mint.call));
    weaker.extend(lost_mints.map(|mint| format!("the `[[mint]]` for `{}` is gone", &*mint.call)));
    for helper in &new.helper {
        let path = &*helper.path;
        let old_path = files.old_names.get(path).map_or(path, String::as_str);
        let before: Vec<_> = old.helper.iter().filter(|old| &*old.path == old_path).collect();
        let was_approved = |function: Option<&String>| {
            before.iter().any(|old| {
                old.only
                    .as_ref()
                    .is_none_or(|only| function.is_some_and(|name| only.contains(name)))
            })
        };
        let widened = helper
            .only
            .as_ref()
            .map_or(!was_approved(None), |only| !only.iter().all(|name| was_approved(Some(name))));
        if before.is_empty() && !files.then.iter().any(|file| file == old_path) {
            notices.push(format!("`{path}` is a new helper"));
        } else if before.is_empty() {
            let renamed = if old_path == path { String::new() } else { format!(", as `{path}`") };
            weaker.push(format!("the existing file `{old_path}` became a `[[helper]]`{renamed}"));
        } else if widened {
            weaker.push(format!("the `[[helper]]` `{path}` approves more than its `only` did"));
        } else if helper.name.is_none() && before.iter().all(|old| old.name.is_some()) {
            weaker.push(format!("the `[[helper]]` `{path}` lost its `name`"));
        }
    }
    for key in FloorKey::all().filter(|&key| new.floor.of(key) < old.floor.of(key)) {
        notices.push(format!(
            "`{}` was lowered from {} to {}",
            key.name(),
            old.floor.of(key),
            new.floor.of(key)
        ));
    }
    changes
}

/// Made-up source paths that the patterns match, alone and inside each included folder.
fn samples(configs: [&Config; 2]) -> BTreeSet<String> {
    let lists = configs.into_iter().flat_map(|config| {
        [&config.include, &config.exclude, &config.tests]
            .into_iter()
            .chain(config.r#override.iter().map(|changes| &changes.paths))
    });
    let alone = lists
        .flat_map(|patterns| &patterns.list)
        .flat_map(|pattern| pattern.samples())
        .chain(["x.py".into()]);
    let included = configs
        .into_iter()
        .flat_map(|config| &config.include.list)
        .map(|pattern| pattern.base() + "/");
    let folders: BTreeSet<_> = included
        .map(|folder| folder.trim_start_matches('/').to_owned())
        .chain([String::new()])
        .collect();
    let in_each_language = |sample: String| match sample.strip_suffix(".py") {
        Some(stem) => {
            ["py", "js", "ts", "rs"].map(|extension| format!("{stem}.{extension}")).into()
        }
        None => vec![sample],
    };
    let alone = alone.flat_map(in_each_language).filter(|sample| Dialect::of(sample).is_some());
    alone.flat_map(|sample| folders.iter().map(move |folder| format!("{folder}{sample}"))).collect()
}

/// Patterns are compared by what they do: to real files, and to made-up ones that could be added
/// later.
fn compare_paths(old: &Config, new: &Config, files: &Files, weaker: &mut Vec<String>) {
    let samples = samples([old, new]);
    let real: BTreeSet<_> =
        files.then.iter().chain(files.now).filter(|path| (files.is_source)(path)).collect();
    let mut lost = |what: &str, applies: &dyn Fn(&str) -> bool| {
        let example =
            real.iter().find(|path| applies(path)).map(|path| format!(", such as `{path}`"));
        let future = || samples.iter().any(|path| applies(path)).then(String::new);
        weaker.extend(example.or_else(future).map(|example| format!("{what}{example}")));
    };
    lost("`exclude` hides more files", &|path| {
        new.exclude.matches(path) && !old.exclude.matches(path)
    });
    lost("`include` takes in fewer files", &|path| {
        old.scans(path) && !new.scans(path) && !new.exclude.matches(path)
    });
    // Whatever a file's name says, a part of it may be test code.
    let is_worse = |path: &str, worse: &dyn Fn(Policy, Policy) -> bool| {
        let by_name = |config: &'_ Config| {
            Dialect::of(path)
                .map_or(Context::Source, |it| (files.context_by_name)(config, path, it))
        };
        old.scans(path)
            && new.scans(path)
            && [(by_name(old), by_name(new)), (Context::Test, Context::Test)]
                .into_iter()
                .any(|(then, now)| worse(old.policy(path, then), new.policy(path, now)))
    };
    for rule in Rule::ALL {
        let is_lost =
            |then: Policy, now: Policy| then.rules.contains(&rule) && !now.rules.contains(&rule);
        let what = format!("`rules` no longer has `{}` for some files", rule.name());
        lost(&what, &|path| is_worse(path, &is_lost));
    }
    for verdict in Verdict::ALL {
        let is_gained = |then: Policy, now: Policy| {
            now.allow.contains(&verdict) && !then.allow.contains(&verdict)
        };
        let what = format!("`allow` gained `{}` for some files", verdict.name());
        lost(&what, &|path| is_worse(path, &is_gained));
    }
}

/// A control file never counts as findings, so making one of any other file hides them.
fn compare_controls(
    old: &Config,
    new: &Config,
    files: &Files,
    Changes { weaker, notices }: &mut Changes,
) {
    let sources = || files.then.iter().filter(|path| (files.is_source)(path));
    let is_gained =
        |path: &str| new.controls.matches(path) && !old.controls.matches(path) && old.scans(path);
    if let Some(path) = sources().find(|path| is_gained(path)) {
        weaker.push(format!("`controls` now covers the existing file `{path}`"));
    } else if let Some(path) = files.unmarked_controls.iter().find(|path| is_gained(path)) {
        weaker.push(format!("`controls` now covers `{path}`, which expects nothing"));
    } else if let Some(path) = files.marked_controls.iter().find(|path| is_gained(path)) {
        notices.push(format!(
            "`controls` now covers the new file `{path}`, whose findings do not count"
        ));
    }
    // Controls that moved, along with their pattern, are not lost.
    let is_shorter = new.controls.each().count() < old.controls.each().count();
    let is_dropped = |path: &&String| {
        old.controls.matches(path)
            && !new.controls.matches(path)
            && (is_shorter || files.now.contains(path))
    };
    weaker.extend(
        sources().find(is_dropped).map(|path| format!("`controls` no longer covers `{path}`")),
    );
}
