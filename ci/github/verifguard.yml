# Copy to .github/workflows/, and replace YOUR-ORG with the owner of the verifguard repository that you use.
#
# `pull_request_target` runs this file as the default branch has it, so a pull request cannot change it.
# The job holds the model's key. It reads the pull request as git objects: never add a step that runs them.
name: verifguard

on:
  pull_request_target:
    # `edited` covers a change of target branch.
    types: [opened, synchronize, reopened, edited]
  # A merge queue runs the queued commit's copy of this file, so that run gets no key and runs `check` alone.
  merge_group:

permissions:
  contents: read
  pull-requests: read
  security-events: write

concurrency:
  group: verifguard-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  verifguard:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # Keep the key in this environment, limited to the default branch, so that no other workflow can ask for it.
    environment: ${{ github.event_name == 'pull_request_target' && 'verifguard' || '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: guard
        uses: YOUR-ORG/verifguard@v0.1.0
        with:
          layers: ${{ github.event_name == 'pull_request_target' && 'check, evaluate' || 'check' }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: ${{ !cancelled() && github.event.pull_request && steps.guard.outputs.verdict }}
        uses: github/codeql-action/upload-sarif@v4
        # Not every repository has code scanning.
        continue-on-error: true
        with:
          sarif_file: ${{ steps.guard.outputs.sarif }}
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
