//! Reads a source file, and says why when it cannot be checked.

use crate::diagnostic::Unchecked;
use crate::lang::Failure;
use crate::limits;
use crate::source::{Lines, decode, is_not_source, normalize};
use crate::workspace::files::{Files, is_gone};
use crate::workspace::walk::SourceFile;
use std::borrow::Cow;

const EXCLUDE: &str = "split the file or, if it is generated or vendored, add it to `exclude`";
const SAVE_AS_UTF_8: &str = "save it as UTF-8, or add it to `exclude`";

pub fn unchecked(path: &str, cause: String, remedy: &'static str) -> Unchecked {
    Unchecked { path: path.to_owned(), line: None, cause, remedy }
}

/// The file, decoded. `None` when it only has a source file's extension, or has just been deleted.
pub fn decoded<'b>(
    files: &Files,
    file: &SourceFile,
    buffer: &'b mut Vec<u8>,
) -> Result<Option<Cow<'b, str>>, Unchecked> {
    const FIRST_READ: u64 = 256 << 10;
    let cannot_read = |error: std::io::Error| {
        let why = error.get_ref().map_or_else(|| error.kind().to_string(), ToString::to_string);
        let remedy = "make it readable, or add it to `exclude`";
        unchecked(&file.path, format!("cannot read it: {why}"), remedy)
    };
    let read = |most, buffer: &mut _| match files.read_start(&file.on_disk, most, buffer) {
        Err(error) if is_gone(&error) => Ok(None),
        size => size.map(Some).map_err(cannot_read),
    };
    let Some(size) = read(FIRST_READ, buffer)? else { return Ok(None) };
    buffer.shrink_to(4 * FIRST_READ as usize);
    if is_not_source(&file.path, buffer) {
        return Ok(None);
    }
    if size > limits::SEARCH_BYTES {
        return Err(too_large(&file.path, size));
    }
    if size > FIRST_READ {
        buffer.reserve_exact(size as usize);
        let Some(_) = read(limits::SEARCH_BYTES, buffer)? else { return Ok(None) };
    }
    let text = decode(buffer);
    // No needle would be found between the zeros, and the file would pass for clean.
    if memchr::memchr_iter(0, text.as_bytes()).count() > text.len() / 3 {
        let cause = "it is full of NUL bytes, as in UTF-32 or in UTF-16 without a byte order mark";
        return Err(unchecked(&file.path, cause.to_owned(), SAVE_AS_UTF_8));
    }
    Ok(Some(text))
}

pub fn text(path: &str, decoded: Cow<str>) -> Result<String, Unchecked> {
    if decoded.len() > limits::FILE_BYTES {
        Err(too_large(path, decoded.len() as u64))
    } else {
        Ok(normalize(decoded))
    }
}

fn too_large(path: &str, size: u64) -> Unchecked {
    unchecked(
        path,
        format!(
            "its {:.1} MiB are over the limit of {} MiB",
            size as f64 / f64::from(1 << 20),
            limits::FILE_BYTES >> 20
        ),
        EXCLUDE,
    )
}

pub fn explain(path: &str, text: &str, failure: Failure) -> Unchecked {
    let at = |offset: usize, cause: &str, remedy| Unchecked {
        line: Some(Lines::new(text).line_of(offset)),
        ..unchecked(path, cause.to_owned(), remedy)
    };
    let line_at = |offset| {
        let lines = Lines::new(text);
        lines.span_of(lines.line_of(offset)).of(text)
    };
    match failure {
        Failure::Syntax(offset) if line_at(offset).contains(char::REPLACEMENT_CHARACTER) => {
            at(offset, "it does not parse here, where it is not UTF-8", SAVE_AS_UTF_8)
        }
        Failure::Syntax(offset) => at(
            offset,
            "it does not parse here, where it may hold a finding",
            "fix the syntax; if it is valid, reword that statement or add the file to `exclude`",
        ),
        Failure::Conflict(offset) => {
            at(offset, "it has a merge conflict marker", "resolve the conflict")
        }
        Failure::TooDeep => unchecked(
            path,
            format!("it nests deeper than the limit of {} levels", limits::DEPTH),
            EXCLUDE,
        ),
        Failure::TooManyTokens => unchecked(
            path,
            format!("it has more than the limit of {} tokens to parse", limits::TOKENS),
            EXCLUDE,
        ),
        Failure::TooSlow => unchecked(
            path,
            format!(
                "parsing it took longer than the limit of {} s",
                limits::parse_time().as_secs()
            ),
            "split it or add it to `exclude`; on a slow machine, raise TMPLINT_PARSE_SECONDS",
        ),
        Failure::Broken => {
            unchecked(path, "tmplint's grammar or query for it does not load".to_owned(), BUG)
        }
    }
}

pub const BUG: &str =
    "this is a bug in tmplint: please report it, and add the file to `exclude` until it is fixed";

#[cfg(test)]
mod tests {
    use crate::scan::{self, Scanner};
    use crate::workspace::files::Files;
    use crate::workspace::project::Project;
    use crate::workspace::walk::{self, Selection};
    use std::fs;

    #[test]
    fn a_file_that_goes_after_it_was_listed_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        for path in ["stays.py", "deleted.py", "now_a_folder.py", "build/a.py", "now_a_file/a.py"] {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), "import tempfile\ntempfile.mkdtemp()\n").unwrap();
        }
        let project = Project::open(Files::disk(root), root).unwrap();
        let listed = walk::list(&project, &Selection::default()).unwrap().files;
        assert_eq!(listed.len(), 5);
        for path in ["deleted.py", "now_a_folder.py"] {
            fs::remove_file(root.join(path)).unwrap();
        }
        for path in ["build", "now_a_file"] {
            fs::remove_dir_all(root.join(path)).unwrap();
        }
        fs::create_dir(root.join("now_a_folder.py")).unwrap();
        fs::write(root.join("now_a_file"), "").unwrap();
        let scan =
            scan::scan(&Scanner::new(&project).unwrap(), &project, &Selection::default(), listed);
        assert_eq!((scan.files.len(), scan.findings.len(), scan.unchecked), (1, 1, vec![]));
    }
}
