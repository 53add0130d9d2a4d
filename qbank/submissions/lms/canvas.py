"""Canvas. Uploads are named `lastfirst[_LATE]_USERID_ATTACHMENTID_name`."""

import re

from qbank.submissions.lms.system import Lms, Upload

_UPLOAD = re.compile(r"([^\W\d_]+(?:-+[^\W\d_]+)*)_((?i:late)_)?(\d+)_(?:\d{4,}_|text\.html)")


def _upload(name: str) -> Upload | None:
    found = _UPLOAD.match(name)
    return Upload(lms_names=(found[1], found[3]), marked_late=bool(found[2])) if found else None


CANVAS = Lms("Canvas", upload=_upload)
