for name in ["clean.csv", "german.csv", "sep.csv", "quoted.csv", "tabs.tsv", "margins.csv", "thousands.csv", "utf16.csv"]:
    a = read_file(name, "f64")
    expect([a, a.shape], [[1.5, -2, 1234.25, 4], (2, 2)], name)
expect(read_file("german.csv", "f32", column = "y"), [-2, 4])
expect(read_file("margins.csv", column = [1, "x"]), [-2, 1.5, 4, 1234.25])
expect(read_file("clean.csv", "i8", column = 1).shape, (2,))
read_file("clean.csv", "f32", shape = (4, 1)) ### has the shape (2, 2), not (4, 1)
-- clean.csv --
1.5,-2
1234.25,4
-- german.csv --
x;y
1,5;-2
1.234,25;4
-- sep.csv --
sep=|
x|y
1.5|-2
1234.25|4
-- quoted.csv --
"x; m","y
""s"""
"1,5", "-2"
"1234,25","4"
-- tabs.tsv --
1,5	−2
1,23425E+03	4
-- margins.csv --
Results,,,,
,,,,
x,y,,,
1.5,-2,,,
,,,,
1234.25,4,,,
-- thousands.csv --
,1.5,-2
,"1,234.25",4
-- utf16.csv.base64 --
//4xAC4ANQAJAC0AMgANAAoAMQAyADMANAAuADIANQAJADQADQAKAA==
---
expect(read_file("a.csv", "i32"), [1, 5, 2, 25])
expect(read_file("a.csv", "f32", sep = ","), [1, 5, 2, 25])
expect(read_file("a.csv", "f32", decimal = ","), [1.5, 2.25])
expect([read_file("one.csv", "f32", shape = 3), read_file("two.csv", "f32")], [[1.5, 3, 2.25], [1, 5]])
read_file("a.csv", "f32") ### ambiguous: "1,5" | sep = "," | decimal = ","
-- a.csv --
1,5
2,25
-- one.csv --
x
1,5
3
2,25
-- two.csv --
x,y
1,5
---
expect([read_file("a.csv", decimal = d) for d in ".,".elems()], [[1.25, 2], [1250, 2]])
read_file("a.csv", "f32") ### a.csv:1 has "1.250" in column 0, which is ambiguous
-- a.csv --
1.250;2
---
expect([read_file("a.csv", header = h) for h in [True, False]], [[0.5, 1.5], [0, 1, 0.5, 1.5]])
read_file("a.csv", "f32") ### pandas | header = True
-- a.csv --
0,1
0.5,1.5
---
expect(read_file("a.csv", column = [1, 2]), [0.5, 1.5])
read_file("a.csv", "f32") ### column 0 of a.csv has no name
-- a.csv --
,x,y
0,0.5,1.5
---
expect(read_file("a.csv", "u64", column = "n"), [18446744073709551615, 3, 1000])
read_file("a.csv", "f32") ### a.csv:2 has "a;b" in column 0, which is not a number | column =
-- a.csv --
name,n
a;b,18446744073709551615
c,3.0
d,1E+03
---
expect(read_file("a.txt", sep = " "), [1.5, 2, 3, 4])
read_file("a.txt", header = False) ### not a number | sep = " "
-- a.txt --
1.5 2
  3  4
---
read_file("a.csv", "f32") ### "1.5x" | not a number
-- a.csv --
1.5x
2
---
read_file("a.csv", "f32") ### a.csv:2 has "2,5" | line 1 has "1.5"
-- a.csv --
1.5;1
2,5;1
---
read_file("a.csv", "i8") ### a.csv:2 has "128" in column 1, and i8 holds
-- a.csv --
1,2
3,128
---
read_file("a.csv", "f32") ### not well-formed | cut short
-- a.csv --
1.5,"2
---
read_file("a.csv", "f32", column = "y") ### a.csv:4 begins with "Total" | remove that row
-- a.csv --
x,y
a,2
b,3
Total,5
---
read_file("a.csv", "f32", column = "z") ### no column named "z" | it has x, y
-- a.csv --
x,y
1,2
---
read_file("a.csv", "f32", column = 2) ### no column 2 | 0 to 1
-- a.csv --
1.0,2
---
read_file("a.csv", "f32") ### no row of numbers
-- a.csv --
x,y
---
read_file("a.csv", "f32") ### not a CSV file: it is a ZIP archive
-- a.csv.base64 --
UEsDBA==
---
expect(read_file("a.csv", column = "about 2"), [3])
read_file("a.csv", "f32") ### a.csv:2 has "about 2" | header below a title | column = "about 2"
-- a.csv --
n
about 2
3
---
read_file("a.csv", "f32") ### a.csv:3 is empty | missing value
-- a.csv --
n
1
""
3
