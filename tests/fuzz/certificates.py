"""Coverage-guided fuzzing of the certificate reader, which may raise only the library's errors.

    python -m tests.fuzz.certificates -max_total_time=90

It needs atheris. The options are libFuzzer's, and a failing input is saved in the current folder.
"""

import copy
import json
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

STORED = Path(__file__).parent.parent / "certificates" / "stored"
VALUES = [None, True, -1, 0, 1, 2, 3, "0", "1", "-1", "1/2", [], {}, [[]], {"branch": 0}]
VALUES += ["zero", "point", "symmetry", "polygon", "cones", {"restart": [["1"]]}]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def altered(data, chance):
    """The same JSON with a value replaced, dropped or doubled. Most byte changes break the JSON."""
    document = json.loads(data)
    spots = list(places(document))
    (holder, key), (source, other) = chance.choice(spots), chance.choice(spots)
    alike = [h[k] for h, k in spots if type(h[k]) is type(holder[key])]
    value = copy.deepcopy(chance.choice([source[other], *chance.sample(VALUES, 1), *alike[-1:]]))
    value = copy.deepcopy(chance.choice(alike)) if chance.random() < 0.5 else value
    if isinstance(holder, list):
        holder[key : key + 1] = chance.choice([[], [value], [value], [holder[key], value]])
    else:
        holder[key] = value
    return json.dumps(document, separators=(",", ":")).encode()


def main():
    import atheris

    with atheris.instrument_imports(include=["geomdepth.certificates"]):
        import geomdepth as gd

    def mutate(data, most, seed):
        chance = random.Random(seed)
        if chance.random() < 0.85:
            with suppress(ValueError, IndexError, RecursionError):
                return altered(data, chance)[:most]
        return atheris.Mutate(data, most)

    def attempt(data):
        with suppress(gd.GeomDepthError):
            gd.check(data)

    program, *options = sys.argv
    with tempfile.TemporaryDirectory() as corpus:
        arguments = [program, corpus, str(STORED), "-max_len=8000", "-timeout=10", *options]
        atheris.Setup(arguments, attempt, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
