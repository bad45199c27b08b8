#!/usr/bin/env bash
# build.sh ROOT: installs the action's own checkout as ROOT/bin/tmplint.
set -euo pipefail

if ! command -v cargo >/dev/null; then
    echo "::error title=tmplint::Neither tmplint nor cargo is on PATH. Install one of them in an earlier step."
    exit 2
fi

# Away from the workspace, whose rust-toolchain.toml and .cargo/config.toml are meant for another project.
cd "$GITHUB_ACTION_PATH"
cargo install --locked --force --path . --root "$1" --target-dir "${CARGO_TARGET_DIR:-$RUNNER_TEMP/tmplint-target}"
