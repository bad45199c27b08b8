//! Every row of every catalogue has a fixture: without the row, some finding or verdict in
//! `fixtures/` changes.

use crate::catalog::{Catalog, Data, Role};
use crate::diagnostic::{Rule, Verdict};
use crate::ir::File;
use crate::roots::Roots;
use crate::semantic::{Model, Settings};
use crate::source::{Dialect, Family, Span};

fn fixtures(family: Family) -> Vec<File> {
    let folders =
        ["catalog", "cases"].map(|name| format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR")));
    let paths = folders.iter().flat_map(ignore::Walk::new).map(|entry| entry.unwrap().into_path());
    let sources = paths.filter_map(|path| {
        Some((Dialect::of(path.to_str()?).filter(|dialect| dialect.family() == family)?, path))
    });
    sources
        .map(|(dialect, path)| {
            let text = std::fs::read_to_string(path).unwrap();
            crate::modules::whole_file("fixture", dialect, &text, &[]).unwrap().0
        })
        .collect()
}

fn sites(catalog: &Catalog, file: &File) -> Vec<(Span, Rule, Verdict)> {
    let roots = Roots::new(&[]);
    let model =
        Model::new(Settings { catalog, roots: &roots, own_mints: &[], through_callers: false });
    let sites = super::check(&model, file, None, Some(super::Effort::EVERY_LEAK)).unwrap().sites;
    sites.into_iter().map(|site| (site.span, site.rule, site.verdict)).collect()
}

#[test]
fn every_row_and_every_name_of_a_site_decides_a_fixture() {
    let mut idle = Vec::new();
    for family in Family::ALL {
        let data: Data = toml::from_str(Catalog::source(family)).unwrap();
        let fixtures = fixtures(family);
        let expected: Vec<_> =
            fixtures.iter().map(|fixture| sites(Catalog::of(family), fixture)).collect();
        for (index, row) in data.api.iter().enumerate() {
            let is_site = matches!(
                row.role,
                Role::Mint(_) | Role::Root | Role::RootConstant | Role::Defeat { .. }
            );
            for names in row.names.chunks(if is_site { 1 } else { row.names.len() }) {
                let mut without = data.clone();
                without.api[index].names.retain(|name| !names.contains(name));
                let catalog = Catalog::new(without);
                if fixtures
                    .iter()
                    .zip(&expected)
                    .all(|(fixture, expected)| sites(&catalog, fixture) == *expected)
                {
                    idle.push(format!("{family:?} {names:?}"));
                }
            }
        }
    }
    assert!(idle.is_empty(), "no fixture depends on:\n{}", idle.join("\n"));
}
