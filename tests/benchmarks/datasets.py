"""Making, thinning and exporting datasets."""

import json
import random

from datasketch import MinHash, MinHashLSH

from edit_spec import ExampleSpec, datasets
from edit_spec._text.tokens import visible_tokens

from ..support.data import COMMAND, URL
from ..support.generated import Case, code, edited
from ..support.repository import import_history
from .measure import compare, dataset, peak_memory, process


def report(folder):
    print("Datasets")
    from_commits(folder / "history")
    beside_datasketch()
    one_large_cluster()
    rng = random.Random(0)
    shared = code(rng, 30)
    for title, text in (
        ("distinct", lambda: code(rng, 30)),
        ("half in one cluster", lambda: rng.choice([shared, code(rng, 30)]) + code(rng, 2)),
    ):
        thinning(folder, title, text)
    for count in (10_000, 100_000):
        table = folder / f"{count}.parquet"
        peaks = (
            peak_memory("convert", dataset(folder, count), "-o", table),
            peak_memory("convert", table),
        )
        print(f"  Parquet, {count:,} records: {peaks[0]:.0f} MiB to write, {peaks[1]:.0f} to read")


def from_commits(clone, count=1000):
    rng = random.Random(0)
    files = {f"src/f{n}.py": code(rng, 1000) for n in range(20)}

    def changed(paths):
        files.update({path: edited(rng, files[path], rng.randrange(900)) for path in paths})
        return {path: files[path] for path in paths}

    first = changed(list(files))
    import_history(clone, [first, *(changed(rng.sample(sorted(files), 3)) for _ in range(count))])

    def walk(**options):
        return lambda: list(datasets.from_commits(clone, "main", url=URL, **options))

    time_taken, ratio = compare(3, walk(), walk(mix=False))
    print(
        f"  from_commits: {count / time_taken:.0f} commits a second; plain: {1 / ratio:.2f}x that"
    )


def one_large_cluster():
    rng = random.Random(0)
    shared = code(rng, 30)
    specs = [ExampleSpec(cursor_position=shared + code(rng, 2)) for _ in range(20_000)]
    jobs = (lambda most=most: datasets.deduplicate(specs, most) for most in (1, 100, 10_000))
    _, *ratios = compare(1, *jobs)
    print(
        "  one cluster of 20,000, keeping 100 and 10,000: {:.1f}x and {:.1f}x keeping 1".format(
            *ratios
        )
    )


def beside_datasketch():
    rng = random.Random(0)
    specs = [ExampleSpec(cursor_position=code(rng, 30)) for _ in range(2000)]

    def theirs():
        def grams(spec):
            tokens = visible_tokens(spec.cursor_position)
            return [" ".join(tokens[at : at + 5]).encode() for at in range(len(tokens) - 4)]

        index = MinHashLSH(threshold=0.5, num_perm=128)
        for number, signature in enumerate(MinHash.generator(map(grams, specs), num_perm=128)):
            if not index.query(signature):
                index.insert(number, signature)

    _, ratio = compare(5, lambda: datasets.deduplicate(specs), theirs)
    print(f"  deduplicate: {ratio:.1f}x the speed of datasketch, on the same tokens")


def thinning(folder, title, text):
    records, source = [Case(seed, 30).spec.to_dict() for seed in range(100)], folder / "many.jsonl"
    with source.open("w") as lines:
        lines.writelines(
            json.dumps(record | {"cursor_position": text()}) + "\n" for record in records * 1000
        )
    plain = "convert", source, "-o", folder / "thin.jsonl", "--force"
    thin = *plain, "--max-duplicates", "1"
    _, ratio = compare(3, process(*COMMAND, *plain), process(*COMMAND, *thin))
    peak = peak_memory(*thin)
    print(f"  --max-duplicates, 100,000 {title}: {ratio:.1f}x convert's time, {peak:.0f} MiB")
