# Sourced by the other scripts, from the top of the checkout.

IS_NEW_ENOUGH='import sys; sys.exit(sys.version_info < (3, 15))'

make_venv() {
    for python in python3 python3.15 python; do
        if "$python" -c "$IS_NEW_ENOUGH" 2>/dev/null; then
            "$python" -m venv --clear .venv
            return
        fi
    done
    echo "verifguard needs Python 3.15 or newer on PATH." >&2
    exit 2
}

# Editable, so that commands and hooks run the checkout's current code.
install_project() {
    .venv/bin/python -c "import pip; $IS_NEW_ENOUGH" 2>/dev/null || make_venv
    PATH="$PWD/.venv/bin:$PATH"
    echo "Installing into .venv ..."
    python -m pip install --quiet --disable-pip-version-check --editable "$1"
}
