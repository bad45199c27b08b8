name: tmplint
description: Annotate new raw temp directories, and fail if the baseline grew.

inputs:
  working-directory:
    description: The folder to run in, relative to the workspace.
    default: .
  base:
    description: >-
      The commit, branch or tag to compare the baseline and configuration with, or `none`.
      By default the event decides.
    default: ""
  allow-growth:
    description: "`true` makes growth against the base a notice, not a failure."
    default: "false"
  sarif-file:
    description: Where to write a SARIF report, relative to the workspace. By default none is written.
    default: ""

outputs:
  status:
    description: tmplint's exit status. 0 and 1 mean that the whole project was checked.
    value: ${{ steps.check.outputs.status }}

runs:
  using: composite
  steps:
    - name: Find tmplint
      id: find
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/find.sh"

    - name: Restore an earlier build
      id: cache
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.find.outputs.root }}
        key: ${{ steps.find.outputs.key }}

    - name: Build tmplint
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        ROOT: ${{ steps.find.outputs.root }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/build.sh" "$ROOT"

    # Saved here because actions/cache saves only after a job that passed.
    - name: Save the build
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.find.outputs.root }}
        key: ${{ steps.find.outputs.key }}

    - name: Check
      id: check
      shell: bash
      env:
        BINARY: ${{ steps.find.outputs.binary }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ALLOW_GROWTH: ${{ inputs.allow-growth }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        PUSH_CREATED: ${{ github.event.created }}
        PUSH_FORCED: ${{ github.event.forced }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/check.sh"
