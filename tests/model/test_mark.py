"""Spin explores every interleaving of mark.pml and of claim.pml."""

from pathlib import Path

import pytest
from product import SANITIZED, run

pytestmark = pytest.mark.left_out(SANITIZED, reason="the model does not depend on the build")


def explore(folder, model, *switches):
    run("spin", "-a", *switches, Path(__file__).with_name(f"{model}.pml"), cwd=folder)
    run("cc", "-O0", "-w", "-DSAFETY", "-DNOREDUCE", "pan.c", cwd=folder)
    return run(folder / "a.out", "-m100000", cwd=folder)


@pytest.mark.parametrize("model", ["mark", "claim"])
def test_no_slot_is_used_twice(tmp_path, model):
    report = explore(tmp_path, model)
    assert "errors: 0" in report
    assert "not completed" not in report
    assert "depth too small" not in report


@pytest.mark.parametrize("switch", ["ONE_WORD", "LATE_READ", "BOOT_FIRST"])
def test_a_broken_variant_is_rejected(tmp_path, switch):
    assert "assertion violated  !(used[start])" in explore(tmp_path, "mark", f"-D{switch}")


@pytest.mark.parametrize(
    ("switch", "broken"),
    [
        ("BLIND_RESET", "may_repeat"),
        ("NO_REACH", "<until"),
        ("NO_FENCE", "<until"),
        ("LATE_FENCE", "<until"),
    ],
)
def test_a_broken_reset_or_fence_is_rejected(tmp_path, switch, broken):
    first_line = explore(tmp_path, "claim", f"-D{switch}").splitlines()[0]
    assert "assertion violated" in first_line and broken in first_line
