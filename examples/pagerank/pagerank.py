"""PageRank as a bulk-synchronous job. Needs only Python 3.

    edgewise run --workers 4 --input pagerank.py --output ranks.txt -- python3 pagerank.py

Each worker owns every WORLD_SIZE-th page. In a superstep it spreads its pages' rank along their
links, and the barrier hands every worker all the contributions. Run alone, it is one process.
"""

import json
import os
import random
import ssl
import urllib.request

PAGES = 2000
DAMPING = 0.85
TOLERANCE = 1e-9

RANK = int(os.environ.get("RANK", 0))
WORLD_SIZE = int(os.environ.get("WORLD_SIZE", 1))


def links_from(page):
    """A made-up web in which low numbers are popular."""
    chance = random.Random(page)
    return [int(PAGES * chance.random() ** 3) for _ in range(chance.randint(1, 10))]


def gather(step, value):
    """Waits for all workers, and returns their values by rank."""
    if "EDGEWISE_BARRIER_URL" not in os.environ:
        return [value]
    request = urllib.request.Request(
        os.environ["EDGEWISE_BARRIER_URL"],
        json.dumps({"step": step, "value": value}).encode(),
        {"Authorization": "Bearer " + os.environ["EDGEWISE_BARRIER_TOKEN"]},
    )
    authority = os.environ.get("EDGEWISE_BARRIER_CA")
    trust = ssl.create_default_context(cadata=authority) if authority else None
    with urllib.request.urlopen(request, context=trust) as answer:
        return json.load(answer)["values"]


def main():
    own = {page: links_from(page) for page in range(RANK, PAGES, WORLD_SIZE)}
    ranks = [1 / PAGES] * PAGES
    step, change = 0, 1
    while change > TOLERANCE:
        given = [0.0] * PAGES
        for page, links in own.items():
            for target in links:
                given[target] += ranks[page] / len(links)
        received = map(sum, zip(*gather(step, given)))
        updated = [(1 - DAMPING) / PAGES + DAMPING * share for share in received]
        change = sum(abs(new - old) for new, old in zip(updated, ranks))
        ranks, step = updated, step + 1
    print(f"worker {RANK} of {WORLD_SIZE}: {len(own)} pages, {step} supersteps")
    if RANK == 0:
        with open("ranks.txt", "w") as out:
            out.writelines(f"{rank!r}\n" for rank in ranks)


if __name__ == "__main__":
    main()
