def mirror(pixels, width, height, block = (16, 8), show = False):
    before = buffer(pixels, "u8")
    after = buffer([0] * len(pixels), "u8")
    if show:
        image(after, 0, width, height, "gray8")
        image(before, 0, width, height, "gray8")
    grid = ((width + block[0] - 1) // block[0], (height + block[1] - 1) // block[1])
    kernel("mirror").launch(grid, block, args = [before, after, width, height])
    return after.read()

def rows(pixels, width):
    return [pixels[i:i + width] for i in range(0, len(pixels), width)]

def landscape(x, y):
    """A sun on the left, above a hill that rises to the right."""
    if (x - 12) * (x - 12) + (y - 9) * (y - 9) < 36:
        return 255
    return 60 if y > 28 - x * x // 150 else 200 - 2 * y

for row in rows(mirror(range(1, 16), 5, 3, block = (4, 2)), 5):
    print(row)
mirror([landscape(x, y) for y in range(30) for x in range(50)], 50, 30, show = True)

for width, height in [(5, 3), (1, 1), (16, 8), (3, 20), rand_ints(2, 17, 30)]:
    pixels = rand_ints(width * height, 1, 256)
    want = [row[::-1] for row in rows(pixels, width)]
    if not expect(rows(mirror(pixels, width, height), width), want,
                  "the pixels, %d wide and %d high" % (width, height)):
        break
