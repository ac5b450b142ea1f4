source, square, sink = program("source"), program("square"), program("sink")

def stream(numbers):
    n, before = len(numbers), source.counter("sent")
    source.write(0, numbers)
    tickets = [(p, p.publish(OP_TASK, n)) for p in [source, square]]
    sleep(0.5)  # sink is late, as well as slow.
    print("source has sent", source.counter("sent") - before, "of", n,
          "before sink starts")
    sink.call(arg = n)
    for p, ticket in tickets:
        p.wait(ticket)
    expect(sink.read(0, n), [x * x for x in numbers],
           "the squares, with n = %d" % n, input = numbers)

stream([1, 2, 3])
print("[1, 2, 3] came out as", sink.read(0, 3))

for n in rand_ints(1, 24, 32) + [0, 5]:
    stream(rand_ints(n, 1, 1000))
