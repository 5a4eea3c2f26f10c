"""Find out which provider works on this machine. `init` and `doctor` call this too."""

from verifguard.change import Change
from verifguard.evaluator.providers import get_model, load_provider
from verifguard.fault import Fault
from verifguard.manifest import EvaluatorSettings
lazy from verifguard.evaluator.diff import DiffLine, FileDiff, Sign, format_file_diff
lazy from verifguard.evaluator.prompt import Block, Prompt, format_blocks
lazy from verifguard.evaluator.review import request_verdict

# The values of `provider` that call no model.
NO_PROVIDER = ("", "none")
# The providers that need no other setting, in order of preference.
DETECTABLE_PROVIDERS = ("claude", "codex", "anthropic", "openai")


def select_provider(settings: EvaluatorSettings) -> EvaluatorSettings:
    """Return `settings` with `provider` set to the first available one in its list."""
    if len(settings.providers) <= 1:
        return settings
    problems = []
    for name in settings.providers:
        candidate = settings._replace(provider=name, providers=(name,))
        problem = diagnose_provider(candidate)
        if problem is None:
            return candidate
        problems.append(problem)
    raise Fault("\n".join(["none of the providers under [evaluator] is available. Set one of them up.", *problems]))


def diagnose_provider(settings: EvaluatorSettings) -> str | None:
    """Return what keeps the provider from working, with its fix. This calls no model, and having none is no problem."""
    try:
        settings = select_provider(settings)
        if settings.provider not in NO_PROVIDER:
            load_provider(settings.provider).check_available(settings)
    except Fault as fault:
        return str(fault)
    return None


def find_usable_provider() -> str | None:
    """Return the first provider whose program or key is on this machine."""
    for name in DETECTABLE_PROVIDERS:
        if diagnose_provider(EvaluatorSettings(provider=name)) is None:
            return name
    return None


def describe_provider(name: str) -> str:
    """Say what choosing the provider adds, and who gets to see the code."""
    return (
        f"With {name}, a model reviews each push and writes tests that the author never saw, which run in a sandbox. "
        f"The diff and the code around it go to {load_provider(name).RECIPIENT}, with secrets masked."
    )


def send_test_prompt(change: Change) -> str:
    """Make one real call with the settings of `change`, and say what answered. None of the project's code is sent."""
    settings = select_provider(change.manifest.evaluator)
    if settings.provider in NO_PROVIDER:
        raise Fault('there is no evaluator to test. Set provider = "..." under [evaluator].')
    lines = [DiffLine(Sign.ADDED, 1, "def double(number):"), DiffLine(Sign.ADDED, 2, "    return number * 2")]
    diff = FileDiff("example.py", "new file", lines)
    prompt = Prompt(format_blocks([Block("DIFF", format_file_diff(diff))]), [diff])
    change = change.replace(manifest=change.manifest._replace(evaluator=settings))
    with load_provider(settings.provider).open_client(change) as client:
        request_verdict(client, prompt)
    return f"{settings.provider} ({get_model(settings) or 'its default model'}) returned a valid verdict"
