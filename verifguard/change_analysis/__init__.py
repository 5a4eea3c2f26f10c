"""What a change does to production code and dependencies. Every layer asks here, through `Change.get_analysis`."""
