"""The examples in docs/python.md."""

import re

from common import ROOT


def test_the_examples_that_need_no_ros_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "python.md").read_text()
    examples = [it for it in re.findall(r"```python\n(.*?)```", page, re.S) if "rclpy" not in it]
    assert len(examples) == 2
    exec("\n".join(examples), {})
