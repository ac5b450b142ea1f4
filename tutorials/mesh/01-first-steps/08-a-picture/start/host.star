p = program("ripples")
WIDTH, PIXELS = 0, 16
BLANK = 99
AFTER = [BLANK] * 32  # Other data, which must not change.

def shade(x, y):
    return (x * x + 2 * y * y) // 4 % 256

def paint(width, height):
    p.write(WIDTH, [width, height])
    p.write(PIXELS, [BLANK] * (width * height) + AFTER, "u8")
    p.call()
    return p.read(PIXELS, width * height + len(AFTER), "u8")

pixels = paint(4, 3)
for y in range(3):
    print("row %d:" % y, pixels[4 * y:4 * y + 4])

sizes = [(4, 3), (0, 0), (1, 1), (1, 33), (31, 2), (32, 2), (33, 3)]
for width, height in sizes + [rand_ints(2, 5, 25)]:
    want = [shade(x, y) for y in range(height) for x in range(width)] + AFTER
    if not expect(paint(width, height), want,
                  "the pixels, %d wide and %d high" % (width, height)):
        break

image(p, PIXELS, 64, 48, "gray8")
paint(64, 48)
