"""The peers' environments, and running a process while measuring it."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
PEERS = {
    "peers": [
        "optbinning==1.0.0",
        "toad==0.1.7",
        "scorecardpy==0.1.9.7",
        "pandas<3",
        "pyarrow",
        "setuptools<80",
    ],
    "bayesrisk": ["bayesrisk[scoring,report,pdf]==2.17.0"],
}


def python_of(environment: str) -> Path:
    """The peers are installed apart: they are never dependencies of the product."""
    if environment == "ours":
        return Path(sys.executable)
    home = WORK / environment
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run(
            [home / "bin/python", "-m", "pip", "install", "-q", *PEERS[environment]], check=True
        )
        (home / "ready").touch()
    return home / "bin/python"


def job(environment: str, name: str, *arguments):
    command = [
        python_of(environment),
        HERE / "contenders.py",
        name,
        json.dumps(arguments, default=str),
    ]
    return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])


def measured(*command) -> tuple[float, float]:
    """Seconds, and the peak in GB of the memory of the process and its children together."""
    start, peak = time.perf_counter(), 0
    with (WORK / "last.log").open("w") as log:
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError((WORK / "last.log").read_text()[-2000:])
    return time.perf_counter() - start, peak / 1e9


def our_command(*arguments) -> tuple[float, float]:
    return measured(sys.executable, "-m", "scorecard_report", *arguments)
