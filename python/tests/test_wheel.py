"""What the wheel holds, and how it is built."""

import importlib.metadata
import sys
from pathlib import Path

import pytest

import wfcheck
from common import COMMAND, ROOT, run


def test_the_module_is_the_installed_one_and_has_the_version_of_the_library():
    assert Path(wfcheck.__file__).is_relative_to(sys.prefix)
    assert wfcheck.__version__ == importlib.metadata.version("wfcheck")
    assert run(COMMAND, "--version").stdout == f"wfcheck {wfcheck.__version__}\n"


def test_the_wheel_is_abi3_and_has_its_types_and_licences():
    wheel = importlib.metadata.distribution("wfcheck")
    assert "Tag: cp310-abi3-" in wheel.read_text("WHEEL")
    assert {"py.typed", "_native.pyi"} <= {file.name for file in wheel.files}
    assert "Microsoft" in wheel.read_text("licenses/LICENSE-Z3")
    assert wheel.read_text("licenses/LICENSE-MIT") == (ROOT / "LICENSE-MIT").read_text()
    assert not wheel.requires


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_only_z3_that_is_loaded_is_that_of_the_wheel():
    mapped = Path("/proc/self/maps").read_text().splitlines()
    folders = {Path(line.split(maxsplit=5)[5]).parent for line in mapped if "libz3" in line}
    assert folders == {Path(wfcheck.__file__).resolve().parents[1] / "wfcheck.libs"}


def test_the_stub_is_true_to_the_native_module(tmp_path):
    # PyO3 adds this, and the stub would only repeat itself in it.
    (tmp_path / "allowed").write_text("wfcheck._native.__all__")
    stubtest = [sys.executable, "-m", "mypy.stubtest", "--allowlist=allowed"]
    checked = run(*stubtest, "wfcheck._native", cwd=tmp_path)
    assert checked.returncode == 0, checked.stdout


def test_the_test_wheel_can_reuse_the_library_that_cargo_test_builds():
    """If this fails, bring `reuse-test-build` up to date, or the tests compile wfcheck twice."""

    def crates(*selection):
        words = ["cargo", "tree", "--locked", "--prefix=none", "--format={p} {f}", *selection]
        tree = run(*words, cwd=ROOT)
        assert tree.returncode == 0, tree.stderr
        return {line.removesuffix(" (*)") for line in tree.stdout.splitlines()}

    of_wheel = crates("--package=wfcheck-python", "--features=reuse-test-build")
    built_anew = {line.split()[0] for line in of_wheel - crates()}
    assert built_anew == {
        "pyo3",
        "pyo3-build-config",
        "pyo3-ffi",
        "target-lexicon",
        "wfcheck-python",
    }
