"""bayesrisk's whole report. It is timed as a process, so this imports nothing else."""

import sys

import bayesrisk

path, target, key, out, *features = sys.argv[1:]
options = {"id": key, "features": features, "partition": "random", "formats": ["html", "pdf"]}
bayesrisk.Scorecard(path, target, run_dir=out, **options).run()
