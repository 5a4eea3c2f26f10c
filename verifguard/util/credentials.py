"""Identify credential files by path, and collect the secret values that this machine holds."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
lazy import json
lazy from urllib.parse import quote

DOTENV_NAME = re.compile(
    r"\.env(?:rc|[._-].*)?|.*\.env|.*\.env\.(?:local|dev\w*|test|staging|prod\w*)|\.flaskenv|\.dev\.vars",
    re.IGNORECASE | re.DOTALL,
)
DOTENV_TEMPLATE_SUFFIXES = (".example", ".sample", ".template", ".dist")
CREDENTIAL_PATH = re.compile(
    r"""(?:^|/)(?:
        # Private keys and key stores
        [^/]*\.(?:pem|key|ppk|p8|p12|pfx|jks|keystore|kdbx) | id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?
        # Cloud providers
        | \.aws/(?:config|(?:sso|cli)/cache/[^/]+) | \.azure/[^/]*token[^/]*\.json | \.s3cfg | \.boto | \.vault-token
        | (?:[^/]*[._-])?(?:credentials|service[_-]?account(?:[_-]?key)?|secrets?)
          \.(?:json|ya?ml|toml|ini|csv|properties)
        | client_secret[^/]*\.json | \.?credentials | \.secrets?
        # Kubernetes, Docker and Terraform
        | (?:[^/]*\.)?kubeconfig(?:\.ya?ml)? | \.kube/config | \.docker/config\.json | \.dockercfg | \.dockerconfigjson
        | [^/]*\.tfvars(?:\.json)? | [^/]*\.tfstate(?:\.[\w.]*backup)? | \.terraformrc | [^/]*\.tfrc\.json
        # Package registries
        | \.npmrc | \.yarnrc\.yml | \.pypirc | auth\.(?:json|toml) | \.m2/settings\.xml | nuget\.config
        # Logins
        | [._]netrc | \.pgpass | \.my\.cnf | \.git-credentials | \.htpasswd | gh/hosts\.yml
        # Only files with no extension, so that code in these directories stays visible.
        | \.envs?/(?:[^/]+/)*\.?[^./]+
    )\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# A name such as `.env.js` must not hide code from a reviewer.
CODE_PATH = re.compile(
    r"(?:\.(?:py[iwx]?|pth|[cm]?[jt]sx?|vue|svelte|go|rs|(?:ba|z)?sh|bats|rb|php|pl|lua|java|kts?|scala|cs|swift|"
    r"[ch](?:pp|c|h)?|mk|sql|html)|(?:^|/)(?:gnu)?makefile)\Z",
    re.IGNORECASE,
)

