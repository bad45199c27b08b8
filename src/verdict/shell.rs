//! What a shell command does with the paths in it. The programs are in `queries/words.toml`.

use crate::catalog::{WORDS, WordList};

/// The simple commands of a script, each as its words.
fn commands(script: &str) -> impl Iterator<Item = Vec<&str>> {
    script.split(['&', '|', ';', '\n', '(', ')', '`']).map(|command| {
        let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        words.skip_while(|word| WORDS.shell_prefixes.has(word) || word.starts_with('-')).collect()
    })
}

/// Whether the command starts with one of the programs, such as `mkdir` or `git init`.
fn runs(command: &[&str], programs: &WordList) -> bool {
    let program = command.first().and_then(|path| path.rsplit('/').next());
    programs.iter().any(|known| {
        let mut known = known.split(' ');
        known.next() == program && known.all(|word| command.contains(&word))
    })
}

/// Whether a script creates the path that a word of it starts with.
pub fn creates(script: &str, path: &str) -> bool {
    commands(script).any(|command| {
        let is_made = |(index, word): (usize, &&str)| {
            let operand = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '>');
            let is_redirected = word.contains('>')
                || index.checked_sub(1).is_some_and(|it| command[it].ends_with('>'));
            let is_last = index + 1 == command.len();
            operand.starts_with(path)
                && (is_redirected
                    || runs(&command, &WORDS.shell_creators)
                    || (is_last && runs(&command, &WORDS.shell_copiers)))
        };
        command.iter().enumerate().any(is_made)
    })
}

pub fn removes(script: &str, path: &str) -> bool {
    commands(script).any(|it| {
        runs(&it, &WORDS.shell_removers) && it.iter().any(|word| word.trim_end_matches('/') == path)
    })
}

/// Whether a script makes a temp path in the shared root and prints it, which leaves its removal to
/// the caller.
pub fn mints_in_shell(script: &str) -> bool {
    let is_placed = |word: &&str| {
        word.starts_with("-p")
            || word.starts_with("--tmpdir=")
            || ["-u", "--dry-run"].contains(word)
    };
    let is_relative = |command: &[&str]| {
        command[1..].iter().any(|it| it.contains("XXX") && !it.starts_with('/'))
            && !command.contains(&"-t")
    };
    let last = commands(script).filter(|command| !command.is_empty()).last();
    !script.contains("$(")
        && last.is_some_and(|it| {
            runs(&it, &WORDS.shell_minters) && !it.iter().any(is_placed) && !is_relative(&it)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_creates_its_targets_and_not_its_sources() {
        for script in [
            "mkdir -p /tmp/a && ls",
            "echo hi >/tmp/a",
            "cd x; sudo cp b '/tmp/a/b'",
            "sh -c 'git -q init /tmp/a'",
        ] {
            assert!(creates(script, "/tmp/a"), "{script}");
        }
        for script in ["cat /tmp/a", "cp /tmp/a b", "mkdir b && ls /tmp/a", "echo mkdir /tmp/a"] {
            assert!(!creates(script, "/tmp/a"), "{script}");
        }
        assert!(
            removes("touch /tmp/a; rm -f /tmp/a", "/tmp/a") && !removes("rm /tmp/a/b", "/tmp/a")
        );
        assert!(mints_in_shell("mktemp -d") && mints_in_shell("/usr/bin/mktemp -t a.XXXX"));
        assert!(
            !["mktemp -u", "mktemp -p build", "which mktemp", "d=$(mktemp -d)"]
                .into_iter()
                .any(mints_in_shell)
        );
    }
}
