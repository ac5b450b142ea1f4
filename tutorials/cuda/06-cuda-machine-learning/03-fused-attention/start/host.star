D = 32

def flat(vectors):
    return [number for vector in vectors for number in vector]

def attention(queries, keys, values):
    Q, K = buffer(flat(queries), "f32"), buffer(flat(keys), "f32")
    V, out = buffer(flat(values), "f32"), buffer([-999] * len(Q), "f32")
    kernel("attention").launch(len(queries), D, args = [Q, K, V, out, len(keys)])
    return out.read()

def reference(query, keys, values):
    scores = [sum([q * k for q, k in zip(query, key)]) / math.sqrt(D) for key in keys]
    top = max(scores)
    weights = [math.exp(score - top) for score in scores]
    total = sum(weights)
    return [sum([w * v[d] for w, v in zip(weights, values)]) / total for d in range(D)]

# The scores lie near 0, near 900, and near -900. The first may be far below the rest.
for n, lift, first in [(5, 0, 0), (60, 160, 0), (60, -160, -160)]:
    queries = [[32] + rand_floats(D - 1, -2, 2) for _ in range(4)]
    keys = [[lift] + rand_floats(D - 1, -2, 2) for _ in range(n)]
    keys[0][0] = first
    values = [rand_floats(D, -1, 1) for _ in range(n)]
    got = attention(queries, keys, values)
    want = flat([reference(query, keys, values) for query in queries])
    print(sprintf("%d keys: got %.3f first, and want %.3f", n, got[0], want[0]))
    if not expect(got, want, "the mixes of %d values" % n, abs = 0.005):
        break
