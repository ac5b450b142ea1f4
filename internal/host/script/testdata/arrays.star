# An array does all that a list does: each function gives the same for both.
def aliased(a):
    b = a
    b += [4]
    b += (5,)
    b += b
    return a
def assigned(a):
    a[0], a[-1] = 7, 0.1
    a[1] = "x"
    return a
def counted(a):
    a[0] += 300
    a[1] = True
    return a
def edited(a):
    a.append(None)
    a.extend(a)
    a.insert(0, a.pop(1))
    a.remove(3)
    return a, a.index(None), a.index(1, -4), a.clear(), a
def holds_itself(a):
    a.append(a)
    return a
def sliced(a):
    b = a[:2]
    b[0], a[1] = 9, 8
    return a, b, a[::-1], a[2:0:-2], a[1::2], a[5:], a[2:1]
def searched(a):
    rows = [[0], a, [1, 2, 3]]
    found = rows.index([1, 2, 3])
    expect(getattr(rows, "index")([1, 2, 3]), found)
    rows.remove([1, 2, 3])
    return found, rows.index(a), len(rows), a in [[1, 2, 3]], [1, 2, 3] in (a,), [1] not in [a], 2 in a, 2.0 in a, "x" in a, a in {}
def compared(a):
    same, later = [1, 2.0, 3], [1, 3]
    return [a == same, same == a, a != same, a < later, later > a, a <= same, a >= later, a == (1, 2, 3), a == None, a == len(a),
            [a] == [same], (same, 1) == (a, 1), {"k": same} == {"k": a}, {"k": a} != {"j": a}, a == a[:2], a > a[:2]]
def ordered(a):
    return sorted(a, reverse = True), sorted([[2], a, [1]]), sorted([[2], a], len), sorted([0, 1], lambda i: [[2], a][i]), max([0], a), min([a, [5]]), max([[0], a], key = lambda x: (x, 0)), max(a)
def spread(a):
    x, y, z = a
    return x + y + z, max(*a), bytes(a), tuple(a), set(a), zip(a, a), enumerate(a), reversed(a), dict([a[:2]]), sum(a), sum([a, a], []), a
cases = [
    aliased, assigned, counted, edited, holds_itself, sliced, searched, compared, ordered, spread,
    lambda a: (type(a), type(a[:1]), len(a), bool(a), bool(a[:0]), str(a), "%s %r" % (a, a), "{}".format(a)),
    lambda a: (a + a, a + [0.5], ["x"] + a, a * 2, 2 * a, a * -1, a + array([0.5], "f16"), a),
]
for case in cases:
    for kind in ["u8", "i64"]:
        expect(repr(case(array([1, 2, 3], kind))), repr(case([1, 2, 3])), str(case))
expect(compared([1, 2, 3]), [True, True, False, True, True, True, False, False, False, False, True, True, True, True, False, True])
expect(searched([1, 2, 3]), (1, 1, 2, True, True, True, True, True, False, False))
---
a = array(range(6), "f16", (2, 3))
expect([a.type, a.shape, a[1:].shape, (a + a).type, (a * 2).shape, array(a, "f64").shape], ["f16", (2, 3), (5,), "f16", (12,), (2, 3)])
b = array(a, shape = 6)
a[0] = 0.5
expect([a.type, a[0], b[0], b.shape], ["f16", 0.5, 0, (6,)], "a value that fits keeps it packed, and a copy is a copy")
a[0] = 1
expect([a.type, a.shape, type(a[0])], [None, (6,), "int"])
expect([array([0.1], "f16"), array([0.1], "bf16"), array(b"ab")], [[0.0999755859375], [0.10009765625], [97, 98]])
---
a, b = read_file("a.bin"), read_file("a.bin")[1:]
a[1], b[0] = 8, 9
expect([a, b, read_file("a.bin")], [[97, 8, 10], [9, 10], [97, 98, 10]], "a change never reaches the file")
expect(read_file("a.bin", shape = (1, 3)).shape, (1, 3))
read_file("a.bin", shape = (2, 2)) ### has 3 values of u8 | shape (2, 2)
-- a.bin --
ab
---
a = array([1, 2], "u8")
for x in a:
    a[0] = 3 ### during iteration
---
a = array([1, 2], "u8")
for x in a:
    a += [x] ### cannot apply += to list during iteration
---
a = [1, 2]
for x in a:
    a.remove(x) ### remove: cannot remove from list during iteration
---
expect(array([1, 2], "u8"), array([1, 3], "u8")) ### at [1], got 2, want 3
array([1], "u8") < 1 + len([]) ### not implemented
---
array([1, 2]) ### no type of their own
---
array([1, 256], "u8") ### item 1 is 256
---
array([1, 2, 3], "u8", (2, 2)) ### 3 values do not have the shape (2, 2)
---
[1].shape ### array(values, "f32")
---
[1].remove(2) ### not in list
