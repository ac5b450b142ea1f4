CURVE, TRIMS, READINGS, DEGREES, UNTOUCHED = 0, 64, 1024, 2048, -999.0

p = program("thermometers")

def interpolate(curve, reading):
    k, rest = reading // 100, reading % 100
    return curve[k] + rest / 100 * (curve[k + 1] - curve[k]) if rest else curve[k]

def convert(curve, trims, readings):
    n = len(readings)
    p.write(CURVE, curve, "f32")
    p.write(TRIMS, trims, "f32")
    p.write(READINGS, readings)
    p.write(DEGREES, [UNTOUCHED] * (n + 1), "f32")
    p.call(arg = n)
    degrees = p.read(DEGREES, n + 1, "f32")
    want = [interpolate(curve, r) + trims[i % 4] for i, r in enumerate(readings)]
    expect(degrees, want + [UNTOUCHED],
           "the degrees, with n = %d" % n, abs = 0.001, input = readings + [None])
    return degrees[:n]

readings = [0, 250, 700]
print("readings", readings)
print("degrees ", convert([-10, 1, 10, 18, 25, 31, 36, 40], [0, 0, 0, 0], readings))

for n in [0, 1, 63, 64, 65] + rand_ints(1, 130, 250):
    readings = [700, 699, 600, 0] + rand_ints(n, 0, 701)
    convert(sorted(rand_floats(8, -20, 50)), rand_floats(4, -1, 1), readings[:n])
