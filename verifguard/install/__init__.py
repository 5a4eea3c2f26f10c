"""Set verifguard up in a repository, diagnose that setup, and remove it."""
