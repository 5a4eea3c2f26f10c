# Created by `verifguard init`, which each clone runs once.
repos:
  - repo: local
    hooks:
      - id: verifguard
        name: verifguard
        entry: git verifguard-hook commit
        language: system
        stages: [pre-commit, pre-merge-commit]
        always_run: true
        pass_filenames: false
        verbose: true
      - id: verifguard-push
        name: verifguard (push)
        entry: git verifguard-hook push
        language: system
        stages: [pre-push, manual]
        always_run: true
        pass_filenames: false
        verbose: true
# verifguard added [pre-commit, manual] to default_stages, to keep other hooks from running at push.
default_stages: [pre-commit, manual]
# verifguard added [pre-commit, pre-merge-commit, pre-push] to default_install_hook_types.
default_install_hook_types: [pre-commit, pre-merge-commit, pre-push]
# verifguard added [verifguard, verifguard-push] to ci.skip: pre-commit.ci has no range to judge. Use the Action.
ci:
  skip: [verifguard, verifguard-push]
