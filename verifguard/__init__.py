"""Git hooks that keep whoever does the work from grading it."""
