import pytest

from core.data.tables import load_table


@pytest.fixture(scope="session")
def adult():
    return load_table("adult")
