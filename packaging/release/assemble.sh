#!/usr/bin/env bash
# assemble.sh BINARIES HOST OUT: turns BINARIES/TARGET/tmplint[.exe] into a release's files in OUT.
# HOST is the target whose binary runs here; it writes the completions and the schema for all of them.
set -euo pipefail

if (($# != 3)); then
    echo "usage: assemble.sh BINARIES HOST OUT" >&2
    exit 2
fi
repository=$(cd "$(dirname "$0")/../.." && pwd)
binaries=$(cd "$1" && pwd)
mkdir -p "$3"
out=$(cd "$3" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# A workflow's artifacts lose their modes.
tmplint=$stage/tmplint
install -m 755 "$binaries/$2/tmplint" "$tmplint"
version=$("$tmplint" --version)
version=${version#tmplint }
if [[ ${GITHUB_REF_TYPE:-} == tag && ${GITHUB_REF_NAME:-} != "v$version" ]]; then
    echo "error: the tag is ${GITHUB_REF_NAME:-}, but Cargo.toml has version $version" >&2
    exit 2
fi

mkdir "$stage/completions"
for pair in bash=tmplint.bash zsh=_tmplint fish=tmplint.fish powershell=_tmplint.ps1 elvish=tmplint.elv; do
    "$tmplint" completions "${pair%=*}" >"$stage/completions/${pair#*=}"
done
"$tmplint" schema >"$out/tmplint.schema.json"

builds=()
for binary in "$binaries"/*/tmplint*; do
    target=$(basename "$(dirname "$binary")")
    name=tmplint-$version-$target
    mkdir "$stage/$name"
    install -m 755 "$binary" "$stage/$name/"
    cp -R "$stage/completions" "$out/tmplint.schema.json" "$repository/README.md" "$stage/$name/"
    case $target in
    *windows*) (cd "$stage" && python3 -m zipfile --create "$out/$name.zip" "$name") ;;
    *) tar -czf "$out/$name.tar.gz" -C "$stage" "$name" ;;
    esac
    builds+=("$target=$binary")
done
node "$repository/packaging/npm/assemble.mjs" "$out" "${builds[@]}"

(cd "$out" && sha256sum -- tmplint* >SHA256SUMS)
