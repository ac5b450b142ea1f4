OP_RANK, OP_TILE, OP_MERGE = 10, 11, 12
TILE, A, B, UNTOUCHED = 64, 0x1000, 0x2000, 0xdeadbeef
SHOWN = 300  # keys in the plots, at most 1023

p = program("sort")

# One ticket for each tile. Returns what they wrote, and the word after it.
def one_round(op, n, width, source, target):
    p.write(0, [n, width, source, target])
    p.write(target, [UNTOUCHED] * (n + 1))
    for ticket in [p.publish(op, tile) for tile in range((n + TILE - 1) // TILE)]:
        p.wait(ticket)
    return p.read(target, n + 1)

def in_runs(keys, width):
    return [key for i in range(0, len(keys), width)
            for key in sorted(keys[i:i + width])]

# Sorts until the runs are `until` wide, and checks every round.
def sort(keys, until, show = False):
    n, op, width, source, target = len(keys), OP_TILE, TILE, A, B
    p.write(A, keys + [0])  # the last is not a key
    p.write(B, [0] * (n + 2))
    while True:
        got = one_round(op, n, width // 2, source, target)
        if show:
            plot(got[:n], title = "Runs of %d" % width)
        number = 1 if op == OP_TILE else 3
        what = "step %d, runs of %d with n = %d" % (number, width, n)
        if not expect(got, in_runs(keys, width) + [UNTOUCHED], what, input = keys):
            return False
        if width >= until:
            return True
        p.write(target + 4 * n, [0])
        op, width, source, target = OP_MERGE, 2 * width, target, source

def step_1():
    example = [5, 2, 9, 1, 7, 4]
    ok = sort(example, TILE)
    print(example, "becomes", p.read(B, 6))
    drawn = [rand_ints(1, 0, 100), rand_ints(63, 0, 10), rand_ints(65, 0, 1 << 32)]
    for keys in [[], [0xffffffff, 0]] + drawn:
        ok = ok and sort(keys, TILE)
    return ok

def step_2():
    for run in [[], [3], sorted(rand_ints(rand_ints(1, 20, 40)[0], 1, 5))]:
        p.write(0, [1 + len(run), 0, A, B])
        p.write(A, [0] + run + [0])  # the run is from 1 up to 1 + len(run)
        for key in [0, 3, 5]:
            got = [p.call(OP_RANK, 2 * key + ties) for ties in [0, 1]]
            want = [len([k for k in run if k < key + ties]) for ties in [0, 1]]
            what = "step 2, the rank of %d in %s, without ties and with" % (key, run)
            if not expect(got, want, what):
                return False
    return True

def step_3():
    return (sort(shown, SHOWN, show = True) and
            sort(rand_ints(128, 0, 1 << 32), 128) and
            sort(rand_ints(rand_ints(1, 129, 160)[0], 1, 10), 256))

shown = rand_ints(SHOWN, 1, 1000)
plot(shown, title = "The keys")
for number, step in enumerate([step_1, step_2, step_3], 1):
    if not step():
        break
    print("step", number, "works")
