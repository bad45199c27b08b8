//! Plans the edits that send a file's raw mints through the helper, and checks them before anything is written.

mod unused;

pub use crate::lang::edit::Wanted;

use crate::diagnostic::{Edit, Unchecked};
use crate::ir::Tree;
use crate::lang::edit::Import;
use crate::lang::lexer;
use crate::scan::{Prefix, Rewrite, Rewrites, Scanner};
use crate::source::{Dialect, Family, Span, find_word, normalize};

const SCOPE_RISK: &str =
    "without a scope it throws, and in too narrow a scope the directory is gone before use";
const SCOPED: &str = "`makeTempDirectoryScoped` needs `--unsafe`: without a scope it throws, and in too narrow a scope the directory is gone before use";

/// The helper that a file may call.
pub struct Helper<'a> {
    pub wanted: Wanted<'a>,
    pub is_async: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The file's new content, if it changes.
    pub edited: Option<String>,
    pub converted: usize,
    /// The line of each raw mint that stays, and why.
    pub left: Vec<(usize, &'static str)>,
    /// The lines of the same mints in the new content.
    pub lines_after: Vec<usize>,
    pub caveats: Vec<String>,
}

pub struct Target<'a> {
    pub path: &'a str,
    pub dialect: Dialect,
    /// Why there is none, if there is none.
    pub helper: Result<Helper<'a>, &'static str>,
    pub allow_unsafe: bool,
}

/// A call that becomes a call of the helper.
struct Call {
    replaced: Span,
    argument: String,
}

/// `original` is the file as it is saved, less a byte order mark.
pub fn plan(scanner: &Scanner, target: &Target, original: &str) -> Result<Plan, Unchecked> {
    let text = normalize(original.to_owned());
    let before = scanner.rewrites(target.path, target.dialect, &text)?;
    let comments = lexer::lex(target.dialect, &text).comments;
    let mut plan = Plan::default();
    let (mut calls, mut edits, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for (line, rewrite) in &before.mints {
        let outcome = match (rewrite, &target.helper) {
            (Ok(Rewrite::Rename { name, to }), _) if target.allow_unsafe => {
                edits.push(Edit::new(*name, to));
                plan.caveats.push(format!("check each `{to}`: {SCOPE_RISK}"));
                Ok(())
            }
            (Ok(Rewrite::Rename { .. }), _) => Err(SCOPED),
            (Err(reason), _) | (_, Err(reason)) => Err(*reason),
            (Ok(rewrite), Ok(helper)) => {
                call_of(rewrite, helper, original, &comments).map(|call| calls.push(call))
            }
        };
        match outcome {
            Ok(()) => lines.push(*line),
            Err(reason) => plan.left.push((*line, reason)),
        }
    }
    if lines.is_empty() {
        return Ok(plan);
    }
    let edited =
        with_helper(target, original, &text, &before.tree, &calls, edits, &mut plan.caveats);
    match edited.and_then(|edited| finish(scanner, target, &before, edited, plan.left.len())) {
        Ok((edited, after)) => {
            (plan.edited, plan.converted) = (Some(edited), lines.len());
            plan.lines_after = after.mints.iter().map(|&(line, _)| line).collect();
        }
        Err(reason) => {
            plan.caveats.clear();
            plan.left.extend(lines.into_iter().map(|line| (line, reason)));
            plan.left.sort_unstable();
        }
    }
    Ok(plan)
}

fn call_of(
    rewrite: &Rewrite,
    helper: &Helper,
    text: &str,
    comments: &[Span],
) -> Result<Call, &'static str> {
    let Rewrite::Helper { call, awaited, promised, prefix } = rewrite else { return Err(SCOPED) };
    if helper.is_async && !promised {
        return Err("the helper is asynchronous, and this call is not");
    }
    let replaced = awaited.filter(|_| !helper.is_async).unwrap_or(*call);
    if comments
        .get(comments.partition_point(|comment| comment.start < replaced.start))
        .is_some_and(|comment| replaced.covers(*comment))
    {
        return Err("a comment inside the call would be lost");
    }
    let argument = match prefix {
        Prefix::Default(prefix) => {
            // Before Python 3.12, an f-string cannot hold its own quote.
            let before = text[..replaced.start].rsplit(['\n', '\r']).next().unwrap_or_default();
            let quote = if before.matches('"').count() % 2 == 1 { '\'' } else { '"' };
            format!("{quote}{}{quote}", if prefix.is_empty() { "tmp" } else { prefix })
        }
        Prefix::Expression(span) => span.of(text).to_owned(),
        Prefix::LastArgument { value, call } => {
            let start = text[..value.start].rfind(',').map_or(value.start, |comma| comma + 1);
            Span::new(start, call.end - 1)
                .of(text)
                .trim()
                .trim_end_matches(',')
                .trim_end()
                .to_owned()
        }
        Prefix::Rest { string, piece, lead } => {
            rest_of(text, *string, *piece, lead).ok_or("its prefix is not written as plain text")?
        }
    };
    Ok(Call { replaced, argument })
}

