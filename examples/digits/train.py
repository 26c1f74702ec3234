"""Trains two models on half of scikit-learn's handwritten digits, and saves them here."""

import pickle
from pathlib import Path

from sklearn.datasets import load_digits
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

images, digits = load_digits(return_X_y=True)
for name, model in {"bayes": GaussianNB(), "svm": SVC(gamma=0.001)}.items():
    Path(f"{name}.pickle").write_bytes(pickle.dumps(model.fit(images[::2], digits[::2])))
