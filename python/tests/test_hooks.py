"""The pre-commit hooks, from a repository of our own and with the wheel under test."""

import os
import shutil
import sys
from pathlib import Path

from common import CLASH, COMMAND, ROOT, SOUND, run

GIT = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"]
UNTIDY = SOUND.replace("R1 when", "R1   when")


def repository(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    for words in [["init"], ["add", "."], ["commit", "--message=first"], ["tag", "v1"]]:
        assert run(*GIT, *words, cwd=folder).returncode == 0
    return folder


def assert_hooks_work(folder, wheels, path):
    files = {it: (ROOT / it).read_text() for it in [".pre-commit-hooks.yaml", "pyproject.toml"]}
    hooks = repository(folder / "hooks", {**files, ".pre-commit-wheels.txt": wheels})
    config = f"repos: [{{repo: '{hooks}', rev: v1, hooks: [{{id: wfcheck}}, {{id: wfcheck-fmt}}]}}]"
    files = {".pre-commit-config.yaml": config, "clash.sleec": CLASH, "untidy.sleec": UNTIDY}
    project = repository(folder / "project", files)
    environment = {**os.environ, "PATH": path, "PRE_COMMIT_HOME": str(folder / "home")}

    def pre_commit(name):
        words = [sys.executable, "-m", "pre_commit", "run", "--files", name]
        return run(*words, cwd=project, env=environment)

    refused = pre_commit("clash.sleec")
    assert refused.returncode == 1
    assert "1 situational conflict" in refused.stdout, refused.stdout
    assert "files were modified by this hook" in pre_commit("untidy.sleec").stdout
    assert pre_commit("untidy.sleec").returncode == 0


def path_without_wfcheck():
    folders = [it for it in os.get_exec_path() if not shutil.which("wfcheck", path=it)]
    return os.pathsep.join(folders)


def test_the_hooks_of_a_release_need_nothing_installed(tmp_path):
    wheel = Path(os.environ["WFCHECK_WHEEL"])
    # The wheel of another platform is listed too, and must be passed over.
    other = tmp_path / "wfcheck-0.1.0-cp310-abi3-win_amd64.whl"
    other.touch()
    pinned = run(ROOT / "scripts" / "pin-wheels", wheel.parent.as_uri(), wheel, other)
    assert (pinned.returncode, pinned.stdout.count("#sha256=")) == (0, 2)
    assert_hooks_work(tmp_path, pinned.stdout, path_without_wfcheck())


def test_with_no_wheel_the_hooks_run_the_installed_command(tmp_path):
    path = os.pathsep.join([str(COMMAND.parent), path_without_wfcheck()])
    assert_hooks_work(tmp_path, "# none\n", path)
