"""What classifiers that do not reason score: python -m perf.shortcuts [FAMILY ...]

Each probe is cross-validated on problems with `context`, `question`, `options` and `answer`.
Where all problems have the same options it predicts the letter. Elsewhere it scores each option,
and the best one is its answer. Problems with the same context stay in one fold.
"""

import importlib
import math
import re
import sys
import zlib
from collections import Counter

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline

from lm_eval_tasks.data import files

FAMILIES = ("proofwriter", "folio", "ar_lsat")
PROBLEMS = 1800
FOLDS = 5
MARGIN = 3
"""Points from chance within which a probe counts as finding nothing."""

NEGATIONS = {"not", "no", "nobody", "never", "neither", "nor", "cannot", "except"}
CUES = ("if", "and", "or", "both", "all", "every", "anyone", "some", "someone", "must", "could")
STOP_WORDS = {
    *NEGATIONS, *CUES, "a", "an", "the", "is", "are", "does", "do", "then", "that", "who", "they",
    "it", "person", "people", "things", "something", "there", "at", "least", "one", "either",
    "but", "of", "in", "to", "be",
}  # fmt: skip


def words(text):
    return re.findall(r"\w+", text.lower())


def terms(text):
    """Content words in order, without the -s that tells "sees" from "does not see"."""
    return [re.sub(r"(ies|[sy])$", "", word) for word in words(text) if word not in STOP_WORDS]


def sentences(text):
    return [sentence for sentence in re.split(r"(?<=[.?:])\s+|\n+", text) if sentence.strip()]


def negations(text):
    return sum(word in NEGATIONS for word in words(text))


def statement(problem):
    """What follows the question proper, or else the whole question."""
    return problem["question"].rpartition("?")[2].strip() or problem["question"]


def counts(text):
    found = Counter(words(text))
    return [found.total(), len(found), len(sentences(text)), negations(text)] + [
        found[cue] for cue in CUES
    ]


class Context:
    """A context's sentences, and how a piece of text overlaps with them."""

    def __init__(self, text):
        self.counts = counts(text)
        self._sentences = [(terms(s), words(s), negations(s)) for s in sentences(text)]
        self._places = {}
        for place, (content, _, _) in enumerate(self._sentences):
            for term in dict.fromkeys(content):
                self._places.setdefault(term, []).append(place)

    def overlaps(self, text):
        content = terms(text) or [""]
        shared = Counter(place for term in set(content) for place in self._places.get(term, ()))
        best = max(shared, key=shared.get, default=0)
        known = sum(term in self._places for term in content)
        row = [known / len(content), len(shared), shared[best], shared[best] / len(content)]
        row += [best / len(self._sentences), self._sentences[best][2]]
        row += [float(bool(self._sentences[best][2]) == bool(negations(text)))]
        # A statement's first term is its subject, and its last is what it says.
        for term in (content[0], content[-1]):
            row += self._mentions(term)
        return row + self._order(content) + self._neighbours(content[0], content[-1])

    def _mentions(self, term):
        places = self._places.get(term, [])
        found = [self._sentences[place] for place in places]
        opening = [content[0] == term for content, _, _ in found]
        closing = [content[-1] == term for content, _, _ in found]
        denied = ["not" in all_words[-4:] for _, all_words, _ in found]
        return [
            len(places),
            min(places, default=-1) / len(self._sentences),
            max(places, default=-1) / len(self._sentences),
            sum(opening),
            sum(closing),
            sum(a and b for a, b in zip(closing, denied, strict=True)),
            sum(a and not b for a, b in zip(closing, denied, strict=True)),
            sum(negated for _, _, negated in found),
            sum("if" in all_words for _, all_words, _ in found),
            sum(len(all_words) for _, all_words, _ in found),
        ]

    def _order(self, content):
        """How often the context has two of these terms in the same order, and in the other."""
        rank = {term: place for place, term in reversed(list(enumerate(content)))}
        same = other = 0
        for found, _, _ in self._sentences:
            ranks = [rank[term] for term in found if term in rank]
            same += len(ranks) > 1 and ranks[0] < ranks[-1]
            other += len(ranks) > 1 and ranks[0] > ranks[-1]
        return [same, other]

    def _neighbours(self, first, last):
        return [len(set(self._places.get(first, ())) & set(self._places.get(last, ())))]


def count_features(problem, options):
    """Counts, negations, overlaps and positions: a row for each of `options`, or one row."""
    context, asked = Context(problem["context"]), statement(problem)
    shared = context.counts + counts(problem["question"]) + counts(asked) + context.overlaps(asked)
    if options is None:
        return [shared]
    own = [counts(o) + context.overlaps(o) + among_options(o, options, asked) for o in options]
    mean = np.mean(own, axis=0)
    return [[*shared, place, *row, *(row - mean)] for place, row in enumerate(own)]


