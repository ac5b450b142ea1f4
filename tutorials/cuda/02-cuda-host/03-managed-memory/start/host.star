tests = [(2, 3), (9, 1), tuple(rand_ints(2, 300, 600))]
calls = ["first = %d, n = %d" % test for test in tests]
run = run_main("".join(["%d %d\n" % test for test in tests]), keep = "result:")
sums = [int(line) for line in run.lines]
print("4 + 9 + 16 is", *sums[:1])

def all_made_by(name, wanted):
    """Whether launches of that kernel left those values in their first argument."""
    launches = [op for op in run.work if op.kind == "kernel" and op.name == name]
    made = set([x for op in launches for x in op.changed(0, "i32")])
    return all([x in made for x in wanted])

squares = [[x * x for x in range(first, first + n)] for first, n in tests]
if expect(sums, [sum(each) for each in squares], "the sums", input = calls):
    if not all_made_by("square", sum(squares, [])):
        fail("the sums are right, but the kernel did not make all the squares")
    for op in run.work:
        if op.kind in ["to_device", "to_host", "on_device", "on_host"]:
            fail("the sums are right, but %s still copies" % op.place)
    for leak in run.leaks:
        fail(leak + ", is never freed")
