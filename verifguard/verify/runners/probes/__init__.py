"""Code that runs inside the project's own interpreters: standard library only, and Python 3.8 or later."""
