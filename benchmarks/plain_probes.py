"""This is the plain scikit-learn script that an audit of a file of embeddings is timed against.

It takes a table, its embeddings and the secret columns, and cross-validates one linear probe for each column.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main() -> None:
    table, embeddings = pd.read_csv(sys.argv[1]), np.load(sys.argv[2])
    for name in sys.argv[3:]:
        probe = RidgeCV() if pd.api.types.is_numeric_dtype(table[name]) else LogisticRegression(max_iter=1000)
        print(name, cross_val_score(make_pipeline(StandardScaler(), probe), embeddings, table[name]).mean())


if __name__ == "__main__":
    main()
