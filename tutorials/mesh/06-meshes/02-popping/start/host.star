source, sink = program("source"), program("sink")

def send(rows):
    source.write(0, [word for row in rows for word in row])
    return source.publish(OP_TASK, len(rows))

def check(rows):
    want = [sum([row[i] for row in rows]) for i in range(32)]
    return expect(sink.read(0, 32), want, "the totals, with n = %d" % len(rows))

# sink starts first, and must wait.
def stream(rows):
    popping = sink.publish(OP_TASK, len(rows))
    sleep(0.02)
    pushing = send(rows)
    sink.wait(popping)
    return check(rows) and source.wait(pushing) == 0

ok = stream([range(1, 33), range(10, 330, 10)])
print("[1, 2, 3] and [10, 20, 30] add up to", sink.read(0, 3))

# source starts first, and sink takes one record at a time from a full pipe.
if ok:
    rows = [rand_ints(32, 1, 1000) for _ in range(5)]
    pushing = send(rows)
    sleep(0.05)
    for row in rows:
        sink.call(arg = 1)
        ok = ok and check([row]) and source.wait(pushing) == 0
        if not ok:
            break

for n in [0, 1, 4] + rand_ints(1, 6, 13):
    ok = ok and stream([rand_ints(32, 1, 1000) for _ in range(n)])
