"""Score verifguard on model-written shortcuts and real commits in real projects. See README.md in this directory."""
