"""The only package that builds git command lines."""
