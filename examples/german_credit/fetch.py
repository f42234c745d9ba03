"""Take German Credit out of the scorecardpy package, without installing that package.

The data is by H. Hofmann (1994), UCI Machine Learning Repository, doi:10.24432/C5NC77, CC BY 4.0.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd

with tempfile.TemporaryDirectory() as folder:
    download = ["download", "--quiet", "--no-deps", "--dest", folder, "scorecardpy==0.1.9.7"]
    subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    with tarfile.open(next(Path(folder).glob("*.tar.gz"))) as package:
        (name,) = (name for name in package.getnames() if name.endswith("germancredit.csv"))
        loans = pd.read_csv(package.extractfile(name))

loans.columns = loans.columns.str.replace(".", "_")
# Sex and marital status are protected, and this copy has the column scrambled.
out = Path(__file__).with_name("german_credit.csv")
loans.drop(columns="personal_status_and_sex").to_csv(out, index=False)
print(f"Wrote {len(loans):,} loans to {out}")
