import pytest

from verifguard.project.invocations import runs_tests
from verifguard.project.package_json import find_reached_scripts

RUNS_TESTS = {
    "python3.14 -X dev -m coverage run --source src -m pytest": True,
    "node --experimental-vm-modules node_modules/jest/bin/jest.js": True,
    "c8 --reporter lcov node --test": True,
    "pnpm --filter web run test:unit": True,
    "yarn workspace web test": True,
    "cargo +nightly test": True,
    "python manage.py test": True,
    "./mvnw -B clean verify": True,
    "./gradlew :app:test": True,
    "dotnet test Shop.sln": True,
    "bundle exec rake spec": True,
    "php vendor/bin/phpunit": True,
    "make test-fixtures": True,
    "tox": True,
    "pip install pytest": False,
    "pytest --version": False,
    "npm ci": False,
    "npm run test:watch": False,
    "mvn compile": False,
    "make docker-latest": False,
}
SCRIPTS = {
    "pretest": "tsc",
    "test": "run-s check:* && (cd web && npm run dev) && pnpm -r run build",
    "check:unit": 'concurrently "npm:unit" "yarn lint"',
    **dict.fromkeys(("unit", "lint", "dev", "build"), "true"),
}


@pytest.mark.parametrize("script", RUNS_TESTS)
def test_recognizes_test_command(script):
    assert runs_tests(script) is RUNS_TESTS[script]


def test_follows_only_calls_within_the_package():
    assert find_reached_scripts(SCRIPTS, ["test"]) == ["test", "pretest", "check:unit", "unit", "lint"]
