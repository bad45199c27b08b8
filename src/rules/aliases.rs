//! The names under which a file exports a temp API. Each is a needle in the project's other files.

use crate::catalog::last_part;
use crate::ir::{Exported, File, Node};
use crate::semantic::{Model, Source};
use rustc_hash::FxHashSet;

pub fn find<'t>(model: &Model<'t>, file: &'t File, candidates: &[Node<'t>]) -> Vec<String> {
    let values: FxHashSet<_> = candidates.iter().copied().collect();
    let variables: FxHashSet<_> =
        candidates.iter().filter(|it| it.is_written()).filter_map(|it| it.variable()).collect();
    let is_api = |name: &str| model.catalog.is_needle_api(name);
    let is_alias = |name: &str| model.project.is_some_and(|project| project.is_alias(name));
    let exports = file.exports().map(|(name, export)| (last_part(name), export));
    let aliases = exports.filter(|&(name, export)| {
        let is_at_hand = match export {
            Exported::Variable(variable) => variables.contains(&variable),
            Exported::Value(node) => values.contains(&node),
            Exported::Import { .. } => true,
        };
        is_at_hand
            && model.origins_of_export(file, export).iter().any(|origin| {
                let is_import =
                    matches!(origin.source, Source::Module(_)) || !origin.path.is_empty();
                let own = model
                    .name_of(origin)
                    .filter(|own| is_import && (last_part(own) != name || !own.contains('.')));
                own.is_some_and(|own| is_api(&own) || is_alias(last_part(&own)))
            })
    });
    aliases
        .map(|(name, _)| name.to_owned())
        .filter(|name| name.len() > 1 && name != "default")
        .collect()
}
