p = program("sum")
IN, OUT, THREADS = 0, 512, 128

# Returns what each thread got.
def node_sum(values):
    p.write(IN, values)
    p.call(arg = len(values))
    return p.read(OUT, THREADS)

got = node_sum([12] + [0] * 31 + [7] + [0] * 31 + [20] + [0] * 31 + [3])
print("the parts are 12, 7, 20 and 3; the four warps got", got[::32])

for n in [0, 1, 32, 33, 127, 128] + rand_ints(1, 34, 127):
    values = rand_ints(n, 1, 1000)
    if not expect(node_sum(values), [sum(values)] * THREADS,
                  "each thread's sum, with n = %d" % n):
        break