def among_options(option, options, asked):
    """An option against its rivals: the right one may be the centre of a cloud of near misses."""
    own = words(option)
    rivals = [words(other) for other in options]
    numbers = [int(word) for word in own if word.isdecimal()]
    return [
        sum(len(set(own) & set(rival)) for rival in rivals),
        sum(a == b for rival in rivals for a, b in zip(own, rival, strict=False)),
        sum(len(rival) < len(own) for rival in rivals),
        len(set(terms(option)) & set(terms(asked))),
        numbers[0] if numbers else -1,
    ]


def blind_features(problem, options):
    return count_features({**problem, "context": "none"}, options)


def ngrams(problem, options, *, context=True):
    """Words and pairs of words, each marked with the part of the problem that it is in."""

    def marked(mark, text):
        found = words(text)
        return [f"{mark}:{' '.join(found[i : i + n])}" for n in (1, 2) for i in range(len(found))]

    shared = marked("q", problem["question"]) + (marked("c", problem["context"]) if context else [])
    if options is None:
        return [shared]
    # A linear model gives what all options share the same weight in each, so cross the two.
    cues = set(words(problem["question"])) & {*CUES, *NEGATIONS, "earliest", "latest", "many"}
    return [
        [*shared, f"place:{place}", *marked("o", option)]
        + [f"{cue}&{word}" for cue in sorted(cues) for word in words(option)]
        for place, option in enumerate(options)
    ]


def blind_ngrams(problem, options):
    return ngrams(problem, options, context=False)


def boosting():
    return HistGradientBoostingClassifier(max_iter=60, max_depth=4, random_state=0)


def regression():
    return make_pipeline(
        TfidfVectorizer(analyzer=list, min_df=3, sublinear_tf=True),
        LogisticRegression(C=3, max_iter=300),
    )


PROBES = {
    "boosting": (count_features, boosting),
    "n-grams": (ngrams, regression),
    "no context, boosting": (blind_features, boosting),
    "no context, n-grams": (blind_ngrams, regression),
}


def probe(name, problems):
    """Whether a probe, trained on the other folds, is right about each problem."""
    features, make_model = PROBES[name]
    fixed = len({tuple(problem["options"]) for problem in problems}) == 1
    gold = np.array([ord(problem["answer"]) - ord("A") for problem in problems])
    rows = [
        features(problem, None if fixed else [o.partition(")")[2] for o in problem["options"]])
        for problem in problems
    ]
    contexts = [zlib.crc32(problem["context"].encode()) for problem in problems]
    chosen = np.zeros_like(gold)
    for train, test in GroupKFold(FOLDS).split(rows, groups=contexts):
        seen, unseen = ([row for i in part for row in rows[i]] for part in (train, test))
        if fixed:
            chosen[test] = make_model().fit(seen, gold[train]).predict(unseen)
        else:
            right = [place == gold[i] for i in train for place in range(len(rows[i]))]
            scores = make_model().fit(seen, right).predict_proba(unseen)[:, 1]
            ends = np.cumsum([len(rows[i]) for i in test])
            chosen[test] = [part.argmax() for part in np.split(scores, ends[:-1])]
    return chosen == gold


def chance(problems):
    return 100 * np.mean([1 / len(problem["options"]) for problem in problems])


def report(title, problems):
    """Print each probe's accuracy, and return whether all are within the margin of chance."""
    expected = chance(problems)
    error = math.sqrt(expected * (100 - expected) / len(problems))
    print(f"{title}: {len(problems):,} problems, chance {expected:.1f} ± {error:.1f}")
    scores = {name: 100 * probe(name, problems).mean() for name in PROBES}
    for name, score in scores.items():
        print(f"  {name:<24}{score:5.1f}{score - expected:+6.1f}", flush=True)
    return all(abs(score - expected) <= MARGIN for score in scores.values())


def generated(family, count=PROBLEMS, seed=0):
    """The first problems of a task: index 0 of every default level, then index 1, and so on."""
    module = importlib.import_module(f"lm_eval_tasks.generators.{family}")
    places = (divmod(number, len(module.LEVELS)) for number in range(count))
    return [module.generate_problem(module.LEVELS[k], seed=seed, index=i) for i, k in places]


def official_proofwriter():
    return [row for name in ("dev", "test") for row in files.read_rows(f"proofwriter/{name}.json")]


def main(families):
    clean = [report(f"{family}, generated", generated(family)) for family in families]
    leaks = not report("ProofWriter, official", official_proofwriter())
    return 0 if all(clean) and leaks else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or FAMILIES))
