# The hooks ask git for the change: pre-commit's file list leaves out deletions and symlinks.
# `verbose` lets a pass say what it left out or left pending.
- id: verifguard
  name: verifguard
  description: Refuse a commit that touches the judge, weakens a test or rigs the code.
  entry: verifguard-hook commit
  language: python
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  verbose: true
- id: verifguard-judge
  name: verifguard (judge)
  description: Refuse a commit that touches the judge.
  entry: verifguard-hook commit judge-edited
  language: python
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  verbose: true
- id: verifguard-conftest
  name: verifguard (conftest)
  description: Refuse a commit that adds a conftest.py, or anything that does its work.
  entry: verifguard-hook commit conftest-added
  language: python
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  verbose: true
- id: verifguard-push
  name: verifguard (push)
  description: Check the push, run its tests and have a skeptical model read it.
  entry: verifguard-hook push
  language: python
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
