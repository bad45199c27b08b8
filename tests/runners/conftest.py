from pathlib import Path

import pytest

pytest.register_assert_rewrite("project", "tracing")

from project import Project  # noqa: E402


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path)
