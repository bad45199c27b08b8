//! Which files may use an export, to judge by their words alone.

use super::index::{Index, Module};
use super::word_filter::Probe;
use crate::semantic::{User, Visibility};
use std::sync::Arc;

/// A name that no more files mention is looked for in them all, however they might import it.
const FEW: usize = 8;

/// What a file must say, or where it must lie, to import a module.
struct Route<'i> {
    name: &'i str,
    probes: Vec<Probe>,
    /// Files in it can import the module as `.`, `..` or `super`.
    folder: String,
}

impl<'i> Route<'i> {
    fn to(module: &'i Module) -> Self {
        let folder = module.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let (name, folder) = match module.is_entry() {
            true => (folder.rsplit('/').next().unwrap_or(folder), format!("{folder}/")),
            false => (module.stem(), format!("{folder}/{}/", module.stem())),
        };
        // The entry of a package is imported by a name that only its manifest has.
        let is_package = module.is_entry() && ["src", "lib", ""].contains(&name);
        let probes = if is_package { Vec::new() } else { Probe::all(name) };
        Self { name, probes, folder: folder.trim_start_matches('/').to_owned() }
    }

    fn is_taken_by(&self, module: &Module) -> bool {
        module.words.may_hold(&self.probes) || module.path.starts_with(&self.folder)
    }
}

impl Index {
    /// Without a name, it is the module itself that is used, under any name.
    pub(super) fn users(
        &self,
        path: &str,
        name: Option<&str>,
        visibility: Visibility,
    ) -> Vec<User> {
        let Some(owner) = self.module(path) else { return Vec::new() };
        let route = Route::to(owner);
        let word = name.unwrap_or(route.name);
        let (probes, family) = (Probe::all(word), owner.source.dialect.family());
        let others = self
            .modules
            .iter()
            .map(|it| &**it)
            .filter(|it| it.source.dialect.family() == family && it.path != owner.path);
        let mut users: Vec<_> =
            others.clone().filter(|it| !word.is_empty() && it.words.may_hold(&probes)).collect();
        if name.is_some()
            && !users.is_empty()
            && (users.len() > FEW || visibility != Visibility::Public)
        {
            let is_given = |user: &Module| {
                visibility == Visibility::Fixture
                    && self.resolver.implicit(&user.path).contains(&owner.path)
            };
            let barrels = others.filter(|it| it.has_wildcard && visibility != Visibility::Private);
            let (mut reached, rest) =
                users.into_iter().partition::<Vec<_>, _>(|user| is_given(user));
            reached.extend(reach(route, rest, barrels.collect()));
            reached.sort_by(|a, b| a.path.cmp(&b.path));
            users = reached;
        }
        users
            .into_iter()
            .map(|user| User {
                path: Arc::clone(&user.path),
                word: word.to_owned(),
                size: user.size,
            })
            .collect()
    }
}

/// The files among `users` that may import the module, or one of the barrels that may pass all its
/// names on.
fn reach<'i>(
    first: Route<'i>,
    mut users: Vec<&'i Module>,
    mut barrels: Vec<&'i Module>,
) -> Vec<&'i Module> {
    let (mut routes, mut reached) = (vec![first], Vec::new());
    while let Some(route) = routes.pop().filter(|_| !users.is_empty()) {
        reached.extend(users.extract_if(.., |user| route.is_taken_by(user)));
        routes.extend(barrels.extract_if(.., |barrel| route.is_taken_by(barrel)).map(Route::to));
    }
    reached
}
