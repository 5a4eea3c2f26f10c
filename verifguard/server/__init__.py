"""The boundary that a change's author does not control: a git server. The pull request job shares its rules."""
