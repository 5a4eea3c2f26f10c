"""Adapters for the runners that are driven through their command line. They run in the relay process."""
