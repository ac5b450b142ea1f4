p = program("add")
IN, OUT = 0, 128
BLANK = 9999

def add(numbers, arg):
    p.write(IN, numbers)
    p.write(OUT, [BLANK] * 32)
    p.call(arg = arg)
    return p.read(OUT, 32)

tens = [10 * t for t in range(32)]
print("input:", tens)
print("plus 5:", add(tens, 5))

tests = [(rand_ints(32, 0, 1000), arg) for arg in [0] + rand_ints(1, 6, 100)]
for numbers, arg in [(tens, 5)] + tests:
    want = [x + arg for x in numbers]
    if not expect(add(numbers, arg), want,
                  "the output, with arg = %d" % arg, input = numbers):
        break
