size, too_many = rand_ints(1, 100, 300)[0], rand_ints(1, 1025, 4000)[0]
tests = [
    (7, 32, "success, with 49"),
    (size, too_many, "cudaErrorInvalidConfiguration"),
    (1 << 40, 256, "cudaErrorMemoryAllocation"),
    (size, 1024, "success, with %d" % (size * size)),
]
calls = ["n = %d, threads = %d" % (n, threads) for n, threads, _ in tests]
run = run_main("".join(["%d %d\n" % test[:2] for test in tests]), keep = "result:")
for call, outcome in zip(calls, run.lines):
    print(call + ":", outcome)

def all_made_by(name, wanted):
    """Whether launches of that kernel left those values in their first argument."""
    launches = [op for op in run.work if op.kind == "kernel" and op.name == name]
    made = set([x for op in launches for x in op.changed(0, "i32")])
    return all([x in made for x in wanted])

if expect(run.lines, [test[2] for test in tests], "the outcomes", input = calls):
    if not all_made_by("fill", [size * size]):
        fail("the outcomes are right, but the kernel did not make them")
    for leak in run.leaks:
        fail(leak + ", is never freed")
