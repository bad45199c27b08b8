#!/usr/bin/env bash
# Annotates, writes the summary and SARIF, and exits with tmplint's status. action.yml sets the variables.
# Written for bash 3.2, which macOS ships.
set -euo pipefail
unset CDPATH

directory=${INPUT_WORKING_DIRECTORY:-.}
sarif=$INPUT_SARIF_FILE
partial=
scratch=$(mktemp -d "$RUNNER_TEMP/tmplint.XXXXXX")
trap 'rm -rf -- "$scratch" ${partial:+"$partial"}' EXIT

finish() {
    echo "status=$1" >>"$GITHUB_OUTPUT"
    exit "$1"
}

# The message may quote an input or a ref, so it is escaped for the log and made a code block in the summary.
fail() {
    local text=${1//$'\r'/ } data
    data=${text//'%'/%25}
    echo "::error title=tmplint::${data//$'\n'/%0A}"
    printf '## tmplint could not check\n\n    %s\n' "${text//$'\n'/$'\n'    }" >>"$GITHUB_STEP_SUMMARY"
    finish 2
}

# shellcheck source=packaging/action/base.sh
source "$GITHUB_ACTION_PATH/packaging/action/base.sh"

# An earlier report must not be taken for this run's.
if [[ -n $sarif ]]; then
    { rm -f -- "$sarif" && mkdir -p -- "$(dirname -- "$sarif")"; } 2>/dev/null || fail "cannot write sarif-file $sarif"
fi
[[ -d $directory ]] || fail "working-directory $directory is not a folder"
case $INPUT_ALLOW_GROWTH in
true | false | "") ;;
*) fail "allow-growth must be true or false, not $INPUT_ALLOW_GROWTH" ;;
esac

choose_base
# What earlier steps generated is not part of the change.
arguments=(check --tracked)
if [[ -n $base ]]; then
    echo "Comparing with $base."
    fetch_changed_files
    arguments+=(--base "$base")
    if [[ $INPUT_ALLOW_GROWTH == true ]]; then arguments+=(--allow-growth); fi
else
    echo "There is no base, so growth of the baseline is not checked."
fi

# Writes $scratch/FORMAT and sets `status`.
render() {
    status=0
    (cd -- "$directory" && exec "$BINARY" "${arguments[@]}" --format "$1") >"$scratch/$1" 2>"$scratch/said" || status=$?
    # Status 2 comes with a report if a file was unchecked, and without one if the check never began.
    if ((status > 3)) || [[ ! -s $scratch/$1 ]]; then
        fail "tmplint ended with status $status and no $1 report.
$(<"$scratch/said")"
    fi
}

# Each format is a run of its own; one that ends differently has not finished its report.
render_again() {
    render "$1"
    ((status == verdict)) || fail "tmplint could not finish its $1 report.
$(<"$scratch/said")"
}

render github
verdict=$status
cat "$scratch/github"
cat "$scratch/said" >&2

render_again markdown
cat "$scratch/markdown" >>"$GITHUB_STEP_SUMMARY"

if [[ -n $sarif ]]; then
    render_again sarif
    # A rename is atomic only within one file system.
    partial=$sarif.$$.partial
    { cp -- "$scratch/sarif" "$partial" && mv -- "$partial" "$sarif"; } 2>/dev/null || fail "cannot write sarif-file $sarif"
fi

finish "$verdict"
