"""Static analysis of shell scripts and command lines. Nothing in this package runs a command."""
