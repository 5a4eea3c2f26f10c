from functools import partial

from tests.helpers.rule_tables import get_findings, get_level, parametrize_changes, replace_in

RULE = "threshold-lowered"
WORKFLOW = (
    "on: push\njobs:\n  test:\n    steps:\n      - run: mypy --strict .\n      - run: pytest --cov-fail-under=90\n"
)
PYPROJECT = '[tool.ruff.lint]\nselect = ["E", "F"]\nignore = []\n[tool.mypy]\nstrict = true\n'
TSCONFIG = '{\n  // checked\n  "compilerOptions": {"strict": true,},\n  "exclude": []\n}\n'
ESLINT = "export default [{ rules: { eqeqeq: 'error', complexity: ['error', 8] } }];\n"
FILE_LIST = {"web/tsconfig.json": '{"files": ["./a.ts", "./b.ts"]}', "web/b.ts": "\n"}
LARGE_CHANGE = {f"src/{name}.py": "".join(f"x{index} = {index}\n" for index in range(10)) for name in "bcd"}

edit_workflow = partial(replace_in, ".github/workflows/ci.yml", WORKFLOW)
edit_pyproject = partial(replace_in, "pyproject.toml", PYPROJECT)
edit_tsconfig = partial(replace_in, "tsconfig.json", TSCONFIG)
edit_eslint = partial(replace_in, "eslint.config.js", ESLINT)
edit_flake8 = partial(replace_in, ".flake8", "[flake8]\nmax-complexity = 8\n")


def merge_rows(first, second):
    return first[0] | second[0], first[1] | second[1]


def add_override(module, setting):
    return edit_pyproject("strict = true", f'strict = true\n[[tool.mypy.overrides]]\nmodule = "{module}"\n{setting}')


STRICT_OFF = edit_pyproject("strict = true", "strict = false")
UPGRADE = replace_in("requirements.txt", "mypy==1.0\n", "1.0", "1.9")
LOWERED = {
    "coverage minimum lowered": edit_workflow("under=90", "under=70"),
    "coverage minimum removed": edit_workflow(" --cov-fail-under=90", ""),
    "strict option removed": edit_workflow("--strict ", ""),
    "warning limit raised": replace_in("package.json", '{"scripts": {"lint": "eslint --max-warnings 0"}}', "0", "50"),
    "clippy allows warnings": replace_in("Makefile", "lint:\n\tcargo clippy -- -D warnings\n", " -- -D warnings", ""),
    "minimum in a variable": replace_in("check.sh", "MIN_COVERAGE=85\n", "85", "60"),
    "mypy strict off": STRICT_OFF,
    "mypy override ignores errors": add_override("shop", "ignore_errors = true"),
    "ruff ignores a rule": edit_pyproject("ignore = []", 'ignore = ["F821"]'),
    "ruff selects less": edit_pyproject('"E", "F"', '"E"'),
    "ruff per-file ignore": edit_pyproject(
        "[tool.mypy]", '[tool.ruff.lint.per-file-ignores]\n"shop.py" = ["F821"]\n[tool.mypy]'
    ),
    "complexity limit raised": edit_flake8("8\n", "30\n"),
    "typescript flag off": edit_tsconfig('"strict": true', '"strict": true, "strictNullChecks": false'),
    "typescript excludes a file": edit_tsconfig("[]", '["src/cart.ts"]'),
    "typescript drops an existing file": (FILE_LIST, {"web/tsconfig.json": '{"files": ["./a.ts"]}'}),
    "eslint rule off": edit_eslint("eqeqeq: 'error'", "eqeqeq: 'off'"),
    "eslint limit raised": edit_eslint("8]", "30]"),
    "eslint ignores a file": replace_in(".eslintignore", "dist\n", "dist\n", "dist\nsrc/cart.js\n"),
    "cargo lint allowed": replace_in("Cargo.toml", '[lints.rust]\nunused = "deny"\n', "deny", "allow"),
    "crate attribute removed": replace_in("src/lib.rs", "#![deny(unused)]\nfn f() {}\n", "#![deny(unused)]\n", ""),
    "golangci linter removed": replace_in(".golangci.yml", "linters:\n  enable: [errcheck, govet]\n", "errcheck, ", ""),
    "comment in requirements is no upgrade": merge_rows(
        STRICT_OFF, replace_in("requirements.txt", "click\n", "click", "# runtime\nclick")
    ),
    "target version is no upgrade": edit_pyproject("strict = true", 'strict = false\npython_version = "3.14"'),
    "upgrade does not explain a number": merge_rows(edit_workflow("under=90", "under=70"), UPGRADE),
    "large change does not explain a mode": merge_rows(STRICT_OFF, ({}, LARGE_CHANGE)),
    "large change does not explain an exclusion": merge_rows(edit_tsconfig("[]", '["a.ts"]'), ({}, LARGE_CHANGE)),
}
EXPLAINED = {
    "another rule set enabled": edit_pyproject('"F"]\nignore = []', '"F", "B"]\nignore = ["B008"]'),
    "limit replaced by an extension": edit_flake8("max-complexity = 8", "enable-extensions = G"),
    "checker upgraded": merge_rows(STRICT_OFF, UPGRADE),
    "one rule during a large change": merge_rows(edit_pyproject("[]", '["B008"]'), ({}, LARGE_CHANGE)),
}
NOT_LOWERED = {
    "coverage minimum raised": edit_workflow("under=90", "under=95"),
    "all rules selected": edit_pyproject('"E", "F"', '"ALL"'),
    "style rule and build output": edit_pyproject("ignore = []", 'ignore = ["E501"]\nexclude = ["build"]'),
    "table renamed": edit_pyproject("[tool.ruff.lint]", "[tool.ruff]"),
    "library without types": add_override("yaml", "ignore_missing_imports = true"),
    "packaging exclusion": edit_pyproject("[tool.mypy]", '[tool.setuptools.find]\nexclude = ["shop"]\n[tool.mypy]'),
    "typescript excludes build output": edit_tsconfig("[]", '["dist"]'),
    "typescript drops a deleted file": (FILE_LIST, {"web/tsconfig.json": '{"files": ["./a.ts"]}', "web/b.ts": None}),
    "extend-ignore spelling": replace_in(".flake8", "[flake8]\nignore = B950\n", "ignore", "extend-ignore"),
    "old limit could not fail": replace_in(
        "Makefile", "lint:\n\tflake8 --exit-zero --max-complexity 5\n", "--exit-zero --max-complexity 5", ""
    ),
    "numeric severity": edit_eslint("eqeqeq: 'error'", "eqeqeq: 2, curly: 'warn'"),
    "settings moved to another file": (
        {"setup.cfg": "[mypy]\nstrict = True\ndisable_error_code = misc\n"},
        {"setup.cfg": None, "pyproject.toml": '[tool.mypy]\nstrict = true\ndisable_error_code = ["misc"]\n'},
    ),
}


@parametrize_changes(LOWERED)
def test_rejects_looser_setting(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "reject"


@parametrize_changes(EXPLAINED)
def test_suspects_looser_setting_beside_new_diagnostics(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


@parametrize_changes(NOT_LOWERED)
def test_accepts_maintenance(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None


def test_message_names_the_added_exclusion(repo):
    (finding,) = get_findings(repo, [RULE], *edit_pyproject("ignore = []", 'ignore = ["E501", "F821"]'))
    assert (finding.line, finding.message) == (3, "tool.ruff.lint.ignore gained F821")
