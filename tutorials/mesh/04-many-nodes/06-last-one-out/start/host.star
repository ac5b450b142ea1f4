p = program("total")
PIECES, TOTAL, PART, IN = 0, 8, 12, 60

# Sums pieces of 64 floats. It never clears done.
def total(values):
    pieces = len(values) // 64
    p.write(PIECES, [pieces])
    p.write(TOTAL, [-1] * 13, "f32")
    p.write(IN, values, "f32")
    for ticket in [p.publish(arg = piece) for piece in range(pieces)]:
        p.wait(ticket)
    return p.read(TOTAL, 1, "f32")[0]

print("192 halves make 96.0; got", total([0.5] * 192))

for pieces in [1, 2, 4, 5, 12] + rand_ints(1, 6, 12):
    values = rand_floats(64 * pieces, 0, 100)
    got = total(values)
    parts, want = p.read(PART, pieces, "f32"), 0
    for part in parts:
        want = f32(want + part)
    size = ", with pieces = %d" % pieces
    if not (expect(got, want, "the parts added in order" + size, input = parts) and
            expect(sum(parts), sum(values),
                   "the sum of the parts" + size, rel = 1e-4)):
        break
