package apidoc

import (
	"cmp"
	"slices"
	"strings"
)

const scriptTypes = "The types are u8, u16, u32 and u64, i8 to i64 likewise, and f16, bf16, f32 and f64."

// scriptNames has the signature of each of the script's names, and its help. A test holds them to package script.
var scriptNames = [][2]string{
	{`program(name, system=0)`, "Returns the program of that name, to send it tickets and to read and write its view."},
	{`p.name`, "The program's name."},
	{`p.slot`, "The program's slot. Slots count from 0, in name order."},
	{`p.nodes`, "How many nodes the program has."},
	{`p.warps`, "How many warps each node has."},
	{`p.threads`, "How many threads each node has."},
	{`p.call(op=OP_TASK, arg=0)`, "Runs one ticket and returns its result, an unsigned 32-bit int. A negative arg wraps."},
	{`p.publish(op=OP_TASK, arg=0)`, "Publishes a ticket and returns its number, without waiting for the result."},
	{`p.wait(t)`, "Waits for the ticket that publish returned, and gives its result."},
	{`p.request(data)`, "Sends a string or bytes through the request window. Returns the response as a string, or None."},
	{`p.input(data)`, "Appends to the input queue. Returns False, and adds nothing, if there is no room."},
	{`p.push(words)`, "Puts one record, a list of u32, in the inbox. Returns False if it is full."},
	{`p.pop()`, "Takes a record from the inbox, or returns None. The program must be idle or halted."},
	{`p.read(off, n, type="u32")`, "Returns an array of n values from byte off of the view. " + scriptTypes},
	{`p.write(off, values, type="u32")`, "Writes a list at byte off of the view. With u8, it also takes a string or bytes. " + scriptTypes},
	{`p.read_scratch(off, n, type="u32")`, "Returns n values from byte off of the scratch memory. The program must be idle or halted. " + scriptTypes},
	{`p.write_scratch(off, values, type=None)`, "Writes a list at byte off of the scratch memory, as an array's own type or else as u32. The program must be idle or halted. " + scriptTypes},
	{`p.upgrade(path)`, "Swaps in a C file under upgrades/, between two tickets. Returns whether the view is kept, which it is unless view_abi or its size changes."},
	{`p.rollback()`, "Brings back the image before the last upgrade, and the view's first snap_bytes as they were then."},
	{`p.reset()`, "Zeroes the view, the counters and the scratch memory, gives the globals their first values, and runs init."},
	{`p.field(name)`, "Reads a word of the view that the manifest names under fields."},
	{`p.counter(name or index)`, "Reads one of the program's four counters."},
	{`p.start()`, "Starts the program's policy."},
	{`p.stop()`, "Stops the program's policy, and waits for the batch in hand to finish."},
	{`p.started()`, "Whether the program's policy is started."},
	{`p.halt()`, "Ends the kernel after its published tickets. The view, counters and scratch memory stay."},
	{`p.launch()`, "Launches a halted program again. Its init does not run again."},
	{`p.unload()`, "Empties the program's slot."},
	{`kernel(name, file=None)`, "Returns a kernel of a CUDA program, by its C++ name, such as \"sum<256>\", or its mangled one. If two files have that name, give one."},
	{`k.name`, "The kernel's name in C++."},
	{`k.launch(grid, block, args=[], shared_bytes=0, cooperative=False)`, "Queues the kernel. grid and block are each an int, or a tuple of up to three.\nIn args, a number is passed at its parameter's size, a buffer as its address, None as a null pointer, and bytes as a struct."},
	{`buffer(values, type="u32")`, "Returns device memory for a CUDA program's kernels, which holds a list of values. Given a count, it holds so many that nobody has written. " + scriptTypes},
	{`b.type`, "The type of the buffer's elements, such as \"f32\"."},
	{`b.address`, "The buffer's address on the device, for a struct or a list of pointers."},
	{`b.read(start=0, n=None)`, "Waits for earlier launches, and returns n elements from start on, or all that are left."},
	{`b.write(values, start=0)`, "Waits for earlier launches, and writes a list from element start on."},
	{`b.free()`, "Waits for earlier launches, and frees the buffer's memory."},
	{`run_main(stdin="", keep="")`, "Runs a CUDA program's main function, once, and returns its lines, work and leaks.\nIf keep is given, the lines are only what follows that mark, which is not shown."},
	{`expect(got, want, what="", rel=0, abs=0, input=None)`, "Returns whether the two agree. If not, the run fails at this line, and the script goes on.\nNumbers may differ by abs + rel * |want|. Lists and dicts are compared item by item.\nA failure also shows input, or its item at the same index."},
	{`case(name, function, ..., points=1, budget=False)`, "Calls the function with the arguments that follow it, as a named case. Grading runs each case by itself, and gives its points if it passes."},
	{`print(..., sep=" ")`, "Prints a line of output."},
	{`sprintf(format, ...)`, "Returns a string, by C's formats."},
	{`sleep(ms)`, "Lets the mesh run for so many milliseconds of simulated time."},
	{`args`, "A dict of strings, from --arg K=V."},
	{`defines`, "A dict of strings, from -D NAME=VALUE and cuda.toml."},
	{`seed`, "The run's seed."},
	{`rand_ints(n, lo, hi)`, "Returns n ints from lo up to, but not including, hi. The seed decides them."},
	{`rand_floats(n, lo=0, hi=1)`, "Returns n floats from lo up to, but not including, hi. The seed decides them."},
	{`read_file(path, type=None, shape=None, tensor=None, column=None, header=None, sep=None, decimal=None)`, "Returns a file of the project as an array, which must have the shape if one is given.\nA .npy file gives its values, and a .safetensors file the tensor, or a dict of all. A CSV file gives its numbers as the type, and a PNG image its pixels for a type such as \"rgba8\" or \"gray8\".\nOtherwise a file gives its bytes, little-endian values of the type, or a string for \"text\"."},
	{`write_file(name, values, type=None, shape=None)`, "Writes a NumPy array if the name ends in .npy, and else bare little-endian values, or a string as it is. An array has its own type and shape.\nThe file is a download in the page, and in a terminal goes to the folder of --out."},
	{`array(values, type=None, shape=None)`, "Returns the values as an array: a packed list with a type and a shape. Floats are rounded to the type, and ints must fit. " + scriptTypes},
	{`a.type`, "The type of an array's values, such as \"f16\". It is None once the array holds what that type cannot."},
	{`a.shape`, "A tuple of the lengths of an array's dimensions. The array itself is flat, in row-major order."},
	{`load("lib.star", "name", ...)`, "Brings in names from another script of the project."},
	{`f32(x)`, "Rounds x to a 32-bit float, as the device does: for a mesh, a subnormal is flushed to zero."},
	{`f32_bits(x)`, "Returns the bits of x as a 32-bit float."},
	{`f32_from_bits(u)`, "Returns the 32-bit float that has these bits."},
	{`sum(values, start=0)`, "Adds the values, from left to right."},
	{`round(x, ndigits=None)`, "Rounds as Python does: a tie goes to the even neighbour."},
	{`math`, "A module with sqrt, pow, exp, log, log2, log10, sin, cos, floor, ceil, pi, inf, nan, isnan and more."},
	{`plot(values, title="")`, "Draws a chart of the values."},
	{`image(p, off, width, height, format="rgba8")`, "Shows the bytes at off in a program's view, or in a buffer, as a picture, which follows them as they change. The other formats are \"gray8\" and \"f32\"."},
	{`OP_TASK`, "The op of an ordinary ticket, and of those that a policy sends."},
	{`OP_INIT`, "The op of ticket 0, which runs the program's init."},
	{`OP_REQ`, "The op of the ticket that p.request sends."},
	{`OP_JOB`, "The op that a program under the job policy gets when there is no script."},
	{`OP_FOLLOW`, "A reserved op, which reaches the task like any other."},
	{`R_NONE`, "The result of init."},
	{`R_BAD_OP`, "The result by which a task says that it does not know the op."},
	{`R_JOB_FAIL`, "The result by which a job says that it failed."},
}

var ownerTypes = map[string]string{"p": "program", "k": "kernel", "b": "buffer", "a": "array"}

func scriptItems() (items []Item) {
	for _, entry := range slices.Concat(scriptNames, starlarkMembers) {
		name, _, isCall := strings.Cut(entry[0], "(")
		item := Item{Name: name, Kind: "constant", Signature: entry[0], Help: entry[1]}
		owner, member, isMember := strings.Cut(name, ".")
		switch {
		case isMember && isCall:
			item.Kind = "method"
		case isMember:
			item.Kind = "attribute"
		case isCall:
			item.Kind = "function"
		}
		if isMember {
			item.Name, item.Of = member, cmp.Or(ownerTypes[owner], owner)
		}
		switch first := cmp.Or(item.Of, item.Name); {
		case first == "kernel" || first == "run_main" || first == "buffer":
			item.Only = "cuda"
		case first == "program" || first == "sleep" || strings.HasPrefix(first, "OP_") || strings.HasPrefix(first, "R_"):
			item.Only = "mesh"
		}
		items = append(items, item)
	}
	return items
}
