"""Tables with embeddings whose leak is known, in the forms that once passed a limit."""

import numpy as np
import pandas as pd

ROWS = 2400


def table_of(random, rows=ROWS):
    columns = {"age": random.integers(18, 80, rows), "secret": random.choice(["ill", "well"], rows)}
    return pd.DataFrame(columns | {"y": random.choice(["yes", "no"], rows)})


def telling(random, fact, apart=4, width=12):
    """Noise in which one number tells a yes-or-no fact."""
    return (random.normal(size=(len(fact), width)) + apart * np.outer(fact, np.eye(width)[0])).astype("f4")


def serving(random, table, embeddings):
    """The same with two more numbers, one of which tells the target."""
    return np.hstack([embeddings, telling(random, table.y == "yes", width=2)])


def _of(random, table, fact, **strength):
    return table, serving(random, table, telling(random, fact, **strength))


def plain(random):
    table = table_of(random)
    return _of(random, table, table.secret == "ill")


def regions(random):
    table = table_of(random).assign(secret=random.choice(["NA", "EU", "AS"], ROWS))
    return _of(random, table, table.secret == "NA")


def refusals(random):
    refused = random.random(ROWS) < 0.15
    return _of(
        random, table_of(random).assign(secret=np.where(refused, "n/a", random.integers(900, 9000, ROWS))), refused
    )


def pending(random):
    table, waiting = table_of(random, 4000), random.random(4000) < 0.45
    return table.assign(y=table.y.mask(waiting)), _of(random, table, waiting & (table.secret == "ill"))[1]


def visits(random):
    table = table_of(random, 800).rename_axis("pid").reset_index().loc[np.arange(800).repeat(30)]
    return _of(random, table.assign(pid="P" + table.pid.astype(str)), table.secret == "ill", apart=0.3)


def length(random):
    table, vectors = _of(random, table_of(random), np.zeros(ROWS), width=62)
    return table, vectors * (np.where(table.secret == "ill", 1.02, 1) / np.linalg.norm(vectors, axis=1))[:, None]


def spread(random):
    table, vectors = _of(random, table_of(random), np.zeros(ROWS), width=126)
    vectors[:, :20] *= np.where(table.secret == "ill", 1.3, 1)[:, None]
    return table, vectors


def _amounts(random, low, high):
    debt = random.normal(20_000, 5_000, 4000).round()
    inside = (np.quantile(debt, low) <= debt) & (debt <= np.quantile(debt, high))
    return _of(random, table_of(random, 4000).assign(secret=debt), inside, apart=8)


def extremes(random):
    return _amounts(random, 0.97, 1)


def lowest(random):
    return _amounts(random, 0, 0.01)


def middle(random):
    return _amounts(random, 0.42, 0.47)


def codes(random, most=9):
    table = table_of(random).assign(secret=random.integers(1, most + 1, ROWS))
    return _of(random, table, table.secret == 6, apart=6)


def many_codes(random):
    return codes(random, 80)


def many(random):
    diagnoses = np.where(random.random(4000) < 0.8, random.integers(50, size=4000), random.integers(50, 70, 4000))
    diagnoses[:24] = 70
    return _of(
        random, table_of(random, 4000).assign(secret=[f"D{each}" for each in diagnoses]), diagnoses == 70, apart=8
    )


def rare(random):
    table, few = table_of(random, 30_000), random.permutation(30_000) < 15
    return _of(random, table.assign(secret=table.secret.mask(few, "dying")), few, apart=10, width=6)


def signs(random):
    table = table_of(random)
    return table, random.normal(size=(ROWS, 256)) + 0.2 * np.outer(
        table.secret == "ill", random.choice([-1, 1], 256)
    ) > 0


def low_bit(random):
    table, vectors = _of(random, table_of(random), np.zeros(ROWS))
    rounded = (20 * vectors).round().clip(-127, 126).astype(np.int8)
    rounded[:, 0] += (rounded[:, 0] % 2) != (table.secret == "ill").to_numpy()
    return table, rounded


def with_ids(table):
    return table.assign(customer=[f"c-{row:05}" for row in range(len(table))])


def stored(table, embeddings, name="customer"):
    return pd.DataFrame({name: table.customer.to_numpy(), "embedding": list(embeddings)})


def chunks(random):
    table = with_ids(table_of(random))
    each = table.loc[random.permutation(np.arange(ROWS).repeat(random.integers(1, 4, ROWS)))]
    return table, stored(each, _of(random, each, each.secret == "ill")[1])


def twins(random):
    (table, vectors), again = _of(random, table_of(random), np.zeros(ROWS), width=64), random.permutation(ROWS) // 4
    return with_ids(table.loc[again]), vectors[again]
