expect([read_file("f.npy"), read_file("f.npy", "f32"), read_file("renamed.bin", "f32")], [[1.5, -2]] * 3)
expect([read_file("d.npy"), read_file("d.npy", "f32")], [[0.1], [f32_from_bits(0x3dcccccd)]])
expect([read_file("i.npy"), read_file("i.npy", "i32")], [[-2, 258]] * 2, "big-endian, version 2")
expect(read_file("columns.npy", "u32"), list(range(12)), "column-major, 2 by 3 by 2")
expect(read_file("half.npy"), [1, -0.5, 65504, math.pow(2, -24), math.inf])
expect([read_file("flags.npy"), read_file("none.npy")], [[1, 0], []])
-- f.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAMA/AAAAwA==
-- renamed.bin.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAMA/AAAAwA==
-- d.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY4JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKCksIH0gICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAqamZmZmZm5Pw==
-- i.npy.base64 --
k05VTVBZAgB0AAAAeydkZXNjcic6ICc+aTInLCAnZm9ydHJhbl9vcmRlcic6IEZhbHNlLCAnc2hhcGUnOiAoMiwpLCB9ICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAr//gEC
-- columns.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnfHUxJywgJ2ZvcnRyYW5fb3JkZXInOiBUcnVlLCAnc2hhcGUnOiAoMiwgMywgMiksIH0gICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoABgIIBAoBBwMJBQs=
-- half.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGYyJywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDUsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAPAC4/3sBAAB8
-- flags.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnfGIxJywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoBAA==
-- none.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDAsIDMpLCB9ICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAo=
---
read_file("f.npy", "u32") ### item 0 is 1.5 | leave the type out
-- f.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAMA/AAAAwA==
---
read_file("f.npy", "text") ### not text
-- f.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAMA/AAAAwA==
---
read_file("cut.npy") ### cut short | 4 bytes of values
-- cut.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAMA/
---
read_file("cut.npy") ### cut short | inside its header
-- cut.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZQ==
---
read_file("c.npy") ### not an array of integers
-- c.npy.base64 --
k05VTVBZAQB2AHsnZGVzY3InOiAnPGM4JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDEsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAAAAAAAAAA==
---
read_file("a.npz", "f32") ### numpy.save
-- a.npz.base64 --
UEsDBA==
---
expect([float(x) for x in read_file("a.CSV", "text").replace(",", " ").split()], [1.5, 2, 3])
expect(read_file("a.CSV")[0], ord("1"))
read_file("a.CSV", "f32") ### a.CSV:2 has no value in column 1
-- a.CSV --
1.5,2
3
---
read_file("a.txt", "u32") ### is text | [int(x) for x in read_file("a.txt", "text").replace(",", " ").split()]
-- a.txt --
abc
---
read_file("a.dat", "i32") ### is text
-- a.dat --
1 2
---
read_file("table", "f32") ### is text
-- table --
x,y
1,2
---
expect(read_file("key", "u32"), [0x0a636261], "words may hold characters")
-- key.base64 --
YWJjCg==
