"""Mutation testing, limited to the statements that a change touched."""
