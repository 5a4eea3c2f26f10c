"""Decide which parts of a change need no judging: approved, already shared, repairs and reverts."""
