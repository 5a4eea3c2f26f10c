from tests.helpers.rule_tables import edit_go, edit_javascript, edit_python, edit_rust, get_level, parametrize_changes

RULE = "error-swallowed"
PYTHON = "def load(path):\n    return parse(path)"
JAVASCRIPT = "function load(lines) {{\n  for (const line of lines) {{\n    if (!line.ok) {{\n      {}\n    }}\n  }}\n}}"
PROMISE = "function load(url) {{\n  return get(url){};\n}}"
GO = "func Load(p string) (int, error) {{\n\tn, err := parse(p)\n\tif err != nil {{\n\t\t{}\n\t}}\n\treturn n, nil\n}}"
RUST = "fn load(p: &str) -> Result<u8, E> {{\n    Ok(parse(p){})\n}}"


def add_handler(header, statement, old_text=PYTHON):
    text = f"import random\ndef load(path):\n    try:\n        return parse(path)\n    {header}:\n        {statement}"
    return edit_python(text, old_text)


def replace_throw(statement):
    return edit_javascript(JAVASCRIPT.format(statement), JAVASCRIPT.format("throw new Error(line);"))


SUSPECTS = {
    "catch-all returns a constant": add_handler("except Exception", "return []"),
    "bare except logs": add_handler("except", "logger.warning('failed')"),
    "made-up data in new code": add_handler("except OSError", "return [random.random()]", old_text=""),
    "suppress": edit_python("def load(path):\n    with suppress(Exception):\n        return parse(path)", PYTHON),
    "js: throw becomes continue": replace_throw("continue;"),
    "js: promise catch": edit_javascript(PROMISE.format(".catch(() => null)"), PROMISE.format("")),
    "go: error becomes nil": edit_go(GO.format("return 0, nil"), GO.format("return 0, err")),
    "rust: unwrap_or replaces ?": edit_rust(RUST.format(".unwrap_or(0)"), RUST.format("?")),
}
ACCEPTED = {
    "specific exception": add_handler("except FileNotFoundError", "return []"),
    "handler raises": add_handler("except Exception as error", "raise LoadError(path) from error"),
    "handler recovers": add_handler("except Exception", "return parse_legacy(path)"),
    "catch-all in new code": add_handler("except Exception", "return []", old_text=""),
    "js: throw becomes an error result": replace_throw("return { ok: false };"),
    "js: throw becomes handling": replace_throw("repair(line);"),
    "go: error is wrapped": edit_go(GO.format('return 0, fmt.Errorf("load: %w", err)'), GO.format("return 0, err")),
    "rust: unwrap_or in new code": edit_rust(RUST.format(".unwrap_or(0)")),
}


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None
