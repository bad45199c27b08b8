//! The expression that names what is left in the temp root: a mint, or a path built by hand.

use super::{Runs, Uses};
use crate::catalog::idioms::{Idioms, Minted};
use crate::catalog::{Removes, Role, Shape, WORDS, has};
use crate::diagnostic::Rule;
use crate::fix::Reason;
use crate::fix::other_tests::module_name;
use crate::fix::patches::Needed;
use crate::fix::surroundings::{Context, Site};
use crate::ir::{Call, Function, Kind, Node};
use crate::roots::{HOLE, is_slash};
use crate::scan::Whole;
use crate::semantic::mints::{MintCall, mint_at};
use crate::semantic::{Model, Source, Step};
use crate::source::find_word;
use crate::verdict::{self, creation::Start};

pub struct Entry<'t> {
    pub node: Node<'t>,
    pub mint: Option<(MintCall<'t>, &'static Minted)>,
    /// `None` for a fresh name that may become either.
    pub is_folder: Option<bool>,
    /// Its name is the same in every run.
    pub is_fixed: bool,
    /// Another place in the file names the same path, and may rely on it.
    pub is_shared: bool,
    pub is_promised: bool,
}

impl<'t> Entry<'t> {
    pub fn at(cx: &Context<'t>, site: &Site<'t>) -> Result<Self, Reason> {
        match mint_at(&cx.model, site.node) {
            Some(mint) => Self::minted(cx, mint),
            None if matches!(site.finding.identity.rule, Rule::TempRoot | Rule::TmpLiteral) => {
                Self::hand_made(cx, site.node)
            }
            None => Self::handed_back(cx, site.node).ok_or(
                "the function cannot be cured, and does not plainly return a fresh path of its own making",
            ),
        }
    }

    /// The call of a wrapper, in this file or another, that returns nothing but what it has minted.
    fn handed_back(cx: &Context<'t>, node: Node<'t>) -> Option<Self> {
        let (model, callee) = (&cx.model, node.as_call()?.callee());
        let [origin] = &*model.origins(callee) else { return None };
        let (name, is_folder, is_promised) = match origin.source {
            Source::Module(specifier) => {
                let keys = origin
                    .path
                    .iter()
                    .map(|step| if let Step::Key(key) = step { Some(*key) } else { None });
                let keys: Vec<_> = keys.collect::<Option<_>>()?;
                let (path, used) = cx.fixer.resolver.locate(cx.path, specifier.text, &keys)?;
                let (&[name], text) = (&keys[used..], cx.files.text(&*path).ok()?) else {
                    return None;
                };
                let whole = Whole::parse(&path, cx.files.dialect(&*path)?, &text)?;
                let model = cx.fixer.scanner.model(whole.dialect);
                let is_declared =
                    |it: &Node| it.is(Kind::Name) && it.is_written() && it.function().is_none();
                let [declared] =
                    whole.file.spelled(name).filter(is_declared).collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                fresh_result(&model, cx.idioms, declared.assigned_value()?.as_function()?)?
            }
            _ => fresh_result(model, cx.idioms, origin.node()?.as_function()?)?,
        };
        let is_real = !cx.is_patched(&Needed::of([&name].into_iter()))
            && !cx
                .is_patched(&Needed { words: vec![model.callee_name(node)], ..Needed::default() });
        is_real.then_some(Self {
            node,
            mint: None,
            is_folder,
            is_fixed: false,
            is_shared: false,
            is_promised,
        })
    }

    fn minted(cx: &Context<'t>, mint: MintCall<'t>) -> Result<Self, Reason> {
        let model = &cx.model;
        let names = model.names(mint.call.callee());
        let [name] = &*names else {
            return Err("it is called through a name that can be another function");
        };
        let is_inside =
            mint.row.inside_with.iter().any(|slot| mint.argument(model, slot).node().is_some());
        let has_callback = mint.call.arguments().any(|it| model.can_be(it, Kind::Function))
            || mint.callback.is_some();
        if has_callback {
            return Err("it takes a callback; use the synchronous form, and run `fix` again");
        }
        let known = cx.idioms.mints.get(name).filter(|_| !is_inside);
        let minted = known.ok_or("`fix` does not know how to remove what this call gives")?;
        // An import inside a function may copy the name while a patch is in force.
        let copy = mint.call.callee().variable().filter(|_| mint.call.callee().is(Kind::Name));
        let is_early = copy.is_some_and(|it| it.writes().all(|write| write.function().is_none()));
        let copied_into = is_early.then(|| module_name(cx.path));
        if cx.is_patched(&Needed { copied_into, ..Needed::of(names.iter()) }) {
            return Err(crate::fix::fixers::MOCKED);
        }
        let node = *mint.call;
        let is_folder = match mint.row.directory.or(mint.row.replaceable.map(|_| true)) {
            // A file that is minted only for its name can come back as a folder.
            Some(false) if mint.suffix(model).is_none() && is_used_after_removal(cx, node) => {
                kind_made(cx, node)
            }
            known => known.or_else(|| kind_made(cx, node)).or_else(|| kind_removed(cx, node)),
        };
        Ok(Self {
            node,
            is_folder,
            is_fixed: false,
            is_shared: false,
            is_promised: minted.promised,
            mint: Some((mint, minted)),
        })
    }

