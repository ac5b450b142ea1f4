p = program("fold")
SUM, IN, CELLS = 0, 64, 64

def gpu_sum(values):
    p.write(IN, values, "f32")
    p.call(arg = len(values))
    return p.read(SUM, 1, "f32")[0]

# The same tree on the host. f32 rounds as the GPU does.
def fold(values):
    cells = values + [0] * (CELLS - len(values))
    while len(cells) > 1:
        half = len(cells) // 2
        cells = [f32(cells[t] + cells[t + half]) for t in range(half)]
    return cells[0]

# Nine digits tell any two floats apart.
def digits(x):
    return sprintf("%.9g", x)

print("16777216 and 63 ones make 16777279; got",
      digits(gpu_sum([16777216] + [1] * 63)))

for n in [0, 1, 31, 32, 33, 63] + [64] * 12:
    values = [f32(x * x * x) for x in rand_floats(n, -20, 20)]
    got, want = gpu_sum(values), fold(values)
    what = "the folded sum to its last digit, with n = %d" % n
    if not expect(digits(got), digits(want), what, input = values):
        break
