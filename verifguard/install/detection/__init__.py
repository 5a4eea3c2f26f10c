"""Detect what a new manifest needs from the files of a project."""
