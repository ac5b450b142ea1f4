p = program("scan")
IN, OUT, THREADS = 0, 1024, 256

def scan(values):
    p.write(IN, values)
    p.call()
    got, want, total = p.read(OUT, THREADS), [], 0
    for v in values:
        total += v
        want.append(total)
    expect(got, want, "the running totals", input = values)
    return got

print("with a 1 in every thread, the warps end at", scan([1] * THREADS)[31::32])
scan(rand_ints(THREADS, 1, 1000))
