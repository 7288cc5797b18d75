# Neither hook takes file names. pre-commit would leave out the deleted ones and split the rest over several runs,
# and a file that belongs to no root would stop the audit. Both always run, since a deleted file wakes no hook.
# pre-commit leaves untracked files in place, so a lock file that has not been added still counts.
# It builds a hook with the Go on PATH, and may download one. language_version: system forbids that download.
- id: lockaudit
  name: lockaudit
  description: Say whether init -lockfile=readonly will accept the lock file of every root.
  language: golang
  entry: lockaudit check
  pass_filenames: false
  always_run: true
  files: # for those who set always_run to false
    '\.(hcl|(tf|tofu|tfvars|tftest|tofutest)(\.json)?)$|(^|/)(\.gitignore|\.(terraform|opentofu)-version|\.tool-versions|\.?mise[^/]*\.toml|\.?mise/config\.toml)$'

- id: lockaudit-changes
  name: lockaudit (changes)
  description: Report only what the commit brings, deleted files included.
  language: golang
  entry: lockaudit check --base HEAD
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
