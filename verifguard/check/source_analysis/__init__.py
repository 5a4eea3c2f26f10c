"""The analyses that the rules on production code share."""
