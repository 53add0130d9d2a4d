"""Matching by IDs, names and sheet codes alone, for tests that issue no exam."""

from qbank.submissions.match.cases import Cases
from qbank.submissions.match.match import Issued, match_class


def match_submissions(submissions, sheets, decisions=None):
    return match_class(submissions, Issued(sheets), Cases(decisions or {}))
