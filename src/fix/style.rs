//! What a project's formatter and linter are set to ask of an edit.

use crate::catalog::WordList;
use crate::catalog::idioms::Idioms;
use crate::lang::edit::Style;
use crate::workspace::files::Files;
use crate::workspace::walk::with_folders;

/// Each setting is taken from the nearest configuration that has it.
pub fn configured(files: &Files, idioms: &Idioms, path: &str) -> Style {
    let folders =
        with_folders(path).skip(1).map(|folder| format!("{folder}/")).chain([String::new()]);
    let configs: Vec<_> = folders
        .flat_map(|folder| idioms.style_files.iter().map(move |name| format!("{folder}{name}")))
        .filter_map(|config| files.text(config).ok())
        .collect();
    let values = |keys: &WordList| -> Vec<&str> {
        let lines = configs.iter().flat_map(|it| it.lines());
        let settings = lines.filter(|it| !it.trim_start().starts_with(['#', ';', '/']));
        let after_key = settings.flat_map(|it| keys.iter().flat_map(|key| it.split(key).skip(1)));
        after_key.filter_map(first_word).collect()
    };
    Style {
        width: values(&idioms.width_keys).iter().find_map(|it| it.parse().ok()),
        mixes_imports: values(&idioms.mixed_import_keys)
            .first()
            .is_some_and(|it| it.eq_ignore_ascii_case("true")),
    }
}

fn first_word(after_key: &str) -> Option<&str> {
    let value = after_key.trim_start_matches([' ', '"', '\'', ':', '=']);
    value.split(|c: char| !c.is_alphanumeric()).next()
}
