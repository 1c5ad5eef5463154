"""This module defines the terms that both split-learning pages use, for photos and for text."""

TERMS = {
    "Activations|activation": "The numbers that come out of a layer of a network. They are what the device sends. Each "
    "grey tile draws one channel of them, with large numbers in white.",
    "Cut|cut layer|cuts": "The place where the network is split. The device runs the layers before it, and the server "
    "runs the rest.",
    "Network|networks|ResNet-18": "A model made of layers, each of which passes numbers to the next. ResNet-18 is a "
    "common one for photos. Its width is the number of channels in its first layer.",
    "Split learning": "A way to train a network in two halves, so that a device never has to send its photos.",
    "Client|clients": "The party that holds the photos and runs the first layers, such as your phone or a hospital.",
    "Label|labels": "The right answer for a photo, such as cat or ship. It can be a secret too, such as a diagnosis.",
    "Gradient|gradients": "The server's reply for each photo during training. It tells the device how to adjust its "
    "layers, and depends on the right answer.",
    "Decoder|decoders": "The attacker's own network, which learns to turn activations back into photos.",
    "Probe|probes": "The attacker's own model, which learns from a few known labels to read the others from gradients.",
    "PSNR|dB": "How close a rebuilt photo is, pixel by pixel, in decibels (dB). Each 6 dB more halves the error, and "
    "from about 35 dB a copy looks perfect.",
    "SSIM|likeness": "How alike two photos are in their structure. It is 1, or 100%, for identical photos.",
    "Mean image": "The average of all photos. It is the best answer of a server that receives nothing.",
    "Sigma": "The typical size of the random number that the device adds to each activation before sending it.",
    "Clipping|clipped noise|clipped": "A cap on the size of the activations, so that they cannot outgrow the noise.",
    "Frontier|best trade-offs": "The defences that no other beats on both counts: more right answers and a smaller "
    "leak.",
    "Bottleneck|bottlenecks": "A defence that sends less. The device squeezes its activations into a few numbers, "
    "which both sides have learned to use for the task, and adds a little noise.",
    "Denoiser|adapts": "The server trains a small network that takes the noise out of what it gets, so that its "
    "answers suffer less. The attacker may learn from the noise, so the server may too.",
    "NoPeek": "A defence that trains the device's layers to keep less of the photo.",
    "Marvell|max_norm": "Two defences that add noise to the gradients, to hide the labels.",
    "Norm attack|direction attack": "Two simple attacks that tell two groups of labels apart, by a gradient's length "
    "and by its direction.",
    "FL|FedAvg": "Federated learning. Each client trains a whole copy of the network, and the copies are averaged.",
    "SL|SFLV1|SFLV2": "Three kinds of split learning. In SL the clients take turns. In SFLV1 both halves are averaged "
    "after each round, and in SFLV2 only the clients' half is.",
    "Round|rounds": "One pass of training over every client's photos.",
    "ImageNet|DINOv2": "ImageNet is a large public set of photos, on which many networks in use were trained. DINOv2 "
    "is a public network that finds similar photos.",
    "BSDS500": "A public set of 500 everyday photos, from the University of California, Berkeley.",
    "CIFAR-10": "A public set of 60,000 small photos of ten kinds of animals and vehicles.",
}
TEXT_TERMS = {
    "Language model|DistilGPT2|GPT-2": "A network that predicts the next word of a text, such as DistilGPT2.",
    "Block|blocks": "One of a language model's layers. Each passes a list of numbers for every token to the next.",
    "Token|tokens": "A word or a piece of one. A language model reads a text as a row of tokens.",
    "State|states|activations": "The numbers that come out of a block for one token. They are what the device sends. "
    "Each column of grey cells draws the first few for one token.",
    "Cut|cut layer|cuts": TERMS["Cut|cut layer|cuts"],
    "Client|clients": "The party that holds the sentence and runs the first blocks, such as your phone.",
    "Planted": "We end each sentence with a made-up name and a random number. No guess can find those, so an attack "
    "that reads them got them from what was sent.",
    "Sigma": "The typical size of the random number that the device adds to each number before sending it.",
    "Next words|answers": "After each token, the model predicts the next. A prediction is kept if it is the same as "
    "without the defence.",
    "Topics|topic": "What a message is about, such as a lost card. Banking77 has 77 such intents.",
    "Adapts": "The server filters the noise out or, if that is better, reads the sentence back and answers that.",
    "Quantisation": "Rounding each number to a few bits, which makes the traffic smaller.",
    "Banking77": "A public set of 13,083 short questions of a bank's customers.",
}
