"""Measure verifguard beside its peers. README.md here gives the commands."""
