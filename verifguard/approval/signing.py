"""Sign and verify with `ssh-keygen -Y`."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

from verifguard.fault import Fault
from verifguard.manifest import parse_public_key
from verifguard.util.files import list_directory

NAMESPACE = "verifguard"


def _run_ssh_keygen(*args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    if not shutil.which("ssh-keygen"):
        raise Fault("signed approvals need `ssh-keygen`. Install OpenSSH 8.2 or newer.")
    # A coding agent shares the user's ssh-agent, so a key that is loaded there proves nothing.
    env = {name: value for name, value in os.environ.items() if name != "SSH_AUTH_SOCK"}
    return subprocess.run(["ssh-keygen", *args], input=stdin, capture_output=True, env=env)


def read_public_key(key_file: str) -> str:
    """Return the public key of the private key in `key_file`."""
    public_file = Path(key_file + ".pub")
    if public_file.is_file():
        text = public_file.read_text(errors="replace")
    else:
        text = _run_ssh_keygen("-y", "-f", key_file).stdout.decode()
    try:
        return parse_public_key(text)
    except ValueError as error:
        advice = "Give the private key with --key FILE, and its passphrase at a terminal."
        raise Fault(f"{key_file} is not a private SSH key, or could not be unlocked. {advice}") from error


def find_key_file(public_keys: Collection[str]) -> str | None:
    """Return the private key in `~/.ssh` that belongs to one of `public_keys`."""
    for path in list_directory(os.path.expanduser("~/.ssh")):
        if not os.path.isfile(f"{path}.pub"):
            continue
        try:
            if read_public_key(path) in public_keys:
                return path
        except Fault:
            # An unrelated key may have a format that cannot be parsed.
            continue
    return None


def is_unprotected(key_file: str) -> bool:
    """Return whether any program that can read `key_file` can sign with it."""
    result = _run_ssh_keygen("-y", "-P", "", "-f", key_file)
    return result.returncode == 0 and not result.stdout.startswith(b"sk-")


def sign_payload(payload: bytes, key_file: str) -> str:
    with tempfile.TemporaryDirectory(prefix="verifguard-") as directory:
        payload_file = Path(directory, "approval")
        payload_file.write_bytes(payload)
        result = _run_ssh_keygen("-Y", "sign", "-f", key_file, "-n", NAMESPACE, str(payload_file))
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip()
            raise Fault(f"could not sign with {key_file}. Check the key and its passphrase.\n{cause}")
        return payload_file.with_suffix(".sig").read_text()


def verify_signature(payload: bytes, signature: str, public_key: str) -> bool:
    with tempfile.TemporaryDirectory(prefix="verifguard-") as directory:
        signers_file = Path(directory, "signers")
        signers_file.write_text(f'approver namespaces="{NAMESPACE}" {public_key}\n')
        signature_file = Path(directory, "signature")
        signature_file.write_bytes(signature.encode(errors="replace"))
        options = ("-f", str(signers_file), "-I", "approver", "-n", NAMESPACE, "-s", str(signature_file))
        return _run_ssh_keygen("-Y", "verify", *options, stdin=payload).returncode == 0
