"""What is particular to each LMS's downloads.

To add one, write a module that defines an `Lms`, and list it in `SYSTEMS`.
"""

from qbank.submissions.lms.blackboard import BLACKBOARD
from qbank.submissions.lms.brightspace import BRIGHTSPACE
from qbank.submissions.lms.canvas import CANVAS
from qbank.submissions.lms.gradescope import GRADESCOPE
from qbank.submissions.lms.moodle import MOODLE

SYSTEMS = (MOODLE, CANVAS, BRIGHTSPACE, BLACKBOARD, GRADESCOPE)
"""Where a file's name fits several, the first is taken."""
