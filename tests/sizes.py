"""The smallest runs that still pass through every part of a study."""

IMAGES = {
    "device": "cpu",
    "train_images": 100,
    "test_images": 60,
    "rounds": 2,
    "decoder_images": 50,
    "decoder_epochs": 2,
    "gradients": 60,
    "attackers": ["published", "strong"],
    "labelled": [10, 40],
}
TINY = {
    "cliff": {"device": "cpu", "dataset": "heart", "hidden": [16], "queries": 100, "denoiser_width": 8}
    | {"attacks": ["cascade", "joint", "direct_opt", "wgan", "tabsyn", "uifv"], "faults": [1e-4], "search_steps": 2}
    | dict.fromkeys(("epochs", "joint_epochs", "strong_epochs", "surrogate_epochs", "prior_epochs"), 2)
    | dict.fromkeys(("noise", "pca", "distillation", "clipped_noise"), (0.5,)),
    "cut": IMAGES | {"methods": ["centralized", "fl", "sl", "sflv1", "sflv2"], "sflv2_cuts": [2], "simulator_steps": 2},
    "noise": IMAGES
    | {"rounds": 1, "decoder_epochs": 1, "sigmas": [0, 1], "bottleneck": [8]}
    | dict.fromkeys(("clipped_noise", "nopeek", "gradient_noise", "max_norm", "marvell"), (1,)),
    "unlearn": {"device": "cpu", "dataset": "german", "repeats": 2, "rates": [0.05, 0.2], "rounds": 5},
}
