p = program("matmul")
N, A, B, OUT = 0, 2048, 4096, 6144
TILE, UNTOUCHED = 8, 99999

def multiply(a, b, n):
    p.write(N, [n])
    p.write(A, a)
    p.write(B, b)
    p.write(OUT, [UNTOUCHED] * (n * n + 1))
    across = (n + TILE - 1) // TILE
    for tile in range(across * across):
        p.call(arg = tile)
    return p.read(OUT, n * n + 1)

got = multiply([1, 2, 3, 4], [5, 6, 7, 8], 2)[:4]
print("[1, 2, 3, 4] times [5, 6, 7, 8] is [19, 22, 43, 50]; got", got)

for n in [1, 7, 8, 9, 17]:
    a, b = rand_ints(n * n, 1, 10), rand_ints(n * n, 1, 10)
    want = [sum([a[row * n + k] * b[k * n + col] for k in range(n)])
            for row in range(n) for col in range(n)]
    if not expect(multiply(a, b, n), want + [UNTOUCHED],
                  "the product, with n = %d" % n, input = {"A": a, "B": b}):
        break
