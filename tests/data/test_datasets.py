import types
import urllib.error

import numpy as np
import pytest
import torchvision

from core import LeaklabError
from core.data.catalogue import DATASETS, hash_dataset
from core.data.images import cifar10_path, load_images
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


def fake_cifar10(shade, calls):
    def fetch(root, train, download):
        calls.append(train)
        return types.SimpleNamespace(data=np.full((4, 32, 32, 3), shade, np.uint8), targets=[0, 1, 2, 3])

    return fetch


def test_cifar10_is_fetched_once_and_its_hash_follows_its_pixels(monkeypatch):
    calls = []
    monkeypatch.setattr(torchvision.datasets, "CIFAR10", fake_cifar10(1, calls))
    first = hash_dataset("cifar10")
    assert hash_dataset("cifar10") == first
    assert calls == [True, False]
    cifar10_path().unlink()
    monkeypatch.setattr(torchvision.datasets, "CIFAR10", fake_cifar10(2, calls))
    assert hash_dataset("cifar10") != first


def test_a_failed_download_names_the_cause_and_the_fix(monkeypatch):
    def offline(*arguments, **options):
        raise urllib.error.URLError("no route")

    monkeypatch.setattr(torchvision.datasets, "CIFAR10", offline)
    with pytest.raises(LeaklabError, match=r"no route.*cifar10\.npz.*digits"):
        load_images("cifar10")
    assert not cifar10_path().exists()
