"""The dashboard and the static site open with these words."""

TITLE = "How much does private machine learning give away?"
LEAD = (
    "Sharing numbers in place of rows, splitting a network, adding noise and making a model forget are all offered as "
    "ways to keep data private. Leaklab attacks each one, and shows what comes back. Every result is measured. A "
    "better attack may find more, so no result here means that the data is safe."
)
