"""The function: takes the 64 bytes of an 8 by 8 image, and says which digit it shows."""

import os
import pickle
from pathlib import Path

import edgewise

model = pickle.loads(Path("model").read_bytes())


def classify(image: bytes) -> dict[str, object]:
    digit = int(model.predict([list(image)])[0])
    return {"digit": digit, "model": type(model).__name__, "node": os.environ["EDGEWISE_NODE"]}


edgewise.serve(classify)
