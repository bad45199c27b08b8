#!/usr/bin/env bash
# Outputs `binary`; and, if it has yet to be built, the `root` to install it in and its cache `key`.
set -euo pipefail

if command -v tmplint >/dev/null; then
    echo "binary=tmplint" >>"$GITHUB_OUTPUT"
    exit
fi

if ! command -v git >/dev/null; then
    echo "::error title=tmplint::git is not on PATH. Install it before actions/checkout, which otherwise makes no clone."
    exit 2
fi

# The key comes from the sources: a ref such as `main` moves, and hashFiles() sees only the workspace.
cd "$GITHUB_ACTION_PATH"
sources=$(find Cargo.toml Cargo.lock src queries templates fixtures/controls -type f | LC_ALL=C sort)
digest=$({
    echo "$sources"
    tr '\n' '\0' <<<"$sources" | xargs -0 cat
    # A container has its own C library, and no ImageOS.
    if [[ -f /etc/os-release ]]; then cat /etc/os-release; fi
} | git hash-object --stdin)

root=$RUNNER_TEMP/tmplint-$digest
{
    echo "binary=$root/bin/tmplint"
    echo "root=$root"
    # A binary linked on one image may not start on an older one.
    echo "key=tmplint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest"
} >>"$GITHUB_OUTPUT"