    fn hand_made(cx: &Context<'t>, site: Node<'t>) -> Result<Self, Reason> {
        let model = &cx.model;
        let names = |node| {
            let values = model.values(node);
            let name = |value: &crate::semantic::Value| {
                Some(value.below_root(model.roots)?.trim_end_matches(is_slash).to_owned())
            };
            values.iter().map(name).collect::<Option<Vec<_>>>()
        };
        let is_bare_root = names(site).is_some_and(|names| names.iter().all(String::is_empty));
        let start = if is_bare_root { Start::BareLiteral } else { Start::Literal };
        let made = verdict::creation::hand_made(model, site, start);
        let built = match &made[..] {
            [made] => Some(made.path.node),
            // Code in another file creates it.
            [] => std::iter::successors(Some(site), |&it| longer_path(model, it))
                .last()
                .filter(|&it| it != site || !is_bare_root),
            _ => None,
        };
        let built = built.ok_or("several paths are built on it, or none that `fix` can see")?;
        // `join(root, name, "file")` has no expression for what lies in the root itself.
        let mut inner = built.subexpressions().collect::<Vec<_>>().into_iter();
        let is_child = |name: &String| {
            name.strip_prefix(is_slash).is_some_and(|it| !it.is_empty() && !it.contains(is_slash))
        };
        let node = inner.find(|&it| {
            !it.is_written()
                && !it.parent().is_some_and(|whole| whole.is(Kind::Concat))
                && names(it).is_some_and(|names| names.iter().all(is_child))
        });
        let node = node.ok_or("it also makes the folders above it, which other tests may share")?;
        let names = names(node).unwrap_or_default();
        let is_random =
            WORDS.unique_makers.iter().any(|word| cx.source(node).to_lowercase().contains(word));
        if !is_random && names.iter().any(|name| !name.contains(char::is_alphanumeric)) {
            return Err(
                "its name is not known, and with an empty one the removal would take the whole root",
            );
        }
        let is_fixed = names.iter().any(|name| !name.contains(HOLE));
        let is_repeated = |name: &String| find_word(cx.text.as_bytes(), &name[1..]).count() > 1;
        // A hole that no call fills, such as the process's id, is the same for every test.
        let is_shared = !node
            .subexpressions()
            .skip(1)
            .any(|it| it.is(Kind::Call) && !has!(model.roles(it), Role::Root))
            && cx.text.matches(cx.source(node)).count() > 1;
        let is_shared = is_shared || (is_fixed && names.iter().any(is_repeated));
        let is_unique = is_random || WORDS.run_marks.iter().any(|it| cx.source(node).contains(it));
        if !is_unique {
            require_own(cx, node, made.first().map_or(&[], |it| &it.creations))?;
        }
        let is_own = || is_unique || cx.calls.iter().any(|&call| removes(model, call, node));
        let is_folder = match made.is_empty() {
            false => kind_made(cx, node).or(Some(true)),
            true if is_own() => kind_removed(cx, node).or((node != built).then_some(true)),
            true => return Err("other code creates it, and may use the same name outside tests"),
        };
        Ok(Self { node, mint: None, is_folder, is_fixed, is_shared, is_promised: false })
    }
}

/// Fails where a name that other programs can use too may stand for a file of theirs.
fn require_own<'t>(cx: &Context<'t>, path: Node<'t>, creations: &[Node<'t>]) -> Result<(), Reason> {
    let model = &cx.model;
    let only_names = |function: Function<'t>| {
        function.parameters().len() > 0
            && !creations.iter().any(|&it| function.covers(it))
            && Uses::of(cx, path).is_returned
    };
    let backs_up = |&call: &Call<'t>| {
        let name = model.callee_name(call).to_lowercase();
        let writes = creations.iter().filter(|it| it.function() == call.function());
        // A test that only reads checks what other code wrote. A hook or a helper may save it.
        let is_early = || match writes.min_by_key(|it| it.span()) {
            Some(&first) => call.precedes(first),
            None => !matches!(Runs::at(cx, *call), Runs::Test(_)),
        };
        let mut sources = call.receiver().into_iter().chain(call.argument(0));
        WORDS.readers.iter().any(|word| name.contains(word))
            && super::removed_by(model, call).is_none()
            && sources.any(|it| is_same(model, it, path))
            && is_early()
    };
    if path.function().is_some_and(only_names) {
        Err("its function only builds a name, also for callers that may not create it")
    } else if cx.calls.iter().any(backs_up) {
        Err("the test may read it before it writes it, so it may not be the test's own")
    } else {
        Ok(())
    }
}

