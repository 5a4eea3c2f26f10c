"""Parse the options that a server and a CI job share."""

from collections.abc import Iterable

from verifguard.fault import Fault
from verifguard.manifest import LAYERS, parse_public_key

# The entry is never shown, in case it holds a private key.
INVALID_APPROVER = 'an approver is NAME=KEY, with a public key: "ana=ssh-ed25519 AAAA...".'


def parse_approvers(entries: Iterable[str]) -> dict[str, str]:
    """Return public keys by name, from entries of the form NAME=KEY. Blank entries and comments are skipped."""
    approvers = {}
    for entry in map(str.strip, entries):
        if not entry or entry.startswith("#"):
            continue
        name, _, key = (part.strip(" \t\"'") for part in entry.partition("="))
        if not name:
            raise Fault(INVALID_APPROVER)
        if name in approvers:
            raise Fault("two approvers have the same NAME. Give each key its own, such as ana and ana-laptop.")
        try:
            approvers[name] = parse_public_key(key)
        except ValueError as error:
            raise Fault(INVALID_APPROVER) from error
    return approvers


def parse_layers(text: str) -> tuple[str, ...]:
    """Return `check` and the other layers that `text` names, in the gate's order."""
    names = {"check", *text.replace(",", " ").lower().split()}
    unknown_names = names - set(LAYERS)
    if unknown_names:
        raise Fault(f"{min(unknown_names)!r} is not a layer. Choose from {', '.join(LAYERS)}.")
    return tuple(layer for layer in LAYERS if layer in names)
