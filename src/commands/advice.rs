//! What to write instead of a finding, in this project.

use crate::catalog::Catalog;
use crate::diagnostic::{Finding, Rule, Verdict};
use crate::lang;
use crate::workspace::project::Project;

pub fn advice(project: &Project, finding: &Finding) -> String {
    let (config, path) = (&project.config, &finding.identity.path);
    let helper = config.helper_for(path, finding.family);
    let called = finding.identity.callee();
    if finding.identity.rule == Rule::LeakyCall
        && helper.and_then(|it| it.name.as_deref()).is_some_and(|name| name == called)
    {
        return format!("remove it in a teardown, or have `{called}` arrange its removal");
    }
    let instead = match helper {
        Some(helper) => match &helper.name {
            Some(name) => format!("`{}` from {}", &**name, &*helper.path),
            None => format!("the helper in {}", &*helper.path),
        },
        None => scoped_twin(finding).unwrap_or_else(|| self_cleaning_form(project, finding).into()),
    };
    match (finding.identity.rule, finding.verdict) {
        (Rule::TmpLiteral, Verdict::NotCreated) => {
            format!("for test data, use a path such as /fake/project; else use {instead}")
        }
        (_, Verdict::Leaks | Verdict::LeaksOnFailure | Verdict::Unknown)
            if config.policy(path, finding.context).allow.contains(&Verdict::Cleaned) =>
        {
            format!("remove it in a teardown that runs after a failure too, or use {instead}")
        }
        _ => format!("use {instead}"),
    }
}

/// The self-cleaning twin of the mint's own API, where the catalogue has one.
fn scoped_twin(finding: &Finding) -> Option<String> {
    let method = format!("*.{}", finding.identity.callee());
    let mut roles = Catalog::of(finding.family).roles(&method);
    roles.find_map(|role| Some(format!("`{}` inside a scope", role.mint()?.scoped.as_ref()?)))
}

fn self_cleaning_form(Project { files, .. }: &Project, finding: &Finding) -> &'static str {
    let path = &finding.identity.path;
    match files.dialect(path) {
        Some(dialect) if lang::frontend(dialect).lacks_self_cleaning_form(files, path) => {
            "a helper that cleans up, which `tmplint helper` writes"
        }
        _ => &Catalog::of(finding.family).data.self_cleaning_form,
    }
}
