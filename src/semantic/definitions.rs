//! Takes origins further: through imports, base classes and instances, to where a value is defined.
//!
//! This can parse other files, so it is done only where an answer depends on it.

use super::origins::Specifier;
use super::{Model, Origin, Sought, Source, Step};
use crate::ir::{Call, Class, Exported, File, Function, Kind, Node};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// The leading steps that are names.
fn keys<'t>(path: &[Step<'t>]) -> Vec<&'t str> {
    path.iter()
        .map_while(|step| if let Step::Key(key) = step { Some(*key) } else { None })
        .collect()
}

impl<'t> Model<'t> {
    pub fn definitions(&self, node: Node<'t>, sought: Sought) -> Rc<[Origin<'t>]> {
        self.memoized(&self.definitions, (node, sought), Rc::default, || {
            self.follow(self.origins(node).to_vec(), sought).into()
        })
    }

    pub fn defining_nodes(&self, node: Node<'t>, sought: Sought) -> Vec<Node<'t>> {
        self.definitions(node, sought).iter().filter_map(Origin::node).collect()
    }

    /// The functions that a call runs. For a class, that is its constructor.
    pub fn callees(&self, call: Call<'t>, sought: Sought) -> Vec<Function<'t>> {
        let constructor =
            |class| self.method(class, self.catalog.data.constructor.as_deref()?, sought);
        let defined = self.defining_nodes(call.callee(), sought).into_iter();
        defined
            .filter_map(|node| node.as_function().or_else(|| constructor(class_of(node)?)))
            .collect()
    }

    pub(super) fn follow(&self, mut pending: Vec<Origin<'t>>, sought: Sought) -> Vec<Origin<'t>> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        pending.reverse();
        while let Some(origin) = pending.pop() {
            if seen.insert(origin.clone()) {
                match self.hop(&origin, sought) {
                    next if next.is_empty() => found.push(origin),
                    next => pending.extend(next.into_iter().rev().map(|it| it.after(&origin))),
                }
            }
        }
        found
    }

    fn hop(&self, origin: &Origin<'t>, sought: Sought) -> Vec<Origin<'t>> {
        let path = &origin.path[..];
        match origin.source {
            Source::Module(specifier) => self.imported(specifier, path, sought),
            Source::Node(name) if name.is(Kind::Name) => {
                let through_name = [&[Step::Key(name.text())], path].concat();
                let globs = name.globs().flat_map(|glob| self.origins(glob).to_vec());
                let modules = globs.filter_map(|glob| match glob.source {
                    Source::Module(_) => Some(glob),
                    Source::Node(head) if head.is(Kind::Name) => Some(Origin {
                        source: Source::Module(Specifier::new(head, head.text())),
                        ..glob
                    }),
                    _ => None,
                });
                let mut found = self.project_all(modules.collect(), &through_name);
                if self.catalog.data.global_modules && !path.is_empty() {
                    found.extend(self.imported(Specifier::new(name, name.text()), path, sought));
                }
                found
            }
            Source::Node(_) if path.is_empty() => Vec::new(),
            Source::Node(node) => match node.as_call() {
                Some(call) => {
                    let callees = self.defining_nodes(call.callee(), sought).into_iter();
                    let results = callees.flat_map(|callee| match callee.as_function() {
                        Some(function) => {
                            self.project_all(self.origins_of_all(function.results()), path)
                        }
                        None => self.member_of(callee, path, sought),
                    });
                    results.collect()
                }
                None => self.member_of(node, path, sought),
            },
            Source::Parameter(parameter) if !path.is_empty() => {
                let fixture = super::fixtures::given_to(self, parameter);
                self.project_all(
                    self.origins_of_all(fixture.into_iter().flat_map(super::fixtures::values)),
                    path,
                )
            }
            _ => Vec::new(),
        }
    }

    fn imported(
        &self,
        specifier: Specifier<'t>,
        path: &[Step<'t>],
        sought: Sought,
    ) -> Vec<Origin<'t>> {
        let project =
            self.project.filter(|_| !self.catalog.knows(&self.catalog.module(specifier.text)));
        let located =
            project.and_then(|it| it.import(specifier.from, specifier.text, &keys(path), sought));
        located.map_or(Vec::new(), |(file, used)| self.exported(file, &path[used..]))
    }

    pub(super) fn exported(&self, file: &'t File, path: &[Step<'t>]) -> Vec<Origin<'t>> {
        let exports = file.export(&keys(path));
        exports
            .flat_map(|(export, used)| {
                self.project_all(self.origins_of_export(file, export), &path[used..])
            })
            .collect()
    }

    pub fn origins_of_export(&self, file: &'t File, export: Exported<'t>) -> Vec<Origin<'t>> {
        match export {
            Exported::Variable(variable) => self.assigned_anywhere(variable).to_vec(),
            Exported::Value(node) => self.origins(node).to_vec(),
            Exported::Import { specifier, name } => {
                let module =
                    Origin::new(Source::Module(Specifier { from: &file.path, text: specifier }));
                self.project_all(vec![module], name.map(Step::Key).as_slice())
            }
        }
    }

    /// A method of a class or of its instance, or an item of a type or an inline module.
    fn member_of(&self, owner: Node<'t>, path: &[Step<'t>], sought: Sought) -> Vec<Origin<'t>> {
        let &[Step::Key(name), ref rest @ ..] = path else { return Vec::new() };
        if let Some(method) = class_of(owner).and_then(|class| self.method(class, name, sought)) {
            return self.project_all(vec![Origin::new(Source::Node(*method))], rest);
        }
        let qualified = [&[Step::Key(owner.text())], path].concat();
        let is_listed = || owner.file().export(&keys(&qualified)).any(|(_, used)| used > 1);
        let has_items =
            matches!(owner.kind(), Kind::Class | Kind::Object) && !owner.text().is_empty();
        if has_items && is_listed() { self.exported(owner.file(), &qualified) } else { Vec::new() }
    }

    fn method(&self, class: Class<'t>, name: &str, sought: Sought) -> Option<Function<'t>> {
        class
            .method(name)
            .or_else(|| self.bases(class, sought).into_iter().find_map(|base| base.method(name)))
    }

    /// The classes that a class descends from, nearest first.
    pub fn bases(&self, class: Class<'t>, sought: Sought) -> Vec<Class<'t>> {
        let (mut lineage, mut next) = (vec![class], 0);
        while let Some(&derived) = lineage.get(next) {
            let defined = derived.heritage().flat_map(|base| self.defining_nodes(base, sought));
            for base in defined.filter_map(Node::as_class) {
                lineage.extend((!lineage.contains(&base)).then_some(base));
            }
            next += 1;
        }
        lineage.split_off(1)
    }

    fn project_all(&self, origins: Vec<Origin<'t>>, path: &[Step<'t>]) -> Vec<Origin<'t>> {
        path.iter().fold(origins, |at, &step| self.project(&at, step))
    }
}

/// A class, or the one that `this` stands for.
fn class_of(node: Node) -> Option<Class> {
    if node.is(Kind::This) { node.class() } else { node.as_class() }
}
