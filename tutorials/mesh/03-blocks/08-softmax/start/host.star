p = program("softmax")
IN, OUT = 0, 512
UNTOUCHED = 9999

def softmax(scores):
    p.write(IN, scores + [UNTOUCHED], "f32")
    p.write(OUT, [UNTOUCHED] * (len(scores) + 1), "f32")
    p.call(arg = len(scores))
    return p.read(OUT, len(scores) + 1, "f32")

shares = softmax([101, 103, 102])[:3]
print("[101, 103, 102] gives", [round(share, 2) for share in shares])

tests = [(rand_floats(n, -4, 4), "near 0") for n in [1, 32, 33, 64]]
for middle in [1000, -1000]:
    n = rand_ints(1, 34, 64)[0]
    tests.append((rand_floats(n, middle - 4, middle + 4), "near %d" % middle))
tests.append((rand_floats(40, -4, 4) + [500], "of which the last is huge"))

for scores, kind in tests:
    largest = max(scores)
    weights = [math.exp(x - largest) for x in scores]
    total = sum(weights)
    want = [w / total for w in weights] + [UNTOUCHED]
    what = "the shares of %d scores %s" % (len(scores), kind)
    if not expect(softmax(scores), want, what, rel = 1e-3, abs = 1e-7, input = scores):
        break
