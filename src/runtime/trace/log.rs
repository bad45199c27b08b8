//! Reads what the tracers wrote.
//!
//! The log is a row of fields, each a letter, some text and a NUL. A tracer appends a whole record
//! with one write, so the records of parallel processes do not mix.
//!
//! | field | meaning |
//! | --- | --- |
//! | `ENAME` | Starts the record of an entry in the temp root |
//! | `TNAME` | The test that was running |
//! | `FLINE:FILE` | A frame of the stack, innermost first |

use std::ffi::OsStr;
use std::io::{self, BufRead};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// A caller may be this many frames of other code away, as through `contextlib` or `Array.map`.
/// One that is further away is the script that started the test runner.
const MOST_FRAMES_TO_A_CALLER: usize = 3;

/// A path from the project's root, and a line.
pub type Place = (String, usize);

/// An entry that the project's code made.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Creation {
    pub entry: String,
    pub test: Option<String>,
    /// The project's innermost line, and then those that called it. Never empty.
    pub stack: Vec<Place>,
}

/// Passes over what makes no sense, since a process can be killed in the middle of a write.
pub fn read(
    log: impl BufRead,
    mut project_path: impl FnMut(&Path) -> Option<String>,
) -> io::Result<Vec<Creation>> {
    let (mut creations, mut foreign_frames) = (Vec::<Creation>::new(), 0);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for field in log.split(0) {
        match (field?.split_first(), creations.last_mut()) {
            (Some((b'E', name)), _) => {
                creations.push(Creation { entry: text(name), ..Creation::default() });
            }
            (Some((b'T', name)), Some(creation)) => creation.test = Some(text(name)),
            (Some((b'F', frame)), Some(Creation { stack, .. }))
                if stack.is_empty() || foreign_frames <= MOST_FRAMES_TO_A_CALLER =>
            {
                let place = parse(frame).and_then(|(file, line)| Some((project_path(file)?, line)));
                foreign_frames = if place.is_some() { 0 } else { foreign_frames + 1 };
                stack.extend(place.filter(|place| stack.last() != Some(place)));
            }
            _ => {}
        }
    }
    creations.retain(|creation| !creation.stack.is_empty());
    Ok(creations)
}

fn parse(frame: &[u8]) -> Option<(&Path, usize)> {
    let (line, file) = frame.split_at(memchr::memchr(b':', frame)?);
    Some((Path::new(OsStr::from_bytes(&file[1..])), str::from_utf8(line).ok()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    fn stacks(log: &str) -> Vec<String> {
        let in_project = |file: &std::path::Path| Some(file.to_str()?.strip_prefix("/p/")?.into());
        let creations = super::read(log.replace(' ', "\0").as_bytes(), in_project).unwrap();
        creations.iter().map(|made| format!("{} {:?}", made.entry, made.stack)).collect()
    }

    #[test]
    fn a_stack_ends_where_the_test_runner_begins() {
        let runner = "F1:/lib/runner ".repeat(4);
        let log = format!("Ea {runner}F7:/p/kit F1:/lib/map F9:/p/test {runner}F2:/p/main ");
        assert_eq!(stacks(&log), [r#"a [("kit", 7), ("test", 9)]"#]);
    }

    #[test]
    fn a_damaged_log_gives_the_records_that_are_whole() {
        let log = "F1:/p/early junk Ea Fx:/p/a F3  Eb F2:/p/b:c Ec F4";
        assert_eq!(stacks(log), [r#"b [("b:c", 2)]"#]);
    }
}
