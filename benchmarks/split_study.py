"""This benchmark times the paper's four-cut study (SFLV1, its decoder, its probe) by Leaklab's engine and by the plain
baseline.

Both sides get the same network, images, batch sizes and numbers of passes, each in a process of its own. With --paper,
one pass of each stage is timed at the paper's size and the totals are projected from it.
"""

import argparse
import time

import torch

from core import CutSpec
from core.base.progress import Progress
from core.base.settings import parse_settings
from core.data.images import ImageSet, load_images
from core.engine.tensors import choose_device, describe_device
from core.results.checkpoints import Checkpoints
from core.split.engine.batches import DeviceImages
from core.split.engine.inversion import Encoder, fit_decoders, score_decoders
from core.split.engine.label_attacks import attack_labels
from core.split.engine.training import Training, train

from .measure import Timing, in_own_process, peak_gigabytes
from .plain_split import PlainStudy, Scores

STAGES = ("training", "inversion", "labels")
PUBLISHED = {"preset": "paper", "attackers": ["published"], "labelled": [2800]}
# A tenth of the paper's passes, in its proportions.
SMALL = {"width": 16, "train_images": 5000, "test_images": 1000, "rounds": 5, "decoder_epochs": 3}


class LeaklabStudy:
    def __init__(self, spec: CutSpec, images: ImageSet, device: torch.device) -> None:
        self.run = Training(spec, DeviceImages.of(images, device), spec.seed, "sflv1")
        self.cuts = tuple(spec.cuts)

    def training(self) -> Scores:
        self.trained = train(self.run, Checkpoints(), Progress())
        return {f"accuracy, cut {cut}": self.trained.rows[-1].value for cut in self.cuts}

    def inversion(self) -> Scores:
        encoder = Encoder(self.run, self.trained.network)
        rows = score_decoders(encoder, fit_decoders(encoder, "published", self.cuts, Checkpoints(), Progress()))
        return {f"PSNR, cut {row['cut']}": row.value for row in rows if row.metric == "psnr"}

    def labels(self) -> Scores:
        rows = attack_labels(self.run, self.trained, "finished", self.cuts, Progress()).rows
        probes = (row for row in rows if row.metric == "label_accuracy" and row["attack"] == "probe")
        return {f"labels read, cut {row['cut']}": row.value for row in probes}


def time_study(kind: type[LeaklabStudy] | type[PlainStudy], spec: CutSpec) -> Timing[float]:
    device, images = choose_device(spec.device), load_images(spec.dataset)
    torch.backends.cudnn.benchmark = True
    warm_up = kind(spec.model_copy(update={"rounds": 1}), images.first(spec.batch_size, spec.batch_size), device)
    warm_up.training()
    study, seconds = kind(spec, images.first(spec.train_images, spec.test_images), device), {}
    scores: Scores = {}
    for stage in STAGES:
        started = time.perf_counter()
        scores |= getattr(study, stage)()  # the scores are on the CPU, so the device has finished
        seconds[stage] = time.perf_counter() - started
    return Timing(seconds, scores, peak_gigabytes(device))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", action="store_true", help="project the totals at the paper's size")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting")
    options = parser.parse_args()
    spec = CutSpec.model_validate(PUBLISHED | ({} if options.paper else SMALL) | parse_settings(options.set))
    passes = dict.fromkeys(STAGES, 1)
    if options.paper:
        passes |= {"training": spec.rounds, "inversion": spec.decoder_epochs}
        spec = spec.model_copy(update={"rounds": 1, "decoder_epochs": 1})
    print(f"{describe_device(choose_device(spec.device))}, {torch.get_num_threads()} threads, {spec.changes()}")
    plain, ours = (in_own_process(time_study, kind, spec) for kind in (PlainStudy, LeaklabStudy))
    lines = {stage: [passes[stage] * side.seconds[stage] for side in (plain, ours)] for stage in STAGES}
    lines["whole study"] = [sum(column) for column in zip(*lines.values(), strict=True)]
    print(f"{'projected seconds' if options.paper else 'seconds':22}{'baseline':>10}{'Leaklab':>10}{'ratio':>8}")
    for name, (slow, fast) in lines.items():
        print(f"{name:22}{slow:10.1f}{fast:10.1f}{slow / fast:8.1f}")
    print(f"{'peak memory, GB':22}{plain.gigabytes:10.2f}{ours.gigabytes:10.2f}")
    for name, score in plain.scores.items():
        print(f"{name:22}{score:10.3f}{ours.scores[name]:10.3f}")


if __name__ == "__main__":
    main()