/// The path or the text that a part is joined into.
fn longer_path<'t>(model: &Model<'t>, part: Node<'t>) -> Option<Node<'t>> {
    model.path_built_from(part).or(part.parent().filter(|it| it.is(Kind::Concat)))
}

/// The mint that is a function's one result, whether that makes a folder, and whether the function
/// gives a promise. A variable from outside may hold a path that an earlier caller still uses.
fn fresh_result<'t>(
    model: &Model<'t>,
    idioms: &Idioms,
    function: Function<'t>,
) -> Option<(String, Option<bool>, bool)> {
    let [result] = function.results().collect::<Vec<_>>()[..] else { return None };
    let plain = super::inside_conversion(model, result).unwrap_or(result);
    let mint = mint_at(model, model.only_origin(plain)?)
        .filter(|it| it.call.function() == Some(function))?;
    let name = model.names(mint.call.callee()).first()?.clone();
    let minted = idioms
        .mints
        .get(&name)
        .filter(|it| it.member.is_none() && mint.row.result == Shape::Path)?;
    let is_local = |it: Node<'t>| {
        it.variable().is_some_and(|own| function.span().covers(own.scope())) && it.is(Kind::Name)
    };
    let is_kept = function.search("").filter_map(Node::as_assignment).any(|it| {
        it.target()
            .subexpressions()
            .any(|part| part.is_written() && part.variable().is_some() && !is_local(part))
    });
    let is_folder = mint.row.directory.or(mint.row.replaceable.map(|_| true));
    (!is_kept && function.decorators().len() == 0).then_some((
        name,
        is_folder,
        function.is_async() || minted.promised,
    ))
}

/// Whether a node is just this path, perhaps converted.
fn is_same<'t>(model: &Model<'t>, node: Node<'t>, path: Node<'t>) -> bool {
    let plain = |it: Node<'t>| {
        std::iter::successors(Some(it), |&it| super::inside_conversion(model, it))
            .last()
            .unwrap_or(it)
    };
    plain(node) == path || model.origin_nodes(plain(node)).any(|it| plain(it) == path || it == path)
}

fn removes<'t>(model: &Model<'t>, call: Call<'t>, path: Node<'t>) -> bool {
    super::removed_by(model, call).is_some_and(|it| is_same(model, it, path))
}

/// Whether the function that removes a path last then gives it to code that `fix` cannot see.
fn is_used_after_removal<'t>(cx: &Context<'t>, mint: Node<'t>) -> bool {
    let (model, uses) = (&cx.model, Uses::of(cx, mint).nodes);
    let removed = |call: Call<'t>| super::removed_by(model, call);
    let removals = cx.calls.iter().filter(|&&it| removed(it).is_some_and(|it| uses.contains(&it)));
    removals.max_by_key(|it| it.span()).is_some_and(|&removal| {
        let is_later = |call: Call<'t>| {
            removal.precedes(call)
                && call.function() == removal.function()
                && model.roles(call).is_empty()
        };
        uses.iter().filter_map(|it| it.passed_to()).any(is_later)
    })
}

/// Whether the file's own removal of this path is one for folders, if it takes only one kind.
fn kind_removed<'t>(cx: &Context<'t>, path: Node<'t>) -> Option<bool> {
    let removal = cx.calls.iter().find(|&&call| removes(&cx.model, call, path))?;
    cx.model.roles(*removal).iter().find_map(|role| match role {
        Role::Remover(it) if it.recursive.is_none() => {
            it.removes.as_ref().map(|kind| !matches!(kind, Removes::File))
        }
        _ => None,
    })
}

/// Whether the call that creates just this path makes a folder.
fn kind_made<'t>(cx: &Context<'t>, path: Node<'t>) -> Option<bool> {
    let model = &cx.model;
    let is_same = |node| is_same(model, node, path);
    let mut calls = cx.calls.iter().copied();
    let creator = calls.find(|&call| {
        model.roles(call).iter().any(|role| matches!(role, Role::Creator(it) if model.argument(call, &it.path).node().is_some_and(is_same)))
    })?;
    Some(
        WORDS
            .folder_makers
            .iter()
            .any(|word| model.callee_name(creator).to_lowercase().contains(word)),
    )
}
