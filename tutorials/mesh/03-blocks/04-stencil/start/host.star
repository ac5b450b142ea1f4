p = program("stencil")
N, IN, OUT = 0, 1024, 2048
PIECE, UNTOUCHED = 64, 9999

def stencil(words):
    n = len(words)
    p.write(N, [n])
    p.write(IN - 4, [UNTOUCHED] + words + [UNTOUCHED])
    p.write(OUT, [UNTOUCHED] * (n + 1))
    for first in range(0, n, PIECE):
        p.call(arg = first)
    return p.read(OUT, n + 1)

print("[5, 1, 4, 2] gives", stencil([5, 1, 4, 2])[:4])

for n in [1, 2, 63, 64, 65, 128] + rand_ints(1, 130, 192):
    words = rand_ints(n, 1, 100)
    padded = [0] + words + [0]
    triples = [padded[i:i + 3] for i in range(n)]
    want = [sum(triple) for triple in triples]
    if not expect(stencil(words), want + [UNTOUCHED],
                  "the sums, with n = %d" % n, input = triples + [[]]):
        break
