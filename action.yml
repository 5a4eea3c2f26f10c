name: verifguard
description: Refuse a pull request that touches the judge, weakens a test or rigs the code.
branding:
  icon: shield
  color: green

inputs:
  layers:
    description: >-
      The layers to run. `check` always runs. Add `verify` in a job that has no secrets, or `evaluate` in a job
      that runs none of the pull request's code.
    default: check
  approvers:
    description: Lines of NAME=KEY. They count until the target branch's manifest lists approvers.
    default: ""
  strict:
    description: Reject on suspects that no layer answered.
    default: "false"
  token:
    description: A token that can read the repository and the pull request's reviews.
    default: ${{ github.token }}
  python:
    description: A Python, 3.15 or newer, to install the guard with. By default the Action fetches its own.
    default: ""

outputs:
  verdict:
    description: pass, reject or error.
    value: ${{ steps.judge.outputs.verdict }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.judge.outputs.sarif }}

# `python -I` keeps the checkout and PYTHONPATH from supplying venv, pip or the guard itself.
runs:
  using: composite
  steps:
    - id: python
      if: ${{ !inputs.python }}
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        # The project's own tests keep the Python that the job gave them.
        update-environment: false

    - name: Install verifguard
      shell: bash
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/verifguard"
        "$RUNNER_TEMP/verifguard/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Judge the pull request
      id: judge
      shell: bash
      env:
        LAYERS: ${{ inputs.layers }}
        APPROVERS: ${{ inputs.approvers }}
        STRICT: ${{ inputs.strict }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        sarif=$RUNNER_TEMP/verifguard.sarif
        echo "sarif=$sarif" >> "$GITHUB_OUTPUT"
        options=(--layers="$LAYERS" --approver="$APPROVERS" --sarif="$sarif")
        if [[ $STRICT != false ]]; then options+=(--strict); fi
        "$RUNNER_TEMP/verifguard/bin/python" -I -m verifguard_hooks pull-request "${options[@]}"
