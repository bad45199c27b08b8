//! Moves a literal that is only test data out of the temp root, together with every other string
//! in the file that may have to match it.

use crate::catalog::{Role, WORDS, has};
use crate::diagnostic::{Edit, Rule, Safety, Verdict};
use crate::fix::Reason;
use crate::fix::leak::Uses;
use crate::fix::other_tests::file_name;
use crate::fix::proposal::Proposal;
use crate::fix::surroundings::{Context, Site};
use crate::ir::{Kind, Node};
use crate::scan::suppressions::MARKER;
use crate::source::Span;

/// Debian keeps this path free, as the home of users who have none.
const NOWHERE: &str = "/nonexistent";
const CAVEAT: &str = "a test whose code writes to a moved path needs a real temp directory instead; \
                      the new paths are longer, so run your formatter too";

/// A place in the file's text where a root is followed by a name.
#[derive(Clone, PartialEq)]
struct Mention<'t> {
    root: Span,
    /// As far as it is constant.
    name: &'t str,
}

pub fn propose<'t>(cx: &Context<'t>, site: &Site<'t>) -> Result<Proposal, Reason> {
    const BARE: Reason = "it is the root itself, which the test may need to exist";
    let what = &site.finding.identity.what;
    let hit = cx.model.roots.first_path(what).ok_or(BARE)?;
    let root = &what[hit.path.start..hit.root_end];
    if !root.starts_with('/') {
        return Err("it is a Windows path");
    }
    let all = mentions(cx, root);
    let mut moved: Vec<_> =
        all.iter().filter(|it| site.finding.span.covers(it.root)).cloned().collect();
    if moved.is_empty() {
        return Err(if hit.path.end == hit.root_end {
            BARE
        } else {
            "it is put together from pieces"
        });
    }
    // `/tmp/job-` and an id may be compared with `/tmp/job-1`.
    while let Some(next) =
        all.iter().find(|it| !moved.contains(it) && moved.iter().any(|own| may_match(cx, own, it)))
    {
        moved.push(next.clone());
    }
    moved.iter().try_for_each(|mention| require_only_data(cx, root, mention))?;
    let words: Vec<_> = root.split('/').filter(|word| !word.is_empty()).collect();
    let to =
        if root == "/tmp" { NOWHERE.to_owned() } else { format!("{NOWHERE}/{}", words.join("-")) };
    let edit = |it: &Mention| {
        Edit::new(
            it.root,
            if it.root.of(cx.text) == root { to.clone() } else { to.replace('/', "\\/") },
        )
    };
    let proposal = Proposal::new(format!("Move it to `{to}`"), moved.iter().map(edit).collect());
    Ok(Proposal { safety: Safety::Unsafe, ..proposal }.with_caveat(CAVEAT))
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

fn may_match(cx: &Context, one: &Mention, other: &Mention) -> bool {
    let is_open = |it: &Mention| {
        let after =
            cx.text[it.root.end..].trim_start_matches(['\\', '/']).trim_start_matches(is_name_char);
        it.name.is_empty()
            || it.name.ends_with(['-', '_'])
            || after.starts_with(['$', '{', '%', '[', '(', '*'])
    };
    one.name == other.name
        || [(one, other), (other, one)]
            .iter()
            .any(|(a, b)| is_open(a) && b.name.starts_with(a.name))
}

/// In strings and regular expressions, where slashes may be escaped.
fn mentions<'t>(cx: &Context<'t>, root: &str) -> Vec<Mention<'t>> {
    let spellings = [format!("{root}/"), format!("{root}/").replace('/', "\\/")];
    let found = spellings.iter().flat_map(|spelling| cx.text.match_indices(spelling.as_str()));
    let mention = |(at, spelling): (usize, &'t str)| {
        let (before, after) = (&cx.text[..at], &cx.text[at + spelling.len()..]);
        let name = &after[..after.len() - after.trim_start_matches(is_name_char).len()];
        let ends_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '}' | '~');
        let follows_escape = ["\\n", "\\t"].iter().any(|it| before.ends_with(it));
        let is_bare = name.is_empty()
            && after.starts_with(['"', '\'', '`'])
            && !after[1..].trim_start().starts_with('+');
        let is_in_code = cx.lexed.token_at(at).is_some();
        let root = Span::new(at, at + spelling.trim_end_matches(['/', '\\']).len());
        (is_in_code && !is_bare && (follows_escape || !before.ends_with(ends_path)))
            .then_some(Mention { root, name })
    };
    found.filter_map(mention).collect()
}

