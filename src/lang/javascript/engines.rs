//! Which versions of Node a project says that it runs on.

use crate::workspace::files::Files;
use crate::workspace::walk::with_folders;

/// The first version with `fs.mkdtempDisposable`, and the first LTS name after it. LTS names follow
/// the alphabet.
const DISPOSABLE: ((u32, u32), &str) = ((24, 4), "k");

/// Whether a manifest or version file above a file admits a Node without `fs.mkdtempDisposable`.
pub(super) fn admits_older_node(files: &Files, path: &str) -> bool {
    with_folders(path).skip(1).chain(["."]).any(|folder| {
        let read = |name: &str| files.text(format!("{folder}/{name}")).ok();
        let engines = read("package.json").and_then(|text| {
            let manifest: serde_json::Value = serde_json::from_str(&text).ok()?;
            Some(manifest["engines"]["node"].as_str()?.to_owned())
        });
        [read(".nvmrc"), read(".node-version"), engines].iter().flatten().any(|it| admits_older(it))
    })
}

fn admits_older(versions: &str) -> bool {
    let lines = versions.lines().filter_map(|line| line.split('#').next());
    lines.flat_map(|line| line.split("||")).map(str::trim).any(|range| {
        let least = range.trim_start_matches(['>', '=', '^', '~', 'v', ' ']);
        let mut numbers = least.split(['.', ' ']).map(|number| number.parse::<u32>().ok());
        match (numbers.next().flatten(), range.strip_prefix("lts/")) {
            // `24` alone stands for its latest release.
            (Some(major), _) => {
                (major, numbers.next().flatten().unwrap_or(u32::MAX)) < DISPOSABLE.0
            }
            (None, Some(name)) => ("a"..DISPOSABLE.1).contains(&&*name.to_lowercase()),
            (None, None) => range.starts_with('<'),
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_least_version_of_a_range_counts() {
        for older in ["20", "v22.11.0\r\n", ">= 20", "^26 || ^20.19", "24.1", "<30", "lts/iron"] {
            assert!(super::admits_older(older), "{older}");
        }
        for newer in ["24", "24.x", ">=24.4.0 <27", "# not 20\n26", "lts/krypton", "lts/*", "*", ""]
        {
            assert!(!super::admits_older(newer), "{newer}");
        }
    }
}
