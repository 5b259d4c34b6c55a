import os
import shutil
import subprocess
import sys

import pytest
from ethobook.resources import PACKAGE

CALLS = {  # module -> a call of it on the array `a`, and what that prints
    "calcium/smo.py": ("smo.solve(a[:2], a[2], a[3])[0]", "[ 1. -1.]"),
    "shoal/spread.py": ("spread.neighbour_distances(a[None, ::2])", "[1.]"),
}


@pytest.mark.skipif(os.name == "nt", reason="numba's cache is elsewhere")
@pytest.mark.parametrize("home_is_writable", [True, False])
@pytest.mark.parametrize("module", CALLS)
def test_code_compiles_in_an_install_that_cannot_hold_a_cache(tmp_path, module, home_is_writable):
    shutil.copy(PACKAGE / module, tmp_path)
    (tmp_path / "__pycache__").touch()  # no folder can be made here, even by root
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    environment = {
        k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    }
    call, expected = CALLS[module]
    code = (
        f"import numpy as np, {(PACKAGE / module).stem};"
        f"a = np.float32([[1, 0], [0, 1], [1, -1], [9, 9]]); print({call})"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=environment | {"HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == expected, done.stderr
    assert bool(list(tmp_path.rglob("*.nbi"))) == home_is_writable
