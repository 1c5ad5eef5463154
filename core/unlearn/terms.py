"""This module defines the terms that the Unlearning page uses."""

TERMS = {
    "Unlearning": "Changing a trained model so that it behaves as if some people had never been in its training data.",
    "Retraining|retrained": "Training a new model from nothing, without those who withdrew. It truly forgets, and is "
    "slow.",
    "Client|clients": "One of the organisations that train the model together, without pooling their rows.",
    "FedAvg|round|rounds": "In each round of federated training, every client improves the model on its own rows, and "
    "the server averages their versions.",
    "F1": "A score for the model's yes answers, from 0 to 1. It is high when they are both right and complete.",
    "Recall|TPR": "The share of the true yes cases that the model finds.",
    "Precision|PPV": "The share of the model's yes answers that are right.",
    "Gap|residual": "How far a model's answers are from those of the retrained model, in percentage points.",
    "Retraining variance": "The gap between two honest retrainings. No method can be expected to come closer.",
    "Membership attack": "An attack that tells from a model's answers whether a person was in its training data.",
    "Shadow models": "Models that the attacker trains itself, to learn how a person's presence changes the answers.",
    "Planted people|canaries": "Odd, made-up people whom we add to the training data, because they are easy to find.",
    "Fine-tuning": "A method that goes on training, with only those who stayed.",
    "Gradient|gradients": "The direction in which training would change the model next.",
    "Gradient ascent": "A method that runs training backwards on those who withdrew.",
    "Gradient difference": "Gradient ascent on those who withdrew, together with training on those who stayed.",
    "KL minimisation": "Gradient ascent that keeps the answers for everyone else near what they were.",
    "Newton step": "A method that works out how those who withdrew moved the model, and undoes that in one jump.",
    "Tuning|tuned|untuned": "Tuning stops a method once those who withdrew look like strangers to the model.",
    "Collapsed": "A model has collapsed when it is little better than one fixed answer.",
    "Logistic regression": "A simple model that gives each fact a weight, and adds them up.",
    "Random forest|shard|shards": "A model of many decision trees. Each learns from one shard, a slice of the people.",
}
