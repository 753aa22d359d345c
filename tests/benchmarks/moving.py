"""How many mined examples can move back and forth: python -m tests.benchmarks.moving CLONE..."""

import collections
import itertools
import re
import sys

from edit_spec import Clones, EditSpecError, check_spec, datasets, rebase
from edit_spec import evaluation as ev

COUNT, DISTANCE = 300, 20


def is_right(spec, clones):
    read_file = clones.reader(spec)
    scores = (ev.score_prediction(spec, patch, read_file) for patch in spec.expected_patches)
    return not check_spec(spec, clones=clones) and all(score["exact_match"] for score in scores)


def main(folder):
    counts = collections.Counter()
    with Clones(folder) as clones:
        for spec in itertools.islice(datasets.from_commits(folder), COUNT):
            try:
                back = rebase(spec, clones, f"{spec.revision}~{DISTANCE}")
                again = rebase(back, clones, spec.revision)
            except EditSpecError as error:
                counts[re.sub(r"`[^`]*[./][^`]*`|,? at .*|: .*", "", error.message).strip()] += 1
            else:
                counts["moved twice"] += 1
                counts["WRONG"] += not (is_right(back, clones) and is_right(again, clones))
    print(folder, dict(counts))


if __name__ == "__main__":
    for each in sys.argv[1:]:
        main(each)
