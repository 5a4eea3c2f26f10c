"""Snapshots that can run: the judged tree, with private copies of the installed dependencies."""
