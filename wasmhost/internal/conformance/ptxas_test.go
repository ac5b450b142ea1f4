//go:build ptxas

package conformance

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"meshplayground/internal/clang"
	"meshplayground/internal/mesh"
	"meshplayground/ptx"
	"meshplayground/wasmhost/internal/isa"
)

var complaint = regexp.MustCompile(`(?m)^ptxas \S+, line (\d+); error +: (.*)$`)

// assemble returns the machine code, or else ptxas's errors by line. Line 0 has those that name none.
func assemble(t *testing.T, ptx []byte, flags ...string) (cubin []byte, errors map[int]string) {
	t.Helper()
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.ptx"), filepath.Join(dir, "out.cubin")
	check(t, os.WriteFile(in, ptx, 0o600))
	ptxas, err := exec.LookPath(cmp.Or(os.Getenv("PLAYGROUND_PTXAS"), "ptxas"))
	if err != nil {
		t.Fatalf("%v: set PLAYGROUND_PTXAS to what scripts/nvidia ptxas prints", err)
	}
	said, err := exec.CommandContext(t.Context(), ptxas, append(flags, "-o", out, in)...).CombinedOutput()
	if err == nil {
		cubin, err = os.ReadFile(out)
		check(t, err)
		return cubin, nil
	}
	errors = map[int]string{}
	for _, match := range complaint.FindAllStringSubmatch(string(said), -1) {
		line, _ := strconv.Atoi(match[1])
		errors[line] = match[2]
	}
	if len(errors) == 0 {
		errors[0] = fmt.Sprintf("%v: %s", err, said)
	}
	return nil, errors
}

func mustAssemble(t *testing.T, ptx []byte, flags ...string) []byte {
	t.Helper()
	cubin, errors := assemble(t, ptx, flags...)
	lines := strings.Split("\n"+string(ptx), "\n")
	for line, message := range errors {
		t.Errorf("ptxas refuses %q: %s", lines[line], message)
	}
	return cubin
}

func TestPtxasAcceptsTheTrials(t *testing.T) {
	for _, b := range batches(t, *seed) {
		t.Run(b.trials[0].op.text, func(t *testing.T) {
			t.Parallel()
			// ptxas crashes on a parameter that belongs to no call.
			b.trials = slices.DeleteFunc(b.trials, func(t *trial) bool { return t.op.has("param") })
			mustAssemble(t, b.ptx(), "-arch=sm_90", "-O0")
		})
	}
}

// The driver compiles with all optimisations, and for the oldest GPU there are the fewest instructions.
func TestPtxasAcceptsTheMeshesForAGPU(t *testing.T) {
	for _, m := range gpuMeshes(t) {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			mustAssemble(t, compile(t, m.files(t), []*mesh.Program{{Dir: ".", Main: "trials.c"}}, clang.Optimised)[0], "-arch=sm_75")
		})
	}
}

// A folding test has the assembler compare each result with the model's, and store one of two marks. If it
// can work the instruction out, only one of them is left in the machine code.
const sameMark, otherMark = 0x5a10_0000, 0x6b20_0000

type folding struct {
	trial       *trial
	start, want []uint64
}

func (f folding) ptx(index int) (out []byte) {
	for n, r := range f.trial.registers {
		if r.input && r.width == 1 {
			out = fmt.Appendf(out, "mov.pred %s, %d;\n", r.name, f.start[n])
		} else if r.input {
			out = fmt.Appendf(out, "cvt.u%d.u64 %s, %#x;\n", r.width, r.name, f.start[n])
		}
	}
	out = fmt.Appendf(out, "%s%s\n%smov.b32 %%t, %#x;\n", f.trial.before, f.trial.line, f.trial.after, sameMark+index)
	for n, r := range f.trial.registers {
		if r.output {
			widen, wide := observe(r)
			out = fmt.Appendf(out, "%ssetp.eq.b64 %%p, %s, %#x;\nselp.b32 %%t, %%t, %#x, %%p;\n", widen, wide, f.want[n], otherMark+index)
		}
	}
	return fmt.Appendf(out, "st.volatile.global.b32 [%%global], %%t;\n")
}

