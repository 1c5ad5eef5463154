"""This module keeps findings as one zip file of JSON, pictures and safetensors.

Results and checkpoints are both kept this way.
"""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import safetensors.numpy

from ..base.files import write_atomically
from ..base.row import Row
from .result import Findings

# What reading a cut or altered file raises.
DAMAGE: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
)
DAMAGE += (zipfile.BadZipFile, zlib.error, safetensors.SafetensorError)


def picture_format(picture: bytes) -> str:
    return "webp" if picture.startswith(b"RIFF") else "png"


def write(path: Path, header: dict[str, Any], findings: Findings, private: bool = False) -> None:
    write_atomically(path, pack(header, findings), private)


def pack(header: dict[str, Any], findings: Findings) -> bytes:
    members = {
        "header.json": json.dumps(header, indent=1).encode(),
        "rows.json": json.dumps([row.flat() for row in findings.rows], allow_nan=False).encode(),
        "details.json": json.dumps(findings.details, allow_nan=False).encode(),
        **{f"images/{name}.{picture_format(picture)}": picture for name, picture in findings.images.items()},
    }
    if findings.weights:
        # safetensors copies an array's memory as it lies, whatever its strides.
        weights = {name: array.copy(order="C") for name, array in findings.weights.items()}
        members["weights.safetensors"] = safetensors.numpy.save(weights)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member, zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED)
    return content.getvalue()


def read_header(path: Path | IO[bytes]) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        return dict(json.loads(archive.read("header.json")))


def read(path: Path | IO[bytes]) -> Findings:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return Findings(
            [Row.from_flat(flat) for flat in json.loads(archive.read("rows.json"))],
            json.loads(archive.read("details.json")),
            {
                name[len("images/") : name.rindex(".")]: archive.read(name)
                for name in names
                if name.startswith("images/")
            },
            safetensors.numpy.load(archive.read("weights.safetensors")) if "weights.safetensors" in names else {},
        )
