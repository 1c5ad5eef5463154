"""Findings as one zip file of JSON, PNG and safetensors. Results and checkpoints are both kept this way."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import safetensors.numpy

from .files import write_atomically
from .specs import Findings, Row


def write(path: Path, header: dict[str, Any], findings: Findings) -> None:
    members = {
        "header.json": json.dumps(header, indent=1).encode(),
        "rows.json": json.dumps([row.flat() for row in findings.rows], allow_nan=False).encode(),
        "details.json": json.dumps(findings.details, allow_nan=False).encode(),
        **{f"images/{name}.png": png for name, png in findings.images.items()},
    }
    if findings.weights:
        # safetensors copies an array's memory as it lies, whatever its strides.
        weights = {name: array.copy(order="C") for name, array in findings.weights.items()}
        members["weights.safetensors"] = safetensors.numpy.save(weights)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member, zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED)
    write_atomically(path, content.getvalue())


def read_header(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        return dict(json.loads(archive.read("header.json")))


def read(path: Path) -> Findings:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return Findings(
            [Row.from_flat(flat) for flat in json.loads(archive.read("rows.json"))],
            json.loads(archive.read("details.json")),
            {name[len("images/") : -len(".png")]: archive.read(name) for name in names if name.startswith("images/")},
            safetensors.numpy.load(archive.read("weights.safetensors")) if "weights.safetensors" in names else {},
        )
