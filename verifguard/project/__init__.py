"""The conventions of a guarded project: what each path is for, which tools it runs, and its configuration files."""
