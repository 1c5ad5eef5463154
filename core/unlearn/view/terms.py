"""This module defines the terms that the Unlearning page uses."""

TERMS = {
    "Unlearning": "Changing a trained model so that it behaves as if some people had never been in its training data.",
    "Retraining|retrained": "Training a new model from nothing, without those who withdrew. It truly forgets.",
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
    "SCRUB": "A method that moves away from the model's old answers on those who withdrew, and then repairs the rest. "
    "Ours is a simpler variant of it.",
    "Shrinking": "A method that scales all of the model's weights down, and then trains briefly with those who stayed.",
    "Stopping early": "Ending training at the point where the model does best on people that it has not seen.",
    "Private training|DP-SGD": "Training with differential privacy: each person's influence is capped, and noise hides "
    "what is left of it.",
    "Epsilon": "A proven limit on how much one person can change the trained model. Smaller is more private.",
    "Named with confidence|false alarms": "The attacker names a person only when it is so sure that it would wrongly "
    "name just 1 in 100 strangers. So 1 in 100 is no leak at all.",
    "Insider": "An attacker who knows the rows of everyone else in the training data.",
    "FedEraser": "A method that starts over without those who withdrew, and replays a shorter form of the training.",
    "Control|controls": "The same test with the same people left in the training data. If the attack misses them there "
    "too, its failure shows nothing.",
    "Right picks": "The attacker sees one person who withdrew and one who never took part, and picks the one who was "
    "in the training data. A coin is right 50 times in 100.",
    "Right answers|balanced accuracy": "The share of new people for whom the model is right, with each outcome "
    "counting equally. With two outcomes, guessing gets 50 in 100.",
    "Still found|not found|cannot tell|traces remain": "Still found: an attack picks out those who withdrew. Traces "
    "remain: only an insider does, or only unusual people are found. Not found: every attack fails, though it finds "
    "them without the method. Cannot tell: the attacks fail either way.",
    "Neural network|memorises": "A model with many adjustable weights. Trained for long on few people, it learns each "
    "of them by heart.",
    "Tuning|tuned|untuned": "Trying a method's settings on people held back for that purpose, and keeping the best. "
    "If none helps, tuning chooses to do nothing.",
    "Standard": "The test that ends the count of a method's rounds: those who withdrew have lost their edge over "
    "strangers, and the model is about as good as the retrained one.",
    "Collapsed": "A model has collapsed when it is little better than one fixed answer.",
    "Logistic regression": "A simple model that gives each fact a weight, and adds them up.",
    "Random forest|shard|shards": "A model of many decision trees. Each learns from one shard, a slice of the people.",
}
