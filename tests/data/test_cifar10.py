"""Made-up images in the format of CIFAR-10's publisher."""

import hashlib
import io
import pickle
import tarfile

import numpy as np
import pytest
from torchvision.datasets import CIFAR10

from core import LeaklabError
from core.base import paths
from core.data import cifar10
from core.data.catalogue import downloads, hash_dataset
from core.data.images import load_images


def made_up_archive(monkeypatch, seed=0, images=2):
    """Its checksum becomes the expected one."""
    content, rng = io.BytesIO(), np.random.default_rng(seed)
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, _ in (*CIFAR10.train_list, *CIFAR10.test_list):
            pixels = rng.integers(256, size=(images, 3072), dtype=np.uint8)
            batch = pickle.dumps({"data": pixels, "labels": rng.integers(10, size=images).tolist()})
            member = tarfile.TarInfo(f"{CIFAR10.base_folder}/{name}")
            member.size = len(batch)
            archive.addfile(member, io.BytesIO(batch))
    monkeypatch.setattr(cifar10, "CHECKSUM", f"md5:{hashlib.md5(content.getvalue()).hexdigest()}")
    return content.getvalue()


@pytest.fixture
def served(monkeypatch, tmp_path, published_at):
    monkeypatch.setattr(cifar10, "URL", f"{published_at}/{cifar10.ARCHIVE}")
    return tmp_path / cifar10.ARCHIVE


def test_the_address_and_the_checksum_are_those_that_torchvision_uses():
    assert (CIFAR10.url, f"md5:{CIFAR10.tgz_md5}") == (cifar10.URL, cifar10.CHECKSUM)


def test_the_arrays_are_those_that_torchvision_reads(served, monkeypatch, tmp_path):
    served.write_bytes(made_up_archive(monkeypatch))
    with tarfile.open(served) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setattr(CIFAR10, "_check_integrity", lambda _: True)
    monkeypatch.setattr(CIFAR10, "_load_meta", lambda _: None)
    train, test = CIFAR10(tmp_path), CIFAR10(tmp_path, train=False)
    np.testing.assert_equal(load_images("cifar10").arrays(), [train.data, train.targets, test.data, test.targets])


def test_it_is_fetched_once_with_progress_and_its_hash_follows_its_pixels(served, monkeypatch):
    served.write_bytes(made_up_archive(monkeypatch, images=100))
    notices = []
    first = hash_dataset("cifar10", notices.append)
    assert notices[0] == "Downloading CIFAR-10 (170 MB)"
    assert notices[10] == "Downloading CIFAR-10 (170 MB): 50%"
    served.write_bytes(made_up_archive(monkeypatch, seed=1))
    assert hash_dataset("cifar10") == first
    cifar10.cifar10_path().unlink()
    assert hash_dataset("cifar10") != first


@pytest.mark.parametrize("content", [None, b"<html>Sign in</html>"])
def test_a_failed_download_names_the_cause_and_the_fix(served, content):
    if content:
        served.write_bytes(content)
    with pytest.raises(LeaklabError, match=r"\((404|MD5 hash).*put that file, or cifar10\.npz.*digits"):
        load_images("cifar10")
    assert not cifar10.cifar10_path().exists()


def test_the_publishers_archive_may_be_placed_by_hand(served, monkeypatch):
    placed, content = paths.datasets() / cifar10.ARCHIVE, made_up_archive(monkeypatch)
    placed.parent.mkdir()
    placed.write_bytes(content[:-100])
    with pytest.raises(LeaklabError, match="is not the whole published file"):
        load_images("cifar10")
    placed.write_bytes(content)
    assert not downloads("cifar10")
    assert load_images("cifar10").x_train.shape == (10, 32, 32, 3)
    assert placed.read_bytes() == content
