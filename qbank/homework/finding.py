"""The numerical questions that fit a word, each with a command to copy."""

import re
from collections.abc import Sequence

from qbank.questions.solve import example_command
from qbank.questions.template.bank import Bank, Entry
from qbank.questions.template.subjects import SUBJECTS
from qbank.questions.template.template import Template

_OTHER_WORDS = {
    "decision-trees": "id3 c4.5 cart entropy gini gain",
    "hierarchical-clustering": "agglomerative agnes hac",
    "neural-networks": "mlp ann",
    "backpropagation": "backprop",
    "knn": "neighbors",
    "linear-regression": "ols",
    "gradient-descent": "sgd",
    "mixture-models": "gmm",
    "pca": "svd eigenvalues",
    "scaling": "normalization standardization min-max",
    "regularisation": "regularization",
    "statistics": "variance median",
    "k-means": "pam",
    "probability": "mle",
}
"""What courses call a subject, where its name and description do not say."""


def _phrases(text: str) -> set[str]:
    """Each run of up to four words, joined up and singular, so that `k-means` meets `kmeans`."""
    words = re.findall(r"[^\W_]+", text.lower().replace("'s", ""))
    runs = (words[at : at + size] for at in range(len(words)) for size in range(1, 5))
    return {"".join(run).removesuffix("s") for run in runs}


def fitting(bank: Bank, word: str = "") -> list[Entry]:
    """The numerical questions about a word, those that it names first. With no word, all."""
    entries = [entry for entry in bank.entries() if entry.kind == "numerical"]
    if not word:
        return entries
    wanted = "".join(re.findall(r"[^\W_]+", word.lower())).removesuffix("s")
    named = [entry for entry in entries if wanted in _phrases(f"{entry.id} {entry.title}")]

    def about(entry: Entry) -> str:
        texts = (f"{s} {SUBJECTS.get(s, '')} {_OTHER_WORDS.get(s, '')}" for s in entry.subjects)
        return " ".join([entry.topic, *texts])

    return named + [e for e in entries if e not in named and wanted in _phrases(about(e))]


def listing(bank: Bank, entries: Sequence[Entry]) -> list[dict[str, object]]:
    templates = (bank.get(entry.id) for entry in entries)
    return [
        {
            "id": t.id,
            "title": t.title,
            "topic": t.topic,
            "example": example_command(t),
            "data": t.data is not None,
        }
        for t in templates
    ]


def related(bank: Bank, template: Template) -> str:
    """Advice to append, naming questions on the same subject that start from a table of data."""
    subjects = set(bank.entries(template.id)[0].subjects)
    alike = [e for e in fitting(bank) if subjects and subjects <= set(e.subjects)]
    alike = [e for e in fitting(bank) if e.id.startswith(f"{template.id}-")] or alike
    ids = [entry.id for entry in alike if entry.id != template.id and bank.get(entry.id).data]
    return (
        f"\nTo start from points or a table of examples, use {' or '.join(ids[:4])}." if ids else ""
    )
