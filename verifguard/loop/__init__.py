"""`verifguard loop`: run a generator and the gate in rounds, until the gate passes or the limit is reached."""
