import numpy as np
import pytest

from core.data.catalogue import DATASETS
from core.data.images import load_images
from core.data.tables import ROLES, load_table


@pytest.mark.parametrize("name", [name for name in ROLES if DATASETS[name].bundled])
def test_a_bundled_table_is_whole_and_readable(name):
    table = load_table(name)
    assert len(table.labels) == DATASETS[name].rows
    assert np.isfinite(table.values).all()
    assert 0.1 < table.labels.mean() < 0.5
    assert len(table.known) == 5
    assert not set(table.known) & set(table.sensitive)
    assert not any(word[1:].isdigit() and word[0] == "A" for column in table.columns for word in column.categories)


def test_digits_are_32_pixels_square():
    digits = load_images("digits")
    assert digits.x_train.shape == (DATASETS["digits"].rows, 32, 32, 3)
    assert digits.x_train.max() == 255
