#!/usr/bin/env bash
# Times `tmplint run` against its two targets, in a temp root of its own. Exits 1 if it misses one.
# Usage: benches/runtime.sh TMPLINT
# ENTRIES (100000) and ROUNDS (3) set the size of the second benchmark. It needs bash 5.
set -euo pipefail
shopt -s inherit_errexit

if [[ $# -ne 1 || ! -x $1 ]]; then
  echo "usage: $0 TMPLINT, where TMPLINT is a release build" >&2
  exit 2
fi
tmplint=$(realpath "$1")
entries=${ENTRIES:-100000}
rounds=${ROUNDS:-3}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/project" "$work/root"
export TMPDIR=$work/root
cd "$work/project"
if git rev-parse --git-dir >/dev/null 2>&1; then
  echo "$work is in a git checkout; point TMPDIR somewhere else" >&2
  exit 2
fi
printf 'import tempfile\ntempfile.mkdtemp(prefix="replay-")\n' >leak.py

microseconds() {
  local start=${EPOCHREALTIME/[.,]/}
  "$@"
  echo $((${EPOCHREALTIME/[.,]/} - start))
}

median() {
  printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"
}

# Half are empty directories and half are empty files. Making them is not timed: a run only renames the pile.
make_pile() {
  mkdir "$work/pile"
  (
    cd "$work/pile"
    seq -f 'replay-%08.0f' 1 2 "$entries" | xargs mkdir
    seq -f 'replay-%08.0f' 2 2 "$entries" | xargs touch
  )
  sync
}

by_hand() {
  du -s "$work/pile" >/dev/null
  rm -rf "$work/pile"
}

by_tmplint() {
  # shellcheck disable=SC2016 # The command expands its own TMPDIR.
  "$tmplint" run --allow-leftovers -- sh -c 'rmdir "$TMPDIR" && mv "$0" "$TMPDIR"' "$work/pile" 2>"$work/said"
}

nothing=$(type -P true)
bare=() wrapped=()
for _ in {1..101}; do
  bare+=("$(microseconds "$nothing")")
  wrapped+=("$(microseconds "$tmplint" run -- "$nothing")")
done

manual=() ours=()
for ((round = 0; round < rounds; round++)); do
  make_pile
  manual+=("$(microseconds by_hand)")
  make_pile
  ours+=("$(microseconds by_tmplint)")
  if ! tr -d , <"$work/said" | grep -q "^ *$entries .*leak.py:2" || [[ -n $(ls -A "$TMPDIR") ]]; then
    echo "tmplint did not count, trace and remove every entry:" >&2
    cat "$work/said" >&2
    exit 2
  fi
done

awk -v added=$(($(median "${wrapped[@]}") - $(median "${bare[@]}"))) -v entries="$entries" -v rounds="$rounds" \
  -v manual="$(median "${manual[@]}")" -v ours="$(median "${ours[@]}")" 'BEGIN {
  printf "a run that leaves nothing: %.1f ms added (median of 101; target: under 50)\n", added / 1e3
  printf "%d leftovers: %.2f s, against %.2f s for du -s and rm -rf: %.2fx (median of %d; target: at most 2)\n",
    entries, ours / 1e6, manual / 1e6, ours / manual, rounds
  exit !(added < 50000 && ours <= 2 * manual)
}'
