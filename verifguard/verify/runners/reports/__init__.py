"""Per-test results from the JUnit XML and TRX files that a command writes."""
