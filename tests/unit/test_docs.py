import pytest

from tools import docs


@pytest.mark.parametrize("name", ["settings.md", "compatibility.md"])
def test_generated_pages_are_current(name):
    assert (docs.DOCS / name).read_text(encoding="utf-8") == docs.pages()[name], "run: make docs"
