"""Sends 20 images a second until the file "stop" appears, and prints who classified each.

It exits at the first call that fails, or whose answer is not what the same model gives here.
"""

import itertools
import pickle
import sys
import time
from pathlib import Path

from sklearn.datasets import load_digits

import edgewise

images, digits = (part[1::2] for part in load_digits(return_X_y=True))
models = [pickle.loads(file.read_bytes()) for file in Path().glob("*.pickle")]
expected = {type(model).__name__: model.predict(images) for model in models}

with edgewise.Client() as client:
    for index in itertools.cycle(range(len(images))):
        if Path("stop").exists():
            break
        answer = client.call("digits", images[index].astype("uint8").tobytes(), retries=1)
        if answer["digit"] != expected[answer["model"]][index]:
            sys.exit(f"image {index} got the wrong answer {answer}")
        verdict = "right" if answer["digit"] == digits[index] else "wrong"
        print(answer["model"], answer["node"], verdict, flush=True)
        time.sleep(0.05)
