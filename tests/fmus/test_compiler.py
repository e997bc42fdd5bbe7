import zipfile

import pytest

from fmus.export import compiler, platforms
from fmus.export.platforms import ARM_LINUX, PLATFORMS, X86_LINUX, Targets
from vdfmu import build


def test_a_changed_number_compiles_only_the_table(fmu, vehicle_file, tmp_path, monkeypatch):
    fmu("single_track")
    compiled, zig = [], compiler._zig

    def spy(work, *arguments):
        compiled.extend(argument for argument in arguments if argument.endswith(".c"))
        zig(work, *arguments)

    monkeypatch.setattr(compiler, "_zig", spy)
    other = vehicle_file(mass=1400, drive={"layout": "fwd"}, brakes={"ebd": True})
    build(other, rung="single_track", platform="host", output=tmp_path, check=False)
    assert compiled == ["model.c"]


def test_a_default_build_has_every_platform(tmp_path):
    (path,) = build("sedan", rung="kinematic", output=tmp_path, check=False)
    archive = zipfile.ZipFile(path)
    magic = {
        name.split("/")[1]: archive.read(name)[:2]
        for name in archive.namelist()
        if "binaries/" in name
    }
    assert magic["win64"] == b"MZ" and magic["darwin64"] == b"\xca\xfe"
    assert magic["linux64"] == magic["aarch64-linux"] == b"\x7fE"


@pytest.mark.parametrize(
    ("here", "named", "expected"),
    [
        (X86_LINUX, [], X86_LINUX),
        (ARM_LINUX, [], ARM_LINUX),
        (ARM_LINUX, ["host"], ARM_LINUX),
        (ARM_LINUX, ["host", "x86_64-linux"], X86_LINUX),
    ],
)
def test_who_gets_the_linux64_folder(monkeypatch, here, named, expected):
    monkeypatch.setattr(platforms, "host", lambda: here)
    targets = Targets.named(named)
    built = {each: str(each).encode().ljust(16) for each in PLATFORMS if each in targets.platforms}
    files = targets.fmi2_binaries("car", built)
    assert files["binaries/linux64/car.so"] == built[expected]
    assert all(built[each] in files.values() for each in built if each.system == "linux")
