"""This module defines the terms that the Privacy Cliff page uses."""

TERMS = {
    "Embedding|embeddings": "The list of numbers that a model computes from one row of a table. It is often shared in "
    "place of the row, because nobody can read it by eye.",
    "Attribute|attributes": "One fact about a person, such as their age. It is one column of the table.",
    "K": "How many ordinary facts the attacker knows about a person beforehand.",
    "Hidden attribute|hidden attributes": "A secret that the attacker tries to read, such as a person's occupation.",
    "Reference rows": "Rows of other people, real or made up, from which the attacker learns.",
    "Support rows": "The private rows that the model keeps as its examples. The attacker never sees them.",
    "Query|queries": "A row that the attacker sends to the model, to see its embedding.",
    "Encoder": "The model that turns a row into its embedding.",
    "Decoder|decoders": "The attacker's own model, which learns to turn an embedding back into a secret.",
    "Cascade Probing": "The paper's attack. It reads the easiest secret, fills it in, and goes on to the next.",
    "Joint Probing": "An attack that reads all of the secrets at once.",
    "DirectOpt|WGAN|TabSyn|UIFV": "Four attacks that the paper compares with its own. Three search for a row with a "
    "matching embedding, and UIFV learns the way back.",
    "Cliff": "A jump of ten points or more in what is read, once the attacker knows one fact.",
    "NMAE": "The typical error in a secret number, as a share of that column's range. Lower is worse for privacy.",
    "Advantage": "The share of the baseline's mistakes that an attack no longer makes.",
    "Inference": "Reading a secret from an embedding, whoever it belongs to.",
    "Linkability|linkage": "Finding a named person's embedding among all that were released, which carry no names.",
    "Probe|probes": "A simple attack, which learns one rule from the embedding's numbers to a secret.",
    "Singling out": "Recovering enough of a row to describe one person and nobody else.",
    "Noise": "Random amounts that are added to every shared number. At 1 they are as large as the numbers' own spread.",
    "Erasure": "A defence that removes the directions in which an embedding moves with a secret.",
    "Balanced accuracy": "Accuracy in which rare values count as much as common ones.",
    "Task AUC": "How useful the embedding still is for its real purpose, from 0.5 (useless) to 1.",
    "Regime|Shadow|Few-Shot|Zero-Shot": "What the attacker learns from: many real rows (Shadow), 30 real rows "
    "(Few-Shot), or only the columns' names and ranges (Zero-Shot).",
    "TabPFN|TabICL|TabDPT|Mitra": "Four kinds of model that are made for tables. The small ones here were trained by "
    "us.",
    "Sentence encoder|sentence encoders|MiniLM|E5": "A model that turns a text into an embedding, for search. MiniLM "
    "and E5 are widely used public ones. Here each row is written as a sentence first.",
    "PCA": "A defence that keeps only the embedding's main directions.",
    "Distillation": "A defence that releases the numbers of a smaller model, which has learned to imitate the first.",
    "Clipped noise": "Noise that is added after the embedding's size has been capped.",
}
NOTE_TERMS = {
    "Embedding|embeddings|vector|vectors": "The list of numbers that an encoder computes from a text. Texts that mean "
    "much the same have vectors that point much the same way.",
    "Encoder|MiniLM|E5": "A model that turns a text into a vector. MiniLM and E5 are widely used public ones.",
    "Key words|content words|word recall": "The words of a text other than small ones such as “the” and “my”. Word "
    "recall "
    "is the share of them that is among the attacker's guesses.",
    "Names matched|identifier|identifiers": "The attacker has a list of 100 names or numbers, and picks the one that "
    "is "
    "in the text. A guess is right once in a hundred.",
    "Search results kept": "The share of a query's ten best texts that are still its ten best behind the defence.",
    "Redaction": "Taking names, numbers and chosen phrases out of a text before it is embedded.",
    "Sigma": "The typical size of the random number that is added to each of a vector's numbers, in units of their "
    "spread.",
    "PCA": "A defence that keeps only the main directions in which the vectors differ.",
    "Int8|binary": "Two ways in which stores save space: one byte for each number, or only its sign.",
    "Chunk|chunks": "A piece of a long text, short enough for the encoder to read it whole.",
    "Control": "The same attack without any defence, on notes in which we planted the secret. It shows that the "
    "attack works.",
    "Banking77": "A public set of 13,083 short questions of a bank's customers.",
}
