p = program("squares")

def check(values):
    p.write(0, values)
    p.call(arg = len(values))
    expect(p.read(0, len(values)), [v * v for v in values], "the squares of %d" % len(values), input = values)

def check_random(n):
    check(rand_ints(n, 2, 1000))

case("one number", check_random, 1)
case("two warps", check_random, 64, points = 3)
