use super::*;

/// From `path:scope:what`.
fn identity(text: &str) -> Identity {
    let [path, scope, what] = Vec::from_iter(text.split(':').map(String::from)).try_into().unwrap();
    let rule = if what.starts_with('/') { Rule::TmpLiteral } else { Rule::RawMint };
    Identity { path, rule, scope, what }
}

/// Every finding may stay in its scope. One in `gone…` may go to a namesake or elsewhere in its
/// file, and one in `calls x` to the function `x`. Nothing in `other.js` is related to anything.
struct ByName;

impl Refactors for ByName {
    fn places(&mut self, path: &str, scope: &str) -> Vec<Place> {
        let mut places = vec![Place::Own { path: path.into(), scope: scope.into() }];
        if scope.starts_with("gone") {
            places.extend([Place::Scope(scope.into()), Place::File(path.into())]);
        }
        places.extend(scope.strip_prefix("calls ").map(|name| Place::Function(name.into())));
        places
    }

    fn is_related(&mut self, _: &Identity, finding: &Identity, _: &Place) -> bool {
        finding.path != "other.js"
    }
}

fn matched(entries: &[&str], findings: &[&str]) -> Vec<Option<usize>> {
    let [entries, findings] =
        [entries, findings].map(|all| Vec::from_iter(all.iter().map(|text| identity(text))));
    compare(&Vec::from_iter(&entries), &Vec::from_iter(&findings), &mut ByName)
}

#[test]
fn equal_findings_need_an_entry_each() {
    let one = "a.js:t:mkdtemp *";
    assert_eq!(matched(&[one, one], &[one, one, one]), [Some(0), Some(1), None]);
}

#[test]
fn an_equal_finding_keeps_its_entry_from_one_that_could_have_moved() {
    let findings = ["b.js:gone:mkdtemp *", "a.js:gone:mkdtemp *"];
    assert_eq!(matched(&["a.js:gone:mkdtemp *"], &findings), [None, Some(0)]);
}

#[test]
fn a_prefix_can_be_edited_but_not_the_api_or_a_fixed_name() {
    for (old, new, is_same) in [
        ("mkdtemp *", "mkdtemp a-*", true),
        ("mkdtemp a-*", "mkdtemp b-*", true),
        ("/tmp/a-*", "/tmp/*", true),
        ("/tmp/café", "/tmp/caf\u{fffd}", true),
        ("/tmp/café", "/tmp/cafè", false),
        ("/tmp/a", "/tmp/b", false),
        ("mkdtemp a-*", "mkstemp a-*", false),
    ] {
        let found = matched(&[&format!("a.js:t:{old}")], &[&format!("a.js:t:{new}")]);
        assert_eq!(found[0].is_some(), is_same, "{old} to {new}");
    }
}

#[test]
fn a_title_and_a_prefix_that_were_decoded_another_way_still_match() {
    let entry = ["a.js:écrit:mkdtemp café-*"];
    assert_eq!(matched(&entry, &["a.js:\u{fffd}crit:mkdtemp caf\u{fffd}-*"]), [Some(0)]);
    assert_eq!(matched(&entry, &["a.js:\u{fffd}dite:mkdtemp caf\u{fffd}-*"]), [None]);
    assert_eq!(matched(&entry, &["b.js:\u{fffd}crit:mkdtemp caf\u{fffd}-*"]), [None]);
}

#[test]
fn only_entries_that_lead_to_a_moved_finding_are_merged() {
    let entries = ["calls make", "calls make", "calls other"];
    let entries = entries.map(|scope| identity(&format!("a.js:{scope}:mkdtemp *")));
    let (entries, finding) = (entries.each_ref(), identity("a.js:make:mkdtemp *"));
    let findings = [&finding];
    let mut matching = Matching::new(&entries, &findings);
    matching.pair_moved(1, |_| true, &mut ByName);
    assert_eq!(matching.entry_of, [Some(0)]);
    assert_eq!(Vec::from_iter(matching.merged), [1]);
}

#[test]
fn another_scope_with_another_prefix_is_a_swap() {
    assert_eq!(matched(&["a.js:gone:mkdtemp a-*"], &["a.js:new:mkdtemp a-*"]), [Some(0)]);
    assert_eq!(matched(&["a.js:gone:mkdtemp a-*"], &["a.js:new:mkdtemp b-*"]), [None]);
    assert_eq!(matched(&["a.js:stays:mkdtemp a-*"], &["a.js:new:mkdtemp a-*"]), [None]);
}

#[test]
fn an_extracted_mint_may_take_its_prefix_as_a_parameter() {
    let entry = ["a.js:calls make:mkdtemp a-*"];
    assert_eq!(matched(&entry, &["kit.js:Kit.make:mkdtemp *"]), [Some(0)]);
    assert_eq!(matched(&entry, &["kit.js:build:mkdtemp *"]), [None]);
    assert_eq!(matched(&entry, &["other.js:make:mkdtemp *"]), [None]);
}

#[test]
fn a_file_of_the_same_name_chooses_first() {
    let entries = ["old/a.js:gone:mkdtemp *", "old/b.js:gone:mkdtemp *"];
    let findings = ["new/b.js:gone:mkdtemp *", "new/a.js:gone:mkdtemp *"];
    assert_eq!(matched(&entries, &findings), [Some(1), Some(0)]);
}

fn is_move(entry: &Identity, finding: &Identity) -> bool {
    entry.path == finding.path || (entry.scope == finding.scope && finding.path != "other.js")
}

/// The most findings that any assignment of the entries can grandfather.
fn most(entries: &[&Identity], findings: &[&Identity]) -> usize {
    let Some((finding, rest)) = findings.split_first() else { return 0 };
    let taking =
        |index: usize| 1 + most(&[&entries[..index], &entries[index + 1..]].concat(), rest);
    let fitting = (0..entries.len()).filter(|&index| is_move(entries[index], finding));
    fitting.map(taking).fold(most(entries, rest), usize::max)
}

#[test]
fn as_many_findings_move_as_can_and_each_has_its_own_entry() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut any = || {
            let file = random.choice(["a", "b", "c", "other"]).unwrap();
            identity(&format!("{file}.js:gone {}:mkdtemp *", random.u8(..4)))
        };
        let all: Vec<_> = (0..12).map(|_| any()).collect();
        let entries: Vec<_> = all[..6].iter().collect();
        let findings: Vec<_> = all[6..].iter().filter(|found| !entries.contains(found)).collect();
        let mut taken = FxHashSet::default();
        for (entry, finding) in compare(&entries, &findings, &mut ByName).iter().zip(&findings) {
            let is_sound = |entry| is_move(entries[entry], finding) && taken.insert(entry);
            assert!(entry.is_none_or(is_sound), "seed {seed}");
        }
        assert_eq!(taken.len(), most(&entries, &findings), "seed {seed}");
    }
}
