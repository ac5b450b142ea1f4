package tutorials

import (
	"regexp"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

// inCUDA makes the small course's lesson one whose script launches the kernels of double.cu.
func inCUDA(keys, script, start string) edits {
	return edits{
		"lesson.md":          "+++\ntitle = \"Double\"\n" + keys + "\n+++\n",
		"start/program.toml": gone, "start/double.c": gone, "solution/double.c": gone, "wrong": gone,
		"start/host.star": script, "start/double.cu": start, "solution/double.cu": start + "\n",
	}
}

var meshWord = regexp.MustCompile(`mesh|node|ticket|task|view`)

// gradeCUDA wants a pass, or else a first error that holds those words.
func gradeCUDA(t *testing.T, lesson edits, answer, want string) {
	t.Helper()
	req, err := only(t, small(lesson)).Grading(mesh.Files{"double.cu": []byte(answer)}, 1, run.ServerLimits)
	if err != nil {
		t.Fatal(err)
	}
	got := report.NewSummary()
	run.Run(t.Context(), req, run.Env{}, got.Add)
	switch f := got.FirstError(); {
	case want == "" && got.Status != event.Passed:
		t.Errorf("got %v, want a pass", f)
	case want != "" && (f == nil || !strings.Contains(f.Message, want) || meshWord.MatchString(f.Message+f.Hint)):
		t.Errorf("got %v, want %q in CUDA's words", f, want)
	}
}

// sumPairs has each element doubled, and then added to its neighbour. The first launches are too small to share out.
const sumPairs = `for blocks, threads in [(1, 2), (4, 48)]:
    xs = rand_ints(blocks * threads, 1, 1000)
    x, y, z = buffer(xs, "i32"), buffer(len(xs), "i32"), buffer(len(xs), "i32")
    kernel("first").launch(blocks, threads, [x, y])
    kernel("second").launch(blocks, threads, [y, z])
    expect(z.read(), [2 * (xs[i] + xs[i ^ 1]) for i in range(len(xs))])
`

func TestTheWorkOfLaunchesIsJudged(t *testing.T) {
	kernels := func(second string) string {
		return `#include <cuda_pipeline.h>
__global__ void first(const int *x, int *y) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] = 2 * x[i]; }
__global__ void second(const int *y, int *z) {
    __shared__ int s[48];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    ` + second + "\n}\n"
	}
	const (
		direct   = "z[i] = y[i] + y[i ^ 1];"
		combine  = "__syncthreads(); z[i] = s[t] + s[t ^ 1];"
		second   = "[[work]]\nkernel = \"second\"\n"
		ownBlock = "if (t == 0) for (int k = i; k < i + blockDim.x; k++) z[k] = y[k] + y[k ^ 1];"
	)
	for name, test := range map[string]struct{ rules, body, want string }{
		"by a shuffle in a partial warp": {
			"[[work]]\nthread_share = 10\nblock_share = 40\nreads_per_word = 1\n" + second + `through = "shuffle"`,
			"if (t >= 32) { " + direct + " return; } int v = y[i]; z[i] = v + __shfl_xor_sync(~0u, v, 1);", "",
		},
		"by a copy":             {second + "through = \"async\"\n" + second + `through = "shared"`, "__pipeline_memcpy_async(s + t, y + i, 4); __pipeline_commit(); __pipeline_wait_prior(0);" + combine, ""},
		"a copy for show":       {second + `through = "async"`, "__pipeline_memcpy_async(s + t, y + i, 4); __pipeline_commit(); __pipeline_wait_prior(0);" + direct, "none of the input reached them through cp.async"},
		"a thread of each":      {"[[work]]\nthread_share = 50", ownBlock, "thread 0 did 100% of its block's work"},
		"beside an own main":    {"[[work]]\nthread_share = 10", direct + " }\nint main() { second<<<1, 1>>>(0, 0);", ""},
		"with a guarded printf": {"[[work]]\nthread_share = 10", `if (t == 0) printf("%d\n", y[0]);` + direct, ""},
		"another kernel's rule": {"[[work]]\nkernel = \"first\"\nthread_share = 10", ownBlock, ""},
		"read twice":            {"[[work]]\nreads_per_word = 1", direct, "a launch read the same input from global memory 2 times"},
		"an atomic each":        {"[[work]]\nglobal_atomics = 47\nshared_atomics = 1", "atomicExch(z + i, y[i] + y[i ^ 1]);", "48 atomics on global memory, and may make 47"},
		"a shared atomic each":  {"[[work]]\nglobal_atomics = 1\nshared_atomics = 47", "atomicExch(s + t, y[i]);" + combine, "48 atomics on shared memory"},
		"never launched":        {"[[work]]\nkernel = \"third\"", direct, "no launch of `third`"},
		"shared requests":       {"[budget]\nshared_requests = 1", "s[t] = y[i];" + combine, "requests to shared memory, and the budget is 1"},
		"global requests":       {"[budget]\nglobal_requests = 44", direct, "45 requests to global memory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			gradeCUDA(t, inCUDA(test.rules, sumPairs, kernels("")), kernels(test.body), test.want)
		})
	}
}

func TestTensorCoresAreRequiredByWhatRuns(t *testing.T) {
	const script = `xs = rand_ints(256, 0, 8)
out = buffer(256, "f32")
kernel("square").launch(1, 32, [buffer(xs, "f16"), out])
expect(out.read(), [sum([xs[i // 16 * 16 + k] * xs[k * 16 + i % 16] for k in range(16)]) for i in range(256)])
`
	const product = `#include <mma.h>
using namespace nvcuda::wmma;
__global__ void square(const half *x, float *out) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
    load_matrix_sync(a, x, 16);
    load_matrix_sync(b, x, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, mem_row_major);
`
	const byHand = `__syncwarp();
    for (int i = threadIdx.x; i < 256; i += 32) {
        float sum = 0;
        for (int k = 0; k < 16; k++) sum += float(x[i / 16 * 16 + k]) * float(x[k * 16 + i % 16]);
        out[i] = sum;
    }
`
	t.Parallel()
	lesson := inCUDA("[[work]]\nthrough = \"tensor\"", script, product+"}")
	gradeCUDA(t, lesson, product+"}", "")
	gradeCUDA(t, lesson, product+byHand+"}", "none of the input reached them through the tensor cores")
}
