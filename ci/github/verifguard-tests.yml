# Copy to .github/workflows/ beside verifguard.yml, and replace YOUR-ORG as there.
#
# This job runs the pull request's code: never give it a secret.
name: verifguard-tests

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read
  pull-requests: read

concurrency:
  group: verifguard-tests-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  verifguard-tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install what the manifest's test command needs here.
      - uses: YOUR-ORG/verifguard@v0.1.0
        with:
          layers: check, verify
