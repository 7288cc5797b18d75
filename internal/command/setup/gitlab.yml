# Fails a merge request that would break init in some root. Faults that were there before do not count.
# For a private registry, add a TF_TOKEN_* variable that is not protected in the project's CI/CD settings.
# The stage and the rules fit the pipelines that this project had. If those change, delete this file and run
# lockaudit setup --ci gitlab again.
JOB_NAME:
  stage: STAGE_NAME
  needs: []
  rules:
    - if: CONDITION
  image: golang:1.26
  tags: RUNNER_TAGS
  inherit:
    default: [tags, interruptible, retry] # no scripts, services or cache, which are for other images
  variables:
    GIT_STRATEGY: clone
    GIT_DEPTH: "0" # the audit reads the merge base
  before_script:
    - src=$(mktemp -d)
    - git clone --quiet "CLONE_URL" "$src"
    - git -C "$src" checkout --quiet REVISION
    - go install -C "$src" ./cmd/lockaudit
  script:
    - |
      # Merged results and merge trains set the first variable, to the commit that the request was merged into.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      if [ -z "$base" ] && [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        base=$(git rev-parse --quiet --verify "$CI_COMMIT_BEFORE_SHA^{commit}" || true)
      elif [ -z "$base" ]; then
        base=origin/$CI_DEFAULT_BRANCH
        git fetch --quiet origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/$base"
      fi
    - cd "FOLDER"
    - lockaudit --online ${base:+--only-changed --base "$base"} --format "junit=$CI_PROJECT_DIR/lockaudit.xml"
  artifacts:
    when: always
    reports:
      junit: lockaudit.xml
