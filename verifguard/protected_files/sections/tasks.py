"""The tasks that the test command runs from a Makefile, justfile, Taskfile, noxfile or `composer.json`."""

import ast
import re

from verifguard.project import makefile, noxfile, taskfile
from verifguard.project.formats import get_table, load_json, load_python, load_yaml, select_keys
from verifguard.protected_files.sections import ConfigFile, Sections

TASKFILE_DESCRIPTION_KEYS = ("desc", "summary", "label", "silent")
NOX_INSTALL_METHODS = ("install", "conda_install", "run_install")
# The arguments of `nox.session` that choose an interpreter and an environment, and not what runs in it.
NOX_ENVIRONMENT_KEYWORDS = ("python", "py", "venv_backend", "reuse_venv")
NOX_SELECTION_OPTIONS = ("nox.options.sessions", "nox.options.keywords", "nox.options.tags")


def read_makefile(config: ConfigFile) -> Sections:
    parsed = makefile.parse_makefile(config.text)
    names = sorted([*config.tasks.get("make", ()), *config.tasks.get("just", ())])
    sections = {}
    for name in parsed.find_reached_targets(names):
        target = parsed.targets[name]
        variables = {variable: parsed.variables.get(variable) for variable in parsed.get_used_variables(name)}
        sections[f"target {name}"] = [target.prerequisites, target.recipe, variables, parsed.global_settings]
    return sections


def read_taskfile(config: ConfigFile) -> Sections:
    document = load_yaml(config.text)
    tasks = taskfile.get_tasks(document)
    sections = {}
    for name in taskfile.find_reached_tasks(tasks, sorted(config.tasks["task"])):
        definition = {key: value for key, value in tasks[name].items() if key not in TASKFILE_DESCRIPTION_KEYS}
        variables = get_table(document, "vars")
        templates = str([definition, *variables.values()])
        used_variables = {key: value for key, value in variables.items() if f".{key}" in templates}
        sections[f"task {name}"] = [definition, used_variables, select_keys(document, "env", "dotenv", "set")]
    return sections


def read_composer(config: ConfigFile) -> Sections:
    scripts = get_table(load_json(config.text), "scripts")
    sections = {}
    pending = list(config.tasks["composer"])
    while pending:
        name = pending.pop()
        if name in scripts and f"scripts.{name}" not in sections:
            sections[f"scripts.{name}"] = scripts[name]
            pending += re.findall(r"@([\w:-]+)", str(scripts[name]))
    return sections


def read_noxfile(config: ConfigFile) -> Sections:
    """Protect each selected session with the definitions that it uses, and the code that runs on import."""
    module = load_python(config.text)
    sessions = noxfile.find_sessions(module)
    sections: Sections = {}
    for session in noxfile.select_sessions(sessions, config.tasks["nox"]):
        _remove_environment_setup(session.function)
        statements = [session.function, *_find_used_definitions(module, session.function)]
        sections[f"session {session.name}"] = [ast.unparse(statement) for statement in statements]

    import_time_code = []
    for statement in module.body:
        if _runs_on_import(statement, selects_defaults="" in config.tasks["nox"]):
            import_time_code.append(ast.unparse(statement))
    if import_time_code:
        sections["top-level code"] = import_time_code
    return sections


def _remove_environment_setup(function: ast.FunctionDef) -> None:
    """Remove the docstring, the interpreter versions and the dependencies, which can change freely."""
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Call):
            decorator.keywords = [item for item in decorator.keywords if item.arg not in NOX_ENVIRONMENT_KEYWORDS]
    kept_statements = []
    for statement in function.body:
        match statement:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr(ast.Call(ast.Attribute(attr=method))) if method in NOX_INSTALL_METHODS:
                pass
            case _:
                kept_statements.append(statement)
    function.body = kept_statements


def _find_used_definitions(module: ast.Module, function: ast.FunctionDef) -> list[ast.stmt]:
    definitions: dict[str, list[ast.stmt]] = {}
    for statement in module.body:
        match statement:
            case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                definitions.setdefault(name, []).append(statement)
    used: list[ast.stmt] = [function]
    for user in used:
        for node in ast.walk(user):
            if isinstance(node, ast.Name):
                used += definitions.pop(node.id, [])
    return used[1:]


def _runs_on_import(statement: ast.stmt, *, selects_defaults: bool) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.AnnAssign(ast.Name()) | ast.Expr(ast.Constant()):
            return False
        case ast.Assign(targets=[ast.Name()]):
            return False
        case ast.Assign(targets=[target]) if ast.unparse(target).startswith(("nox.options.", "nox.needs_version")):
            return selects_defaults and ast.unparse(target) in NOX_SELECTION_OPTIONS
    return True
