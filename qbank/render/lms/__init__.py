"""Questions for Moodle and Canvas, marked there by the same rules as far as they can be.

The formats follow the two systems' source, read in versions of mixed age:

- Moodle, `question/format/xml/format.php`: the elements of each type; `<file>`; that a cloze
  ignores `defaultgrade`.
- `question/type/multianswer/questiontype.php`: the cloze grammar; whole weights; that entities are
  decoded once, and backslash escapes after that.
- `question/type/numerical/question.php`, `shortanswer/question.php`: bounds are widened slightly
  against float error; `*` is a wildcard and an escaped one is not.
- `question/type/ordering/questiontype.php`: `ALL_OR_NOTHING`, and the other settings; that
  `shownumcorrect` must be present.
- `question/type/numerical/questiontype.php`: how commas, signs and trailing text in a typed number
  are read.
- `lib/classes/filetypes.php`, `lib/filelib.php`: SVG is a web image, sent as an attachment, which
  does not affect `<img>`.
- `question/format.php`, `question/engine/bank.php`: `//` in a category's name; the list of allowed
  grades.
- Canvas, `lib/cc/qti/`: the shape of items, groups and the package, which copies Canvas's own
  export.
- `gems/plugins/qti_exporter/lib/qti/`: every range or spelling listed is taken as right, whatever
  it scores; how feedback and groups are found.
- `lib/cc/importer/canvas/quiz_metadata_converter.rb`: the quiz settings.
- `app/models/quizzes/`, and the quiz page's script: inclusive decimal ranges; blanks compared as
  text; part credit for multiple answers; rounding to four places.
- QTIMigrationTool, `lib/imsqtiv1.py`: that it supports each element used.

Figures' addresses in Canvas follow text2qti's.

The tests read every built-in question's export back by these rules, and compare its marks with
qbank's.
"""