/// `` `${root}/job-${id}` `` as `` `job-${id}` ``, and `root + "/job-"` as `"job-"`.
fn rest_of(text: &str, string: Span, piece: Span, lead: &str) -> Option<String> {
    let is_template = string.of(text).starts_with('`') && string.of(text).ends_with('`');
    let from_piece = Span::new(piece.start, string.end).of(text);
    let (quote, content) = if is_template && piece != string {
        ("`", from_piece)
    } else {
        from_piece.split_at_checked(1)?
    };
    let rest = content.strip_prefix(lead).filter(|_| matches!(quote, "`" | "\"" | "'"))?;
    // `root + "/" + name` leaves nothing of the piece.
    let after_empty =
        rest.strip_prefix(quote).and_then(|after| after.trim_start().strip_prefix('+'));
    Some(after_empty.map_or_else(|| format!("{quote}{rest}"), |name| name.trim_start().to_owned()))
}

fn with_helper(
    target: &Target,
    original: &str,
    text: &str,
    tree: &Tree,
    calls: &[Call],
    mut edits: Vec<Edit>,
    caveats: &mut Vec<String>,
) -> Result<String, &'static str> {
    if let (Some(first), Ok(Helper { wanted, .. })) = (calls.first(), &target.helper) {
        let import = Import::plan(target.dialect, text, wanted, first.replaced.start)?;
        let is_unshadowed = |name: &String| {
            tree.bindings()
                .filter(|binding| *binding.name == **name)
                .map(|binding| binding.writes.len())
                .sum::<usize>()
                == 1
        };
        let local = import.existing.clone().filter(is_unshadowed).unwrap_or_else(|| {
            let local = free_name(wanted.name, target.dialect, text, tree);
            edits.push(import.edit(text, &local, line_end(original)));
            caveats.extend(import.caveat.clone());
            local
        });
        edits.extend(
            calls
                .iter()
                .map(|call| Edit::new(call.replaced, format!("{local}({})", call.argument))),
        );
    }
    Edit::apply(original, edits).ok_or("one mint is written inside another")
}

fn line_end(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The helper's name, or another if the file has a use for that one.
fn free_name(name: &str, dialect: Dialect, text: &str, tree: &Tree) -> String {
    let is_taken =
        tree.ids().any(|id| tree[id].kind == crate::ir::Kind::Name && *tree[id].text == *name);
    let split = name.ceil_char_boundary(1);
    let other = match dialect.family() {
        Family::JavaScript => format!("approved{}{}", name[..split].to_uppercase(), &name[split..]),
        _ => format!("approved_{name}"),
    };
    let numbered =
        (1..).map(|number| if number == 1 { other.clone() } else { format!("{other}{number}") });
    let free = numbered.into_iter().find(|name| find_word(text.as_bytes(), name).next().is_none());
    free.filter(|_| is_taken).unwrap_or_else(|| name.to_owned())
}

/// Drops the imports that the edits made unused, and makes sure that the result is what was meant.
fn finish(
    scanner: &Scanner,
    target: &Target,
    before: &Rewrites,
    edited: String,
    left: usize,
) -> Result<(String, Rewrites), &'static str> {
    const BROKEN: &str = "the result would not parse as intended";
    let check = |edited: &str| {
        let after =
            scanner.rewrites(target.path, target.dialect, &normalize(edited.to_owned())).ok();
        after
            .filter(|after| (after.flawless || !before.flawless) && after.mints.len() == left)
            .ok_or(BROKEN)
    };
    let after = check(&edited)?;
    let dropped =
        unused::drop_imports(target.dialect, &normalize(edited.clone()), &before.tree, &after.tree);
    let tidied = Edit::apply(&edited, dropped)
        .and_then(|tidied| check(&tidied).ok().map(|after| (tidied, after)));
    Ok(tidied.unwrap_or((edited, after)))
}
