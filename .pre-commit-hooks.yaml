# The hooks check the whole project. pre-commit never passes a deleted file, and has no language tag for
# .mts or .cts, so a list of files would miss those, stale baseline entries and a changed configuration.
- id: tmplint
  name: tmplint
  description: Refuse new raw temp directories. Builds tmplint, which needs a C compiler.
  entry: tmplint check --tracked
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: tmplint-system
  name: tmplint
  description: Refuse new raw temp directories. Uses the tmplint on PATH.
  entry: tmplint check --tracked
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: tmplint-update
  name: tmplint update
  description: Take fixed findings out of the baseline, and follow moves. Builds tmplint.
  entry: tmplint ratchet --update --tracked
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: tmplint-update-system
  name: tmplint update
  description: Take fixed findings out of the baseline, and follow moves. Uses the tmplint on PATH.
  entry: tmplint ratchet --update --tracked
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
