"""Makes model.safetensors: pip install numpy safetensors, then python train.py.

The model learns a few lists of words by heart, one letter at a time. The run is seeded,
but another machine's matrix products may round differently, and so give other last bits.
"""
import numpy as np
from safetensors.numpy import save_file

ALPHABET = " abcdefghijklmnopqrstuvwxyz.,'?-"
VOCAB, CONTEXT, DIM, HEADS, HIDDEN = 32, 24, 32, 4, 64
LISTS = [
    "one two three four five six seven eight nine ten",
    "monday tuesday wednesday thursday friday saturday sunday",
    "mercury venus earth mars jupiter saturn uranus neptune",
    "red orange yellow green blue indigo violet",
    "lane warp block grid",
]
SHAPES = {
    "embedding": (VOCAB, DIM), "position": (CONTEXT, DIM), "query": (DIM, DIM), "key": (DIM, DIM), "value": (DIM, DIM),
    "output": (DIM, DIM), "up": (HIDDEN, DIM), "down": (DIM, HIDDEN), "unembedding": (VOCAB, DIM),
}

# A text starts at each word, and goes round its list.
texts = [" ".join((words * 9)[i:])[:CONTEXT + 1] for words in map(str.split, LISTS) for i in range(len(words))]
tokens = np.array([[ALPHABET.index(letter) for letter in text] for text in texts])
given, wanted = np.eye(VOCAB)[tokens[:, :-1]], np.eye(VOCAB)[tokens[:, 1:]]
future = np.triu(np.full((CONTEXT, CONTEXT), -np.inf), 1)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def norm(x):
    """Returns x normalised, and the function that takes a gradient back through that."""
    size = np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
    y = x / size
    return y, lambda d: (d - y * (d * y).mean(-1, keepdims=True)) / size


def split(x):
    return x.reshape(len(x), CONTEXT, HEADS, -1).swapaxes(1, 2)


def join(x):
    return x.swapaxes(1, 2).reshape(len(x), CONTEXT, DIM)


def gradients(w):
    x = given @ w["embedding"] + w["position"]
    h1, back1 = norm(x)
    q, k, v = (split(h1 @ w[name].T) for name in ("query", "key", "value"))
    scale = (DIM / HEADS) ** -0.5
    attention = softmax(q @ k.mT * scale + future)
    mixed = join(attention @ v)
    x = x + mixed @ w["output"].T
    h2, back2 = norm(x)
    hidden = np.maximum(h2 @ w["up"].T, 0)
    h3, back3 = norm(x + hidden @ w["down"].T)

    grads = {}

    def back(name, inputs, d):
        grads[name] = np.tensordot(d, inputs, ([0, 1], [0, 1]))
        return d @ w[name]

    dx = back3(back("unembedding", h3, (softmax(h3 @ w["unembedding"].T) - wanted) / tokens.size))
    dx = dx + back2(back("up", h2, back("down", hidden, dx) * (hidden > 0)))
    dmixed = split(back("output", mixed, dx))
    da = dmixed @ v.mT
    ds = attention * (da - (da * attention).sum(-1, keepdims=True)) * scale
    dx = dx + back1(back("query", h1, join(ds @ k)) + back("key", h1, join(ds.mT @ q)) + back("value", h1, join(attention.mT @ dmixed)))
    return grads | {"embedding": np.tensordot(given, dx, ([0, 1], [0, 1])), "position": dx.sum(0)}


random = np.random.default_rng(1)
weights = {name: random.normal(0, shape[1] ** -0.5, shape) for name, shape in SHAPES.items()}
mean, square = dict.fromkeys(SHAPES, 0), dict.fromkeys(SHAPES, 0)
STEPS = 600
for step in range(STEPS):
    for name, grad in gradients(weights).items():
        # RMSprop with momentum, at a falling rate.
        mean[name], square[name] = 0.9 * mean[name] + 0.1 * grad, 0.99 * square[name] + 0.01 * grad * grad
        weights[name] -= 0.01 * (1 - step / STEPS) * mean[name] / (np.sqrt(square[name]) + 1e-8)

save_file({name: values.astype(np.float16) for name, values in weights.items()}, "model.safetensors")
