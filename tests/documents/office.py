"""Have LibreOffice work out a workbook."""

import subprocess

import openpyxl

from tests.helpers import need

CAUSES = {
    "unseen": "Not seen in development.",
    "out_of_range": "Far outside development's range.",
    "excluded": "The build excluded such applicants.",
    "all_blank": "Every characteristic is blank.",
    "unreadable": "This value cannot be read.",
    "undecided": "A missing value leaves this rule undecided.",
}


def recalculated(path, folder):
    office = [need("soffice"), f"-env:UserInstallation={(folder / 'profile').as_uri()}"]
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder, path]
    subprocess.run([*office, *convert], check=True, capture_output=True)
    return openpyxl.load_workbook(folder / path.name, data_only=True)
