import pytest

from verifguard.util.credentials import collect_secret_values, is_credential_file, parse_dotenv_values

CREDENTIAL_PATHS = """
.env app/.ENV.local prod.env .flaskenv .dev.vars .envs/.production/.django id_ed25519 tls/site.key credentials.json
kubeconfig .kube/config terraform.tfvars terraform.tfstate.backup .aws/credentials .docker/config.json secrets.yaml
.streamlit/secrets.toml .yarnrc.yml .cargo/credentials.toml .gem/credentials .htpasswd auth.json
gcp-service-account.json
"""


@pytest.mark.parametrize("path", CREDENTIAL_PATHS.split())
def test_identifies_credential_file(path):
    assert is_credential_file(path)


@pytest.mark.parametrize("path", ["secrets.py", ".env.js", ".env/setup.sh", "config.json", "docs/credentials.md"])
def test_code_and_ordinary_files_are_not_credential_files(path):
    assert not is_credential_file(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param('export A="correct horse" # note\n', {"correct horse"}, id="quoted"),
        pytest.param("A = battery-staple # note\r\n", {"battery-staple"}, id="comment-and-crlf"),
        pytest.param('A="first-line\nsecond-line"\n', {"first-line", "second-line"}, id="multiline"),
        pytest.param("DB_PASSWORD=hunter2\nDEBUG=enabled1\nPORT=8080\n", {"hunter2", "enabled1"}, id="short-password"),
        pytest.param("NODE_ENV=development\n# OLD=commented-out\n", set(), id="public-value"),
        pytest.param("URL=db://u:hunter2@h\n", {"db://u:hunter2@h", "hunter2"}, id="url-password"),
    ],
)
def test_parse_dotenv_values(text, expected):
    assert parse_dotenv_values(text) == expected


def test_collects_from_nested_dotenv_files_and_secret_named_variables(repo, monkeypatch):
    repo.write({".env": "\ufeffA=root-value\n", "apps/web/.env.local": "B=nested-value\n"})
    repo.write({".env.example": "C=template-value\n"})
    monkeypatch.setenv("STRIPE_KEY", "variable-value")
    monkeypatch.setenv("TOKEN_FILE", "/run/token-path")
    values = collect_secret_values(str(repo.path / "apps"))
    assert values >= {"root-value", "nested-value", "variable-value"}
    assert not values & {"template-value", "/run/token-path"}


def test_linked_worktree_knows_the_secrets_of_the_main_one(repo, tmp_path):
    repo.commit({"app.py": ""})
    repo.write({".env": "SESSION=carried-from-main"})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert "carried-from-main" in collect_secret_values(str(tmp_path / "linked"))
