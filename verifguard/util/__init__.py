"""Helpers that know nothing about changes or rules."""
