NONE, OK = 0, 1  # a push's answers
source, sink = program("source"), program("sink")

def next_record():
    sink.call()
    return sink.read(0, 32)

def table(n):
    return [n * (i + 1) for i in range(32)]

answer = source.call(arg = 7)
record = next_record()
print("the push of 7 answered", answer, "and sink got", record[:4], "...")
ok = expect(record, table(7), "the record for 7")

# The pipe holds four, so a fifth and a sixth find it full.
for n in [1, 4, 6]:
    if not ok:
        break
    numbers = rand_ints(n, 1, 1000)
    answers = [source.call(arg = x) for x in numbers]
    ok = expect(answers, ([OK] * 4 + [NONE] * 2)[:n], "the answers to %d pushes" % n)
    for x in numbers[:4]:
        ok = ok and expect(next_record(), table(x), "the record for %d" % x)
