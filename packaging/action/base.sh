# shellcheck shell=bash
# Sourced by check.sh. `choose_base` sets `base` to a commit that is in the clone, or to nothing if there is
# none to compare with. It calls `fail` if there should be one and it cannot be read.

: "${directory:?}"
base=
git_said=

repo() { git -C "$directory" "$@"; }
commit_of() { repo rev-parse --quiet --verify --end-of-options "$1^{commit}" 2>/dev/null; }
is_shallow() { [[ $(repo rev-parse --is-shallow-repository 2>/dev/null) == true ]]; }

# git's messages quote ref names, so they reach the log only through `fail`, which escapes them.
fetch() { git_said=$(GIT_TERMINAL_PROMPT=0 repo fetch --quiet --no-tags --no-recurse-submodules "$@" 2>&1); }

unreadable() {
    fail "cannot read the base $1. $git_said
Fetching needs the credentials that actions/checkout keeps by default. Or check out with fetch-depth: 0, or set the input base."
}

# Sets `base` to the commit that a name stands for, fetching it if need be.
obtain() {
    base=$(commit_of "$1" || commit_of "refs/remotes/origin/${1#refs/heads/}") && return
    local name=${1#origin/}
    # Anything else would be read as a refspec.
    git check-ref-format --allow-onelevel "$name" 2>/dev/null || return
    if is_shallow; then
        fetch --depth=1 -- origin "$name" || return
    else
        # --depth would cut the history that later steps asked for.
        fetch -- origin "$name" || return
    fi
    base=$(commit_of FETCH_HEAD)
}

# Whether history is cut off between two tips and their common ancestor, which could hide a nearer one.
is_cut_above() {
    is_shallow || return
    local boundary
    boundary=$(cd -- "$directory" && cat "$(git rev-parse --git-path shallow)")
    repo rev-list "$2" "$3" --not "$1" | grep -Fx "$boundary" >/dev/null
}

# Sets `base` to where HEAD left another branch. Against that branch's tip, each entry
# that it has removed since would look like growth here.
fork_point() {
    obtain "$1" || unreadable "$1"
    local other=$base head more
    head=$(commit_of HEAD)
    for more in --deepen=32 --deepen=512 --unshallow ""; do
        base=$(repo merge-base "$head" "$other") && ! is_cut_above "$base" "$head" "$other" && return
        if [[ -z $more ]] || ! is_shallow; then break; fi
        fetch "$more" -- origin "$head" "$other" || unreadable "$1"
    done
    fail "HEAD has no history in common with $1. Set the input base to a commit, or to none."
}

pull_request_base() {
    # A shallow clone hides parents from rev-parse, but not from the commit's own header.
    local first second
    read -r first second <<<"$(repo cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')"
    if [[ $second == "$PULL_HEAD" ]]; then
        # The test merge. The event's base.sha may be older than what was merged.
        obtain "$first" || unreadable "$first"
    else
        fork_point "$PULL_BASE"
    fi
}

push_base() {
    local trunk=refs/heads/$DEFAULT_BRANCH
    if [[ $PUSH_CREATED == true || $PUSH_BEFORE =~ ^0+$ ]]; then
        # Nothing came before the default branch's first push.
        [[ $GITHUB_REF == "$trunk" ]] || fork_point "$trunk"
    elif ! obtain "$PUSH_BEFORE"; then
        # The default branch would be compared with itself, and always pass.
        [[ $PUSH_FORCED == true && $GITHUB_REF != "$trunk" ]] || unreadable "$PUSH_BEFORE"
        echo "The commit that this forced push replaced is gone; using the fork from the default branch."
        fork_point "$trunk"
    fi
}

choose_base() {
    commit_of HEAD >/dev/null || fail "git finds no commit in $directory. Run actions/checkout first, with git installed."
    if [[ $INPUT_BASE == none ]]; then
        return
    elif [[ -n $INPUT_BASE ]]; then
        obtain "$INPUT_BASE" || unreadable "$INPUT_BASE"
        return
    fi
    case $GITHUB_EVENT_NAME in
    pull_request*) pull_request_base ;;
    merge_group) obtain "$GROUP_BASE" || unreadable "$GROUP_BASE" ;;
    push) push_base ;;
    esac
}
