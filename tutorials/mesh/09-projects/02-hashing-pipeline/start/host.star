OP_SAMPLE, FILE_AT, SAMPLE, TABLE, UNTOUCHED = 10, 0, 2048, 2048, 0xdeadbeef
MASK = 0xffffffff

cut, hasher, store = program("cut"), program("hash"), program("store")

def mix(x):
    x = (x ^ x >> 16) * 0x9e3779b1 & MASK
    x = (x ^ x >> 15) * 0x9e3779b1 & MASK
    return x ^ x >> 16

SALTS = [mix(lane) for lane in range(32)]

def digest(chunk):
    mixed = [mix((word + salt) & MASK) for word, salt in zip(chunk, SALTS)]
    return mix(sum(mixed) & MASK)

def random_chunks(n):
    return [rand_ints(32, 0, 1 << 32) for _ in range(n)]

def step_1():
    chunks = [list(range(32))] + random_chunks(2)
    got = []
    for chunk in chunks:
        hasher.write(SAMPLE, chunk)
        got.append(hasher.call(OP_SAMPLE))
    print(sprintf("the words 0 to 31 have the digest %08x", got[0]))
    return expect(got, [digest(chunk) for chunk in chunks],
                  "step 1, the digests", input = chunks)

# The script stands in for both cut and store.
def step_2():
    for n in [0, 1, 4]:
        records = [[100 - i] + chunk for i, chunk in enumerate(random_chunks(n))]
        for record in records:
            hasher.push(record)
        hasher.call(arg = n)
        got = sorted([r for r in [store.pop() for _ in range(n + 1)] if r != None])
        if not expect(got, sorted([[r[0], digest(r[1:])] for r in records]),
                      "step 2, the records pushed, with n = %d" % n):
            return False
    return True

# The script stands in for hash. Chunk 0 has not changed.
def step_3():
    new = rand_ints(3, 1, 1000)
    store.write(TABLE, [new[0], 0, 0, UNTOUCHED])
    for number in [2, 0, 1]:
        store.push([number, new[number]])
    changed = store.call(arg = 3)
    return (expect(store.read(TABLE, 4), new + [UNTOUCHED],
                   "step 3, the table after chunks 2, 0 and 1") and
            expect(changed, 2, "step 3, the number changed"))

def back_up(chunks, changes):
    n = len(chunks)
    cut.write(FILE_AT, [word for chunk in chunks for word in chunk])
    cutting, hashing = cut.publish(arg = n), hasher.publish(arg = n)
    sleep(0.2)  # store starts late, so both pipes fill
    changed = store.call(arg = n)
    cut.wait(cutting)
    hasher.wait(hashing)
    print("a backup of", n, "chunks:", changed, "changed")
    want = [digest(chunk) for chunk in chunks] + [UNTOUCHED]
    return (expect(store.read(TABLE, n + 1), want, "the table, with n = %d" % n) and
            expect(changed, changes, "the number changed, with n = %d" % n))

def pipeline():
    n = rand_ints(1, 13, 20)[0]
    chunks = random_chunks(n)
    store.write(TABLE, [UNTOUCHED] * (n + 1))
    if not back_up(chunks, n):
        return False
    chunks[rand_ints(1, 0, n)[0]][7] ^= 1
    return back_up(chunks, 1)

steps = [("step 1", step_1), ("step 2", step_2), ("step 3", step_3)]
for name, step in steps + [("the pipeline", pipeline)]:
    if not step():
        break
    print(name, "works")
