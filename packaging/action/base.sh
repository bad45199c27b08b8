# shellcheck shell=bash
# Sourced by check.sh. `choose_base` sets `base` to a commit that is in the clone, or to nothing if there is
# none to compare with. It calls `fail` if there should be one and it cannot be read.

: "${directory:?}" "${scratch:?}"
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

# A partial clone lacks the base's files, and tmplint never fetches. Counting the changed lines makes git do so.
fetch_changed_files() {
    [[ $(repo config --bool remote.origin.promisor) == true ]] || return 0
    git_said=$(GIT_TERMINAL_PROMPT=0 repo diff --shortstat --no-renames "$base" HEAD -- 2>&1) || unreadable "$base"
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

# In a `container:` job the checkout belongs to another user, and actions/checkout's trust in it has ended with
# that step. This trusts it for one more step, on top of the user's own settings.
trust_checkout() {
    local top workspace file config=$scratch/gitconfig
    top=$(cd -- "$directory" && pwd -P)
    workspace=$(cd -- "$GITHUB_WORKSPACE" && pwd -P)
    while [[ $top/ == "$workspace"/* && ! -e $top/.git ]]; do top=${top%/*}; done
    [[ $top/ == "$workspace"/* ]] || return 0
    local own=("${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config" "${HOME:-}/.gitconfig")
    if [[ -n ${GIT_CONFIG_GLOBAL:-} ]]; then own=("$GIT_CONFIG_GLOBAL"); fi
    for file in "${own[@]}"; do git config --file "$config" --add include.path "$file"; done
    git config --file "$config" safe.directory "$top"
    export GIT_CONFIG_GLOBAL=$config
}

choose_base() {
    command -v git >/dev/null || fail "git is not on PATH. Install it before actions/checkout, which otherwise makes no clone."
    commit_of HEAD >/dev/null || trust_checkout
    if ! git_said=$(repo rev-parse --verify HEAD 2>&1); then
        [[ $git_said != *safe.directory* ]] || fail "git does not trust $directory, which belongs to another user. $git_said"
        fail "git finds no commit in $directory. Run actions/checkout first."
    fi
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