func TestPtxasFoldsAsTheModelDoes(t *testing.T) {
	var all []folding
	for rows, trials := range trials(t, *seed) {
		for _, trial := range trials {
			for range rows / 64 * int(truth(trial.plain && len(trial.dst) > 0)) {
				start := trial.row(trial.random.IntN(rows), rows)
				if trial.fixed(start) {
					all = append(all, folding{trial, start, trial.expect(start)})
				}
			}
		}
	}
	folded, seen := map[string]int{}, map[string]int{}
	for chunk := range slices.Chunk(all, 250) {
		ptx := []byte(prologue)
		for i, f := range chunk {
			ptx = append(ptx, f.ptx(i)...)
		}
		cubin := mustAssemble(t, append(ptx, "}"...), "-arch=sm_90")
		has := func(mark int) bool { return bytes.Contains(cubin, binary.LittleEndian.AppendUint32(nil, uint32(mark))) }
		for i, f := range chunk {
			same, other := has(sameMark+i), has(otherMark+i)
			seen[f.trial.op.name]++
			if same != other {
				folded[f.trial.op.name]++
			}
			if other && !same {
				t.Errorf("ptxas folds %s to something else than %#x", f.trial.describe(f.start), f.want)
			}
		}
	}
	t.Logf("ptxas folded %v of %v", folded, seen)
	if len(folded) < len(seen)/2 {
		t.Error("too little is folded for this test to mean much")
	}
}

func TestPtxasAgreesOnWhatEachVersionHas(t *testing.T) {
	var lines []string
	for form, text := range isa.All() {
		if name := readOpcode(text).name; name != "bra" && name != "brx" && name != "call" {
			lines = append(lines, text+" "+strings.Join(bare(form, text), ", ")+";")
		}
	}
	for _, level := range [][2]string{
		{"6.3", "75"}, {"6.4", "75"}, {"6.5", "75"}, {"7.0", "75"}, {"7.0", "80"}, {"7.5", "80"},
		{"7.6", "75"}, {"7.7", "75"}, {"7.8", "75"}, {"9.0", "90"}, {"9.1", "75"}, {"9.1", "90"},
	} {
		head := fmt.Sprintf(".version %s .target sm_%s .address_size 64 .entry k() { .reg .pred %%b1_1; .reg .b8 %%b8_1; "+
			".reg .b16 %%b16_1; .reg .b32 %%b32_1; .reg .b64 %%b64_<2>;\n", level[0], level[1])
		// The mistake at the end shows that all was read, and saves generating code.
		_, refused := assemble(t, []byte(head+strings.Join(lines, "\n")+"\nneg.u32 %b32_1, %b32_1; }"), "-arch=sm_"+level[1])
		if refused[len(lines)+2] == "" {
			t.Fatalf("ptxas gave up: %v", refused)
		}
		for i, line := range lines {
			if _, err := ptx.Parse([]byte(head+line+"}"), "k.ptx"); (err == nil) != (refused[i+2] == "") {
				t.Errorf("%s under %v: we say %v, and ptxas %q", line, level, err, refused[i+2])
			}
		}
	}
}

func TestPtxasAcceptsTheKernels(t *testing.T) {
	for name, text := range readFiles(t, "testdata/kernels/*.ptx") {
		t.Run(name, func(t *testing.T) {
			ptx, _ := instrument(text)
			mustAssemble(t, ptx, "-arch=sm_90")
		})
	}
}

// What we call invalid must be so, and what we run must assemble. Only what is unsupported may be either.
func TestPtxasAgreesOnTheStatements(t *testing.T) {
	for _, s := range statements(t) {
		_, refused := assemble(t, []byte(s.ptx), "-arch=sm_75", "-O0")
		if invalid := s.kind == "compile" || s.kind == "limit"; s.kind != "unsupported" && invalid != (refused != nil) {
			t.Errorf("%s: we say %s, and ptxas %v", s.text, s.kind, refused)
		}
	}
}

// TestPtxasAcceptsThePrograms uses the clang that PLAYGROUND_CLANG names, or else the usual one.
func TestPtxasAcceptsThePrograms(t *testing.T) {
	corpus, _ := filepath.Glob("../../../testdata/corpus/*/*.txtar")
	examples, _ := filepath.Glob("../../../examples/*/" + mesh.ScriptName)
	if len(corpus) == 0 || len(examples) == 0 {
		t.Fatal("the meshes have moved")
	}
	for _, path := range slices.Concat(corpus, examples, []string{"../../../rt/internal/libctest/testdata"}) {
		t.Run(strings.TrimLeft(path, "./"), func(t *testing.T) {
			t.Parallel()
			files, name, err := mesh.Read(path, mesh.Limits{})
			check(t, err)
			m, findings := mesh.Parse(files, name, mesh.Limits{})
			if m == nil {
				t.Fatal(findings)
			}
			for _, module := range compile(t, m.Files, m.Images(), clang.Optimised) {
				mustAssemble(t, module, "-arch=sm_75")
			}
		})
	}
}

func TestPtxasAcceptsTheMatrixProducts(t *testing.T) {
	mustAssemble(t, productsKernel(products(rand.New(rand.NewPCG(*seed, 3)))), "-arch=sm_90", "-O0")
}
