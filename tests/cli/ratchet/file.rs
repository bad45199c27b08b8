//! The baseline file as editors, merges and accidents leave it.

use super::*;

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn it_opens_as_windows_saves_it() {
    let project = Project::in_git()
        .with("été.js", tests(&[("naïve", "é-"), ("other", "x-")]))
        .with(CONFIG, "")
        .adopted();
    let (text, source) = (project.read(BASELINE), project.read("été.js"));
    let crlf = text.replace('\n', "\r\n");
    let forms = [
        format!("\u{feff}{crlf}"),
        text.replace('\n', "\r"),
        text.trim_end().into(),
        text.replace('\n', " \t\n\n"),
    ];
    let wide = [utf16(&crlf, u16::to_le_bytes), utf16(&crlf, u16::to_be_bytes)];
    for saved in forms.map(String::into_bytes).into_iter().chain(wide) {
        project.write(BASELINE, &saved);
        project.write("été.js", &source);
        project.run("check --base HEAD").exits(0).says("2 grandfathered");
        changing_nothing(&project, "ratchet --update").exits(0);
        project.replace("été.js", &mint("x-"), "1");
        project.run("ratchet --update").exits(0);
        assert_eq!(entries(&project), [r#"été.js raw-mint "naïve" "mkdtemp é-*""#]);
    }
}

#[test]
fn an_update_keeps_comments_and_line_ends() {
    let project = adopted();
    project.replace(BASELINE, "tools/", "# needs a real disk\ntools/");
    let saved = project.read(BASELINE).replace('\n', "\r\n");
    project.write(BASELINE, &saved);
    let fixed = format!("{}\r\n", entries(&project)[2]);
    project.remove("test/b.test.js");
    project.run("ratchet --update").exits(0);
    assert_eq!(project.read(BASELINE), saved.replace(&fixed, ""));
}

#[test]
fn the_order_of_lines_does_not_matter() {
    let project = adopted();
    let reversed: Vec<_> = entries(&project).into_iter().rev().collect();
    project.write(BASELINE, format!("{HEADER}{}\n", reversed.join("\n")));
    project.run("check --base HEAD").exits(0);
}

#[test]
fn a_missing_or_empty_file_grandfathers_nothing() {
    let project = adopted();
    for empty in [HEADER, ""] {
        project.write(BASELINE, empty);
        assert_eq!(new_findings(&project, "").len(), 4);
    }
    project.remove(BASELINE);
    assert_eq!(new_findings(&project, "").len(), 4);
}

#[test]
fn a_line_cut_anywhere_is_an_error_with_its_number() {
    let project = adopted();
    let (whole, last) = (project.read(BASELINE), entries(&project).pop().unwrap());
    for lost in 1..last.len() {
        project.write(BASELINE, &whole[..whole.len() - 1 - lost]);
        project.run("check").exits(2).says("tmplint.baseline:6: this line is cut short");
    }
    project.write(BASELINE, whole.replace(&last, ""));
    assert_eq!(new_findings(&project, ""), ["tools/test_cache.py:4 raw-mint"]);
}

#[test]
fn a_mangled_or_newer_file_stops_checks_and_updates() {
    let project = adopted();
    let whole = project.read(BASELINE);
    let cases = [
        ("raw-mint \"builds\"", "raw-mnt \"builds\"", ":5: this line has an unknown rule"),
        ("\"builds\"", "builds", ":5: this line is cut short or mangled"),
        ("\"builds\"", "\"builds\" \"twice\"", ":5: this line is cut short or mangled"),
        ("\ntest/b", " test/b", ":4: this line is cut short or mangled"),
        ("test/b", "../b", ":5: this line's path does not start at the project root"),
        ("test/b", "\0\0\0\0\0\0", ":5: this line is cut short or mangled"),
        ("baseline v1", "baseline v2", ":1: the baseline has format version 2, which is newer"),
        ("baseline v1", "baseline v", ":1: the format version is mangled"),
        (HEADER, "", ":1: the baseline does not start with its format version"),
    ];
    for (old, new, message) in cases {
        project.write(BASELINE, whole.replace(old, new));
        project.run("check").exits(2).says(&format!("tmplint.baseline{message}")).says("help: ");
        changing_nothing(&project, "ratchet --update --accept-new").exits(2).says(message);
        project.run("check --no-baseline").exits(1);
    }
}

#[test]
fn a_conflict_grandfathers_no_more_than_either_side() {
    let project = adopted();
    let entry = entries(&project)[2].clone();
    project.replace(
        BASELINE,
        &entry,
        &format!("<<<<<<< HEAD\n{entry}\n=======\n{entry}\n>>>>>>> a \"quoted\" subject"),
    );
    project.replace("test/b.test.js", "});", &format!("  {};\n}});", mint("build-")));
    project.run("check").exits(2).says("conflict markers");
    project.run("ratchet --update").exits(1).says("Resolved");
    assert_eq!(entries(&project).len(), 4);
    assert_eq!(new_findings(&project, ""), ["test/b.test.js:6 raw-mint"]);
}
