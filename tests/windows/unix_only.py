"""A pytest plugin that skips the tests of other folders that need what only Unix has."""

from fnmatch import fnmatch

import pytest

NEEDS = {}


def pytest_collection_modifyitems(items):
    for item in items:
        for need, patterns in NEEDS.items():
            if any(fnmatch(item.name, f"test_{pattern}") for pattern in patterns):
                item.add_marker(pytest.mark.skip(f"it needs {need}"))