/// Fails if the path may have to be real, or to stay as it is.
fn require_only_data<'t>(cx: &Context<'t>, root: &str, mention: &Mention) -> Result<(), Reason> {
    const REAL: Reason = "the file uses this path, or one that may match it, on the disk";
    let (model, at) = (&cx.model, mention.root.start);
    let site = cx.sites.iter().flatten().find(|it| it.finding.span.holds(at));
    let line_above = cx.text[..at].rmatch_indices('\n').nth(1).map_or(0, |(end, _)| end);
    let line_end = cx.text[at..].find('\n').map_or(cx.text.len(), |end| at + end);
    if site.is_none() && cx.text[line_above..line_end].contains(MARKER) {
        return Err("a suppressed literal may have to match it");
    } else if site.is_some_and(|it| {
        it.finding.verdict != Verdict::NotCreated
            || it.finding.context != crate::diagnostic::Context::Test
    }) {
        return Err(REAL);
    }
    let before = cx.text[..at].trim_end_matches([' ', '"', '\'', '\\']);
    let is_command = |word: &str| {
        before.strip_suffix(word).is_some_and(|rest| {
            rest.ends_with([' ', '"', '\'', '`', '>', '2'])
                && cx.lexed.token_at(before.len() - 1) == cx.lexed.token_at(at)
        })
    };
    let Some(string) = cx.file.all_nodes().find(|it| it.is(Kind::Text) && it.span().holds(at))
    else {
        return Ok(());
    };
    let is_real = |used: &Node<'t>| {
        let mut paths = std::iter::successors(Some(*used), |&it| {
            model.path_built_from(it).or(it.parent().filter(|it| it.is(Kind::Concat)))
        });
        paths.any(|path| {
            let call = path.method_call().or(path.passed_to());
            call.is_some_and(|call| {
                has!(model.roles(call), Role::Creator(_) | Role::Remover(_))
                    || WORDS.disk_users.has(model.callee_name(call))
            }) || path.parent().is_some_and(|option| {
                option.is(Kind::Keyed)
                    && WORDS.disk_users.has(option.text())
                    && is_for_process(cx, option)
            })
        })
    };
    let holds_it = |it: &&Node<'t>| {
        **it == string
            || model.values(**it).iter().any(|value| value.below_root(model.roots).is_some())
    };
    if WORDS.shell_writers.iter().any(is_command)
        || Uses::of(cx, string).nodes.iter().filter(holds_it).any(is_real)
    {
        return Err(REAL);
    }
    // The code under test may join the root and the name, or compare the path with the root.
    let is_root = |it: &&Site<'t>| {
        it.finding.identity.rule == Rule::TempRoot
            || it.finding.identity.what.trim_end_matches('/') == root
    };
    let is_near =
        |it: &Site<'t>| it.node.function().is_some_and(|own| Some(own) == string.function());
    let name = string.text().rsplit('/').next().unwrap_or_default();
    let is_apart = !name.is_empty() && cx.file.spelled(name).any(|it| it.is(Kind::Text));
    if cx.sites.iter().flatten().filter(is_root).any(|it| is_near(it) || is_apart) {
        return Err("the test also names the root, and may expect this path to be in it");
    }
    let folder = &cx.path[..cx.path.len() - file_name(cx.path).len()];
    let snapshot = cx.files.text(format!("{folder}__snapshots__/{}.snap", file_name(cx.path)));
    match snapshot.is_ok_and(|it| it.contains(&format!("{root}/{}", mention.name))) {
        true => Err("a snapshot has the path too"),
        false => Ok(()),
    }
}

/// `cwd` is plain data too, except among the options of a call that starts a process.
fn is_for_process<'t>(cx: &Context<'t>, option: Node<'t>) -> bool {
    let call = option.passed_to().or(option.parent().and_then(Node::passed_to));
    call.is_some_and(|call| {
        cx.model.names(call.callee()).iter().any(|name| name.contains("process."))
    })
}
