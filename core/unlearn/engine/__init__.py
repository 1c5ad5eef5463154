"""This package holds the models, methods and attacks of federated unlearning. They are imported only to compute."""
