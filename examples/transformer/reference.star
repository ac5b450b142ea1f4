# The same model in plain loops and doubles, to hold the kernel to.

def dot(a, b):
    total = 0.0
    for x, y in zip(a, b):
        total += x * y
    return total

def times(matrix, x):
    return [dot(row, x) for row in matrix]

def plus(a, b):
    return [x + y for x, y in zip(a, b)]

def normalise(x):
    size = math.sqrt(dot(x, x) / len(x) + 1e-5)
    return [value / size for value in x]

def softmax(scores):
    largest = max(scores)
    powers = [math.exp(score - largest) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]

def rows_of(tensor):
    rows, columns = tensor.shape
    return [list(tensor[row * columns:(row + 1) * columns]) for row in range(rows)]

def logits_of(tensors, heads, tokens):
    """Returns a row of scores for what follows each of the tokens."""
    w = {name: rows_of(tensor) for name, tensor in tensors.items()}
    keys, values, logits = [], [], []
    for position, token in enumerate(tokens):
        x = plus(w["embedding"][token], w["position"][position])
        normal = normalise(x)
        query = times(w["query"], normal)
        keys.append(times(w["key"], normal))
        values.append(times(w["value"], normal))

        mixed, size = [], len(x) // heads
        for start in range(0, len(x), size):
            end = start + size
            scores = [dot(query[start:end], key[start:end]) for key in keys]
            shares = softmax([score / math.sqrt(size) for score in scores])
            mixed += [dot(shares, [v[i] for v in values]) for i in range(start, end)]
        x = plus(x, times(w["output"], mixed))

        hidden = [max(value, 0.0) for value in times(w["up"], normalise(x))]
        x = plus(x, times(w["down"], hidden))
        logits.append(times(w["unembedding"], normalise(x)))
    return logits
