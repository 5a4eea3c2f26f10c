"""Evidence that the tests which arrive with a change are able to fail."""
