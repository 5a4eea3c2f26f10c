# Replace YOUR-ORG, and keep this file where a merge request cannot edit it: see docs/shared-branches.md.
#
# Set VERIFGUARD_LAYERS to "check, verify" in a copy of the job that has no secrets, or to "check, evaluate"
# in one that has the model's key.
verifguard:
  image: python:3.15
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # Nothing from the project's own scripts, caches or earlier jobs reaches this one.
  inherit:
    default: false
    variables: false
  needs: []
  variables:
    GIT_DEPTH: "0"
    VERIFGUARD_PACKAGE: verifguard @ git+https://github.com/YOUR-ORG/verifguard@v0.1.0
    VERIFGUARD_LAYERS: check
    # Lines of NAME=KEY. They count until the target branch's manifest lists approvers.
    VERIFGUARD_APPROVERS: ""
  script:
    - guard=$(mktemp -d)
    - python3 -I -m venv "$guard"
    - >-
      "$guard/bin/python" -I -m pip install --quiet --disable-pip-version-check "$VERIFGUARD_PACKAGE"
    - >-
      "$guard/bin/python" -I -m verifguard_hooks pull-request
      --layers="$VERIFGUARD_LAYERS" --approver="$VERIFGUARD_APPROVERS"
      --code-quality=verifguard-quality.json --summary=verifguard.md --sarif=verifguard.sarif
  artifacts:
    when: always
    expose_as: verifguard
    paths: [verifguard.md, verifguard.sarif]
    reports:
      codequality: verifguard-quality.json
