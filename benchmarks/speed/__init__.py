"""Time verifguard through each interface that users call."""