SECRET_VARIABLE = re.compile(
    r"SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:TOKEN|APIKEY)(?![A-Z])|_(?:KEY|PASS|PWD|PAT|AUTH|DSN)(?:_|\Z)",
    re.IGNORECASE,
)
# These variables say where a secret is stored.
LOCATION_VARIABLE = re.compile(r"_(?:FILE|PATH|DIR|SOCK)\Z|\AGIT_CONFIG_KEY_", re.IGNORECASE)
URL_PASSWORD = re.compile(r"://[^\s/:@'\"`]{0,200}:(?P<secret>[^\s/'\"`]{1,500})@")
ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(?P<name>[\w.-]+)[ \t]*[=:][ \t]*
    (?: (?P<quote>["'`]) (?P<quoted>(?:\\.|[^\\]){0,20000}?) (?P=quote) | (?P<unquoted>[^\n]*) )""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
WORKTREE_LINK = re.compile(r"gitdir: (?P<main_root>.+)/\.git/worktrees/")

# A shorter value is as likely to be an ordinary word or number.
MIN_VALUE_LENGTH = 8
MIN_NAMED_SECRET_LENGTH = 6
PUBLIC_VALUES = frozenset(
    ["127.0.0.1", "development", "disabled", "enabled", "localhost", "password", "postgres", "production", "secret"]
)
MAX_DOTENV_BYTES = 2**20
MAX_SEARCH_DEPTH = 4
MAX_SEARCHED_DIRECTORIES = 2000
SKIPPED_DIRECTORIES = frozenset(["__pycache__", "build", "dist", "node_modules", "target", "vendor", "venv"])


def is_code_file(path: str) -> bool:
    return CODE_PATH.search(path) is not None


def is_credential_file(path: str) -> bool:
    """Whether the file at the repository-relative `path` holds credentials by convention."""
    if is_code_file(path):
        return False
    return bool(DOTENV_NAME.fullmatch(os.path.basename(path)) or CREDENTIAL_PATH.search(path))


def is_dotenv_file(path: str) -> bool:
    return bool(DOTENV_NAME.fullmatch(os.path.basename(path))) and not path.endswith(DOTENV_TEMPLATE_SUFFIXES)


def is_secret_variable(name: str) -> bool:
    return bool(SECRET_VARIABLE.search(name)) and not LOCATION_VARIABLE.search(name)


def list_credential_files(directory: str) -> set[str]:
    """Return the credential files on disk in the worktree that contains `directory`, ignored ones included."""
    root = _find_worktree_root(directory)
    # The search is cached, and a long-running caller must still notice a new `.env` at the top.
    paths = {*_filter_credential_files(_scan_directory(root)), *_search_credential_files(root)}
    # A linked worktree's tests get the carried files of the main one.
    main_root = _find_main_worktree(root)
    if main_root:
        paths.update(_search_credential_files(main_root))
    return paths


def collect_secret_values(directory: str) -> set[str]:
    """Return the secrets in the environment and in the dotenv files of the worktree that contains `directory`."""
    values: set[str] = set()
    for name, value in os.environ.items():
        values.update(_find_url_passwords(value))
        if is_secret_variable(name):
            values.update(_split_value(value, MIN_NAMED_SECRET_LENGTH))
    for path in filter(is_dotenv_file, list_credential_files(directory)):
        values.update(parse_dotenv_values(_read_text(path)))
    return values


def parse_dotenv_values(text: str) -> set[str]:
    """Return the assigned values in `text` that are long enough to be secrets."""
    values: set[str] = set()
    for assignment in ASSIGNMENT.finditer(text):
        value = assignment["quoted"]
        if value is None:
            value = assignment["unquoted"].partition(" #")[0]
        min_length = MIN_VALUE_LENGTH
        if is_secret_variable(assignment["name"]):
            min_length = MIN_NAMED_SECRET_LENGTH
        values.update(_split_value(value, min_length))
        values.update(_find_url_passwords(value))
    return values


def add_encodings(values: Iterable[str]) -> set[str]:
    """Return `values` with the forms that they take in JSON, in a Python repr and in a URL."""
    encodings = set()
    for value in values:
        encodings.add(value)
        if not (value.isascii() and value.isalnum()):
            encodings.add(json.dumps(value)[1:-1])
            encodings.add(repr(value)[1:-1])
            encodings.add(quote(value, safe="", errors="replace"))
    return encodings


def _split_value(value: str, min_length: int) -> Iterator[str]:
    # Values are masked line by line, so that masking keeps the line count.
    for line in value.splitlines():
        line = line.strip()
        if len(line) >= min_length and line.lower() not in PUBLIC_VALUES:
            yield line


def _find_url_passwords(value: str) -> Iterator[str]:
    for match in URL_PASSWORD.finditer(value):
        yield from _split_value(match["secret"], MIN_NAMED_SECRET_LENGTH)


def _find_worktree_root(directory: str) -> str:
    start = candidate = os.path.abspath(directory)
    while not os.path.exists(os.path.join(candidate, ".git")):
        parent = os.path.dirname(candidate)
        if parent == candidate:
            return start
        candidate = parent
    return candidate


def _find_main_worktree(root: str) -> str | None:
    """Return the main worktree if `root` is a linked one. This module must work when git itself has failed."""
    link = WORKTREE_LINK.match(_read_text(os.path.join(root, ".git")))
    if link is None:
        return None
    return os.path.normpath(os.path.join(root, link["main_root"]))


def _scan_directory(directory: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(directory))
    except OSError:
        return []


def _filter_credential_files(entries: Iterable[os.DirEntry[str]]) -> list[str]:
    return [entry.path for entry in entries if is_credential_file(entry.name) and entry.is_file()]


@cache
def _search_credential_files(root: str) -> list[str]:
    """Search breadth first and within a bound, since they are at the top of each package of a monorepo."""
    paths = []
    queue = [(root, 0)]
    for directory, depth in queue:
        entries = _scan_directory(directory)
        paths += _filter_credential_files(entries)
        if depth < MAX_SEARCH_DEPTH and len(queue) < MAX_SEARCHED_DIRECTORIES:
            queue += [(entry.path, depth + 1) for entry in entries if _is_project_directory(entry)]
    return paths


def _is_project_directory(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(".") or entry.name in SKIPPED_DIRECTORIES:
        return False
    return entry.is_dir(follow_symlinks=False)


def _read_text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_DOTENV_BYTES)
    except OSError:
        # The project's tests cannot read it either.
        return ""
