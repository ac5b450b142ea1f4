p = program("mix")
A, Y, X = 0, 16, 1024
AFTER = [9999.0] * 4  # Other data, which must not change.

def mix(a, x, y):
    p.write(A, [a], "f32")
    p.write(X, x + [255] * 4, "u8")
    p.write(Y, y + AFTER, "f32")
    p.call(arg = len(x))
    return p.read(Y, len(y) + len(AFTER), "f32")

a, x, y = 0.5, [10, 20, 255], [1.0, 2.0, 3.0]
print("a =", a, " x =", x, " y =", y)
print("y becomes", mix(a, x, y)[:3])

for n in [3, 0, 1, 31, 32, 33] + rand_ints(1, 65, 200):
    a, x, y = rand_floats(1, 0.1, 2)[0], rand_ints(n, 1, 256), rand_floats(n, 0, 100)
    want = [a * x[i] + y[i] for i in range(n)] + AFTER
    if not expect(mix(a, x, y), want, sprintf("y, with n = %d and a = %g", n, a),
                  rel = 1e-5, input = zip(x, y) + AFTER):
        break
