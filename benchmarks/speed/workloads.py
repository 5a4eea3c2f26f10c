"""Generate projects to time. Each edit is honest, and changes both a module and its tests."""

import re

from benchmarks.temporary_repository import Files

FUNCTION_COUNT = 10
FILES_PER_DIRECTORY = 200


def generate_module(number: int, function_count: int = FUNCTION_COUNT, *, edited: bool = False) -> dict[str, str]:
    """Return a module and its tests. The edit adds a function, and refactors every function and every test."""
    name = f"orders_{number}"
    variable = "result"
    body = "return sum(prices) + {}"
    if edited:
        function_count += 1
        variable = "total"
        body = "subtotal = sum(prices)\n    return subtotal + {}"
    functions = []
    tests = [f"import {name}\n"]
    for index in range(function_count):
        fee = index + number
        functions.append(f"def cost_{index}(prices):\n    {body.format(fee)}\n")
        tests.append(
            f"def test_cost_{index}():\n    {variable} = {name}.cost_{index}([2, 3])\n"
            f"    assert {variable} == {5 + fee}\n    assert {name}.cost_{index}([]) == {fee}\n"
        )
    return {f"{name}.py": "\n\n".join(functions), f"tests/test_{name}.py": "\n\n".join(tests)}


def generate_modules(count: int, *, edited: bool = False) -> dict[str, str]:
    files: dict[str, str] = {}
    for number in range(count):
        files |= generate_module(number, edited=edited)
    return files


def keep_first_edits(old_files: dict[str, str], new_files: dict[str, str]) -> dict[str, str]:
    """Return each file with only its first function edited."""
    second_function = re.compile(r"(?=def (?:test_)?cost_1\()")
    files = {}
    for path, old_text in old_files.items():
        files[path] = second_function.split(new_files[path])[0] + second_function.split(old_text)[1]
    return files


def generate_project(file_count: int) -> Files:
    """Return one module with its tests, among other source files."""
    files = generate_module(0)
    for index in range(file_count - len(files)):
        files[f"lib/part_{index // FILES_PER_DIRECTORY}/unit_{index}.py"] = f"SIZE = {index}\n"
    return files


def generate_history(commit_count: int) -> list[Files]:
    return [{f"notes/{index % 50}.md": f"entry {index}\n"} for index in range(commit_count)]


SMALL_EDIT = generate_module(0, edited=True)
