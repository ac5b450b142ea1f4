write_file("../y.npy", [1], "u8") ### leads out of the output folder | --out
---
write_file("a/../../y.npy", [1], "u8") ### leads out
---
write_file("/tmp/y.npy", [1], "u8") ### leads out
---
write_file("..\\y.npy", [1], "u8") ### backslash
---
write_file("a/.profile", "x") ### is hidden
---
write_file("", "x") ### names no file
---
write_file("a\nb", "x") ### cannot be printed
---
write_file("Host.STAR", "x") ### could replace a source
---
write_file("y.csv", [1.5], "f32") ### not as .csv | join
---
write_file("y.npy", [1.5]) ### no type of their own
---
write_file("y.npy", [1.5], "bf16") ### NumPy has no type for bf16 | "f32"
---
write_file("y.npy", [1, 2, 3], "u8", (2, 2)) ### do not have the shape (2, 2)
