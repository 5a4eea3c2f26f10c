"""Per-test results from whichever runners a command starts, however deep in `make` or `npm` they are."""
