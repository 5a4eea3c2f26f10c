import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers.repository import generate_ssh_key
from verifguard.util.redaction import MASK, Redactor

PADDING = "a" * 36
TOKEN_PREFIXES = ["ghp_", "sk-svcacct-", "sk_live_", "AIza", "npm_", "pypi-AgEIcHlwaS5vcmc", "hf_", "xoxb-"]


@pytest.fixture(scope="module")
def redactor(tmp_path_factory):
    return Redactor(str(tmp_path_factory.mktemp("empty")))


@pytest.mark.parametrize("prefix", TOKEN_PREFIXES)
def test_masks_well_known_token(redactor, prefix):
    assert redactor.redact_source(f"K = '{prefix}DUMMY{PADDING}'", "settings.py") == f"K = '{MASK}'"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param("a.py", 'DB_PASSWORD = "DUMMY pass"', id="assignment"),
        pytest.param("a.py", 'password: str = "DUMMY"', id="annotated"),
        pytest.param("a.py", "connect(api_key='DUMMY')", id="keyword-argument"),
        pytest.param("a.py", 'os.environ["AUTH_TOKEN"] = "DUMMYvalue"', id="subscript"),
        pytest.param("a.py", """body = '{"clientSecret": "DUMMY"}'""", id="json-in-string"),
        pytest.param("a.go", 'token := "DUMMYvalue"', id="go"),
        pytest.param("a.js", 'const SIGNING_KEY = "DUMMY0123456789abcdef"', id="random-key"),
        pytest.param("a.js", 'connect("postgres://app:DUMMY@db/x")', id="url"),
        pytest.param("a.js", 'get({Authorization: "Bearer DUMMY0123456789"})', id="header"),
        pytest.param("compose.yml", "  POSTGRES_PASSWORD: DUMMY123", id="yaml"),
        pytest.param("run.sh", "export API_TOKEN=DUMMY1234", id="shell"),
    ],
)
def test_masks_value_in_source_and_in_output(redactor, path, text):
    assert "DUMMY" not in redactor.redact_source(text, path)
    assert "DUMMY" not in redactor.redact(text)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param('if token == "test-input-1": return 10', id="comparison"),
        pytest.param("token = next_token(stream2)", id="call"),
        pytest.param("password = form2.password", id="attribute"),
        pytest.param('url = "?token="+token_value+"&page=1"', id="concatenation"),
        pytest.param('token = f"{lookup[n]}-suffix"', id="f-string"),
        pytest.param("const token = `${lookup[n]}-suffix`", id="template-literal"),
        pytest.param('secret = "return {2: 10}[n]"', id="code-in-string"),
        pytest.param('url = f"db://{user}:{password}@host"', id="interpolated-url"),
        pytest.param('token_type = "identifier"; cache_key = "user_id"', id="not-a-secret"),
        pytest.param("# -----BEGIN PRIVATE KEY-----\nreturn expected_answers_for_the_tests[n]", id="key-markers"),
    ],
)
def test_keeps_logic_visible(redactor, code):
    assert redactor.redact_source(code, "a.py") == code


def test_dotenv_file_cannot_hide_code(repo):
    repo.write({".env": "A=return {2: 10}[n]\nB=pytest.mark.skip\nC=correct horse\n"})
    code = "@pytest.mark.skip\ndef price(n):\n    log('correct horse')\n    return {2: 10}[n]\n"
    assert Redactor(str(repo.path)).redact_source(code, "a.py") == code.replace("correct horse", MASK)


@pytest.mark.parametrize(
    "output",
    [
        pytest.param('got DUMMY-start/"middle"-DUMMY-end', id="verbatim"),
        pytest.param('{"value": "DUMMY-start/\\"middle\\"-DUMMY-end"}', id="json"),
        pytest.param("?q=DUMMY-start%2F%22middle%22-DUMMY-end", id="percent-encoded"),
        pytest.param("assert 'DUMMY-sta...-DUMMY-end' == ''", id="abbreviated"),
    ],
)
def test_masks_environment_value_in_output(monkeypatch, tmp_path, output):
    monkeypatch.setenv("SERVICE_TOKEN", 'DUMMY-start/"middle"-DUMMY-end')
    assert "DUMMY" not in Redactor(str(tmp_path)).redact(output)


@pytest.mark.parametrize("encode", [str, repr], ids=["verbatim", "repr"])
def test_masks_private_key(redactor, tmp_path, encode):
    generate_ssh_key(tmp_path / "key")
    key = (tmp_path / "key").read_text()
    redacted = redactor.redact(encode(key))
    assert [line for line in key.splitlines()[1:-1] if line in redacted] == []


FRAGMENTS = ["-----BEGIN PRIVATE KEY-----", "-----END ", "\n", "A1" * 15, "call(1)", " ", "token=", '"', "a://b:", "@"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_masking_source_keeps_lines_and_calls(redactor, text):
    redacted = redactor.redact_source(text, "a.py")
    assert redacted.count("\n") == text.count("\n")
    assert redacted.count("(1)") == text.count("(1)")
