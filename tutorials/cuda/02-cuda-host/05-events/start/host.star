def text(numbers):
    return " ".join([str(x) for x in numbers]) + "\n"

n = rand_ints(1, 300, 500)[0]
xs, ys = [3] + rand_ints(n - 1, 2, 1000), [4] + rand_ints(n - 1, 2, 1000)
run = run_main(text([n] + xs + ys), keep = "result:")
results = [int(word) for line in run.lines for word in line.split()]
print("3 * 3 + 4 * 4 is", *results[:1])

def all_made_by(name, wanted):
    """Whether launches of that kernel left those values in their first argument."""
    launches = [op for op in run.work if op.kind == "kernel" and op.name == name]
    made = set([x for op in launches for x in op.changed(0, "i32")])
    return all([x in made for x in wanted])

launches = [op for op in run.work if op.kind == "kernel"]
squares = [op for op in launches if op.name == "square"]
squared = [v * v for v in xs + ys]
want = [x * x + y * y for x, y in zip(xs, ys)]
if expect(results, want, "the squared lengths", input = zip(xs, ys)):
    if not all_made_by("add", want) or not all_made_by("square", squared):
        fail("the results are right, but the kernels did not make them all")
    if all([b.follows(a) for a, b in zip(squares, squares[1:])]):
        fail("the results are right, but the two squares cannot overlap")
    for op in launches:
        if op.waits > launches[0].waits:
            fail("the results are right, but the host waits before the launch at " +
                 op.place + "; let a stream wait instead")
