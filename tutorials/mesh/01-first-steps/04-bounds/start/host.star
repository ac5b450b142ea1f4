p = program("twice")
ROOM = 24

def padded(numbers):
    """Fills the rest of the view with other data, which must not change."""
    return numbers + [9999] * (ROOM - len(numbers))

def twice(numbers):
    p.write(0, padded(numbers))
    p.call(arg = len(numbers))
    return p.read(0, ROOM)

print("before:", padded([5, 6, 7]))
print("after: ", twice([5, 6, 7]))

for n in [3, 0, 1, 23, 24] + rand_ints(1, 4, 20):
    numbers = rand_ints(n, 1, 1000)
    want = padded([2 * x for x in numbers])
    if not expect(twice(numbers), want,
                  "the view, with n = %d" % n, input = padded(numbers)):
        break
