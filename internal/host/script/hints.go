package script

import "regexp"

// A habit is something that Python allows, and the way to do it in Starlark.
type habit struct{ pattern, hint string }

// lineHabits knows lines that do not parse, with their strings emptied and their comments gone.
var lineHabits = matcher([]habit{
	{`^\s*(import|from)\b`, `there is no import: math, sum and rand_ints are built in, and load("other.star", "name") takes a name from another file`},
	{`\b[fF][rR]?""`, `there are no f-strings: write "x = %d" % x, or sprintf("x = %.2f", x)`},
	{`^\s*(try|except|finally|raise)\b`, `there are no exceptions: check first, and call fail("why") to stop`},
	{`^\s*class\b`, "there are no classes: use functions and dicts"},
	{`^\s*assert\b`, `there is no assert: expect(got, want) reports a difference and goes on, and fail("why") stops`},
	{`^\s*with\b`, `there is no with: read_file("name", "text") reads a file beside the script`},
	{`^\s*(global|nonlocal)\b`, "a function cannot assign to an outer variable: return the value, or keep it in a dict or list"},
	{`^\s*del\b`, "there is no del: use the pop method of the list or dict"},
	{`\byield\b`, "there are no generators: build a list and return it"},
	{`^\s*print\s+[^(\s]`, "print is a function: print(x)"},
	{`\bis\b`, "there is no is: write x == None or x != None"},
	{`[\w)\]]\s*\*\*`, "there is no **: write 1 << n for a power of two, x * x, or math.pow(x, y) for a float"},
	{`\b\d\w*_\w`, "a number cannot hold _ here: write 1000000"},
	{`&&|\|\||![^=]`, "write and, or and not"},
	{`^\s*else\s+if\b`, "write elif"},
	{`^\s*(//|/\*)`, "a comment starts with #"},
	{`\w(\+\+|--)\s*;?\s*$`, "write x += 1 or x -= 1"},
	{`\((?:[^()\[\]{}]|\([^()]*\)|\[[^\[\]]*\])*\bfor\b`, "there are no generator expressions: write a list, as in sum([x for x in xs])"},
	{`\{[^:{}]+(,[^:{}]*\}|\bfor\b[^:{}]*\})`, "there are no set literals: write set([1, 2])"},
})

var messageHint = matcher([]habit{
	{`does not associate with`, "comparisons do not chain: write a < x and x < b"},
	{`^undefined: (true|false|null|NULL)\b`, "write True, False or None"},
	{`^undefined: assert\b`, `expect(got, want) reports a difference and goes on, and fail("why") stops`},
	{`^undefined: (hex|bin|oct|format)\b`, `sprintf takes C's formats: sprintf("%#x", n)`},
	{`^undefined: pow\b`, "write 1 << n for a power of two, or math.pow(x, y) for a float"},
	{`^undefined: divmod\b`, "write a // b, a % b"},
	{`^undefined: (map|filter)\b`, "write a list, as in [f(x) for x in xs if x > 0]"},
	{`^undefined: isinstance\b`, `write type(x) == "int"`},
	{`^undefined: open\b`, `read_file("name", "text") reads a file beside the script, and write_file("name", text) writes one`},
	{`^undefined: random\b`, "rand_ints(n, lo, hi) and rand_floats(n) give lists of random numbers"},
	{`^undefined: time\b`, "a script has no clock, so that every run goes the same way; playground profile shows what code costs"},
	{`^undefined: __name__\b`, "a script runs from its first line to its last: call main() directly"},
	{`^undefined: MESH_(OP|R)_`, "a script's constants have no MESH_ prefix"},
	{`^can't assign to slice`, "a slice cannot be assigned to: write xs = xs[:i] + ys + xs[j:]"},
	{`string value is not iterable|got string, want iterable|got string in sequence assignment`, "a string is not iterable: s.elems() gives its bytes as strings, and s.elem_ords() as numbers"},
	{`bytes value is not iterable|got bytes, want iterable`, "bytes are not iterable: b.elems() gives them as numbers"},
	{`buffer value is not iterable|got buffer|index operation buffer|^buffer value does not support|slice operand buffer|binary op: buffer`, "a buffer is on the device: b.read() gives its values as a list, and b.write(values) sets them"},
	{`^invalid call of non-function \(kernel\)|index operation kernel`, "write k.launch(grid, block, args)"},
	{`^unknown conversion %|format spec features not supported`, `sprintf takes C's formats: sprintf("%s = %.2f", name, x)`},
	{`^(list|array) has no \.(sort|reverse|copy) `, "write sorted(xs), reversed(xs) or list(xs), which give new lists"},
	{`^list has no \.(shape|type) `, `array(values, "f32") gives a list a type and a shape`},
	{`^(string|bytes) has no \.(encode|decode) `, "bytes(s) and str(b) convert between the two"},
	{`^string has no \.(ljust|rjust|zfill|center) `, `sprintf takes C's formats: sprintf("%-8s %04d", name, n)`},
	{`^print: unexpected keyword argument`, `print writes whole lines: gather the parts, and print(" ".join(parts))`},
	{`^local variable \w+ referenced before assignment`, "assigning makes a name local to its function: to change an outer value, keep it in a dict or list"},
	{`during iteration`, "loop over a copy: for x in list(xs)"},
	{`got float, want int`, "/ gives a float: use // or int(x)"},
	{`^unknown binary op: (string \+ (int|float)|(int|float) \+ string)`, "str(x) turns a number into a string, and int(s) a string into a number"},
	{`^stack overflow`, "look for a function that calls itself without end, or turn the recursion into a loop"},
})

// syntaxHint is for errors that no habit explains.
var syntaxHint = matcher([]habit{
	{`^got newline, want ':'`, "end the line with a colon"},
	{`indent`, "indent the lines of a block alike, after a line that ends with a colon"},
	{`^got .*, want '?[,)\]}]`, "look for a missing comma or bracket, here or on an earlier line"},
})

var stringsAndComments = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*`)

func lineHint(line string) string {
	return lineHabits(stringsAndComments.ReplaceAllStringFunc(shorten(line, maxMessageBytes), func(match string) string {
		if match[0] == '#' {
			return ""
		}
		return `""`
	}))
}

// matcher compiles its patterns when asked, which is at most once in a run, and never in a good one.
func matcher(habits []habit) func(text string) (hint string) {
	return func(text string) string {
		for _, h := range habits {
			if regexp.MustCompile(h.pattern).MatchString(text) {
				return h.hint
			}
		}
		return ""
	}
}
