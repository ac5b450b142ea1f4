ENTRIES, INDICES, ANSWERS = 16, 0, 256
table, lookup = program("table"), program("lookup")

def look_up(version, numbers, indices):
    table.write(ENTRIES, numbers)
    lookup.write(INDICES, indices)
    ticket = lookup.publish(OP_TASK, version)
    sleep(0.05)  # The table is late.
    table.call(arg = version)
    lookup.wait(ticket)
    want = [numbers[i] * numbers[i] for i in indices]
    return expect(lookup.read(ANSWERS, 64), want,
                  "the answers from version %d" % version, input = indices)

ok = look_up(1, range(64), [3, 0, 2, 63] * 16)
print("entries [3, 0, 2] are", lookup.read(ANSWERS, 3))

for version in [2, 3]:
    ok = ok and look_up(version, rand_ints(64, 2, 1000), rand_ints(64, 0, 64))
