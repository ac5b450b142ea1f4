p = program("squares")

def handed_in():
    return p.read(0, 32)

print("the result:", p.call(arg = 7))
print("handed in:", handed_in())

for arg in [7, 0] + rand_ints(2, 1, 1000):
    p.call(arg = arg)
    want = [(arg + t) * (arg + t) for t in range(32)]
    if not expect(handed_in(), want, "the squares, with arg = %d" % arg):
        break
