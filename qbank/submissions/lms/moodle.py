"""Moodle. Uploads are in folders named `Asha Rao_17_assignsubmission_file`.

Its quiz responses need no code here: `tables.inference` knows them by their cells.
"""

import re

from qbank.submissions.lms.system import Lms, Upload

# The number is the participant's in that assignment alone, and so no ID.
_UPLOAD = re.compile(r"(.+?)_(\d+)_assignsubmission_")


def _upload(name: str) -> Upload | None:
    found = _UPLOAD.match(name)
    return Upload(lms_names=(found[1],), participant=found[2]) if found else None


MOODLE = Lms("Moodle", upload=_upload)
