"""Results whose numbers a test chooses."""

from dataclasses import replace


def planted(result, metric, value, margin=0.001, **where):
    def plant(row):
        hit = row.metric == metric and all(row[name] == wanted for name, wanted in where.items())
        return replace(row, value=value, low=value - margin, high=value + margin) if hit else row

    return replace(result, rows=[plant(row) for row in result.rows])
