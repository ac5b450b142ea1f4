def text(numbers):
    return " ".join([str(x) for x in numbers]) + "\n"

n = rand_ints(1, 300, 500)[0]
lists = [rand_ints(n, 2, 10000), rand_ints(n, 2, 10000)]
run = run_main(text([n] + lists[0] + lists[1]), keep = "result:")
results = [[int(word) for word in line.split()] for line in run.lines]
for numbers, squares in zip(lists, results):
    print(numbers[:3], "became", squares[:3])

def all_made_by(name, wanted):
    """Whether launches of that kernel left those values in their first argument."""
    launches = [op for op in run.work if op.kind == "kernel" and op.name == name]
    made = set([x for op in launches for x in op.changed(0, "i32")])
    return all([x in made for x in wanted])

def may_overlap(kind, other_kind):
    return any([a != b and not a.follows(b) and not b.follows(a)
                for a in run.work if a.kind == kind
                for b in run.work if b.kind == other_kind])

want = [[x * x for x in xs] for xs in lists]
if expect(results, want, "the squares, by list and element"):
    if not all_made_by("square", want[0] + want[1]):
        fail("the squares are right, but the kernel did not make them all")
    if not may_overlap("kernel", "kernel"):
        fail("the squares are right, but the two launches cannot overlap: " +
             "they share a stream, one is in the default stream, or the host waits")
    for kind, way in [("to_device", "to"), ("to_host", "from")]:
        if not may_overlap(kind, "kernel"):
            fail("the squares are right, but the copies %s the device " % way +
                 "cannot overlap a launch: queue them in the lists' streams")
    for leak in run.leaks:
        fail(leak + ", is never freed")
