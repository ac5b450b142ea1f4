package run

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

func drawn(t *testing.T, files mesh.Files) *event.Accesses {
	t.Helper()
	req := setup{Request: Request{Name: "k", Limits: ServerLimits, Files: files, Mode: Check{Schedules: 1, Accesses: true}}}
	events := record(t.Context(), t, inProcess, req, nil)
	i := slices.IndexFunc(events, func(e event.Event) bool { return e.Accesses != nil })
	if i < 0 {
		t.Fatalf("there are no accesses: %s", describe(summaryOf(events)))
	}
	if err := events[i].Check(); err != nil {
		t.Fatal(err)
	}
	return events[i].Accesses
}

func elementOf(l event.LaunchAccesses, array int, offset int64) string {
	return fmt.Sprintf("%s[%d]", l.Arrays[array].Name, offset/l.Arrays[array].ElementBytes)
}

// accessesOf spells a thread's, each as PHASE: ACCESS ELEMENT=VALUE @LINE.
func accessesOf(l event.LaunchAccesses, block, thread int64) string {
	var all []string
	for _, row := range l.Rows {
		if row[0] != block || row[1] != thread {
			continue
		}
		value := ""
		if len(row) > 6 {
			value = fmt.Sprint("=", row[6])
		}
		all = append(all, fmt.Sprintf("%d: %s %s%s @%d", row[2], l.Sites[row[3]].Access, elementOf(l, int(row[4]), row[5]), value, l.Sites[row[3]].Line))
	}
	return strings.Join(all, ", ")
}

// drawnMarks spells each as its kind, its element, its sides as BLOCK.THREAD in order, and GOT/WANT.
func drawnMarks(l event.LaunchAccesses) string {
	var all []string
	for _, m := range l.Marks {
		var details []string
		for _, by := range m.By {
			details = append(details, fmt.Sprintf("%d.%d", by.Block, by.Thread))
		}
		slices.Sort(details)
		if m.Got != "" {
			details = append(details, m.Got+"/"+m.Want)
		}
		all = append(all, fmt.Sprintf("%s %s %s", m.Kind, elementOf(l, m.Array, m.Offset), strings.Join(details, " ")))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func TestAccessesOfKernels(t *testing.T) {
	t.Parallel()
	launches := drawn(t, mesh.Files{"k.cu": []byte(`__global__ void flip(const int *in, int *out, int n) {
    __shared__ int tile[4];
    int t = threadIdx.x, i = blockIdx.x * 4 + t;
    tile[t] = in[i];
    __syncthreads();
    if (i < n) out[i] = tile[3 - t];
}
__global__ void bump(int *x) { x[threadIdx.x / 2] += threadIdx.x + 1; }
__global__ void fill(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
`), mesh.ScriptName: []byte(`a, b = buffer(range(10, 18), "i32"), buffer([0] * 8, "i32")
kernel("flip").launch(2, 4, [a, b, 8])
expect(b.read(), [13, 12, 11, 10, 17, 16, 15, 14])
b.write([0] * 8)
kernel("flip").launch(2, 4, [a, b, 7])
got = b.read()
kernel("bump").launch(1, 2, [b])
expect([got[:4], got[:3:-1]], [[13, 12, 99, 10], [14, 15, 16, 17]])
expect(len(got) + 9, 3)
kernel("fill").launch(40, 1024, [buffer(40 * 1024, "i32")])
kernel("fill").launch(1, 10, [a])
a.read()
`)}).Launches
	if len(launches) != 5 {
		t.Fatalf("there are %d launches", len(launches))
	}
	wantText(t, "a thread's accesses", accessesOf(launches[0], 1, 1), "0: read in[5]=15 @4, 0: write tile[1]=15 @4, 1: read tile[2]=16 @6, 1: write out[5]=16 @6")
	wantText(t, "the arrays", fmt.Sprint(launches[0].Arrays), "[{in the host's a false 32 int 4 0} {out the host's b false 32 int 4 0} {tile  true 16  4 0}]")
	wantText(t, "the marks of a right launch", drawnMarks(launches[0]), "")
	wantText(t, "the marks of a failed expect", drawnMarks(launches[1]), "unwritten out[7] 0/14, wrong out[2] 11/99")
	wantText(t, "the width of the expect's rows", fmt.Sprint(launches[1].Arrays[1].RowWidth), "4")
	if marks := drawnMarks(launches[2]); !strings.HasPrefix(marks, "race x[0] 0.0 0.1") || strings.Count(marks, "race x[0]") != len(launches[2].Marks) {
		t.Errorf("the marks of a race are %s", marks)
	}
	if got := accessesOf(launches[2], 0, 0); !strings.HasPrefix(got, "0: read x[0] @8, 0: write") {
		t.Errorf("a value that was overwritten at once should be unknown: %s", got)
	}
	if large := launches[3]; large.Blocks != 39 || large.Partial || len(large.Rows) != 39*1024 {
		t.Errorf("a large launch has %d rows of %d blocks", len(large.Rows), large.Blocks)
	}
	wantText(t, "the end of a large launch", accessesOf(launches[3], 38, 1023), "0: write x[39935]=1 @9")
	wantText(t, "the marks of a fault", drawnMarks(launches[4]), "bounds x[8] 0.8, bounds x[9] 0.9")
	wantText(t, "an access beside a fault", accessesOf(launches[4], 0, 7), "0: write x[7]=1 @9")
}

func TestAccessesKeepTheFirstLaunchesAndTheWrongOne(t *testing.T) {
	t.Parallel()
	got := drawn(t, mesh.Files{"k.cu": []byte(`__global__ void set(int *x, int value) { *x = value; }`), mesh.ScriptName: []byte(`x = buffer(1, "i32")
for i in range(1, 201):
    kernel("set").launch(1, 1, [x, i])
    expect(x.read()[0], 0 if i == 70 else i)
`)})
	marked := map[int]string{}
	for _, l := range got.Launches {
		if len(l.Marks) > 0 {
			marked[l.Instance] = drawnMarks(l)
		}
	}
	first, last := got.Launches[0], got.Launches[len(got.Launches)-1]
	wantText(t, "the launches", fmt.Sprint(len(got.Launches), got.Omitted, first.Instance, last.Instance, marked), "64 136 1 200 map[70:wrong x[0] 70/0]")
}

func TestAccessesOfTickets(t *testing.T) {
	t.Parallel()
	launches := drawn(t, mesh.Files{"k.c": []byte(`#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t, pair, 2);
    uint32_t t = mesh_ctx_thread(c), i = 2 * arg + t;
    if (t < 2) pair[t] = mesh_ctx_view_u32(c, 4 * i);
    mesh_ctx_block_barrier(c);
    if (t < 2) mesh_ctx_set_u32(c, 64 + 4 * i, pair[1 - t]);
    return 0;
}
MESH_PROGRAM(init, task);
`), mesh.ManifestName: []byte("name = 'k'\nview_bytes = 4096\n"), mesh.ScriptName: []byte(`p = program("k")
IN, OUT = 0, 64
p.write(IN, [1, 2, 3, 4, 5])
p.call(arg = 0)
p.call(arg = 1)
expect(p.read(OUT, 5), [2, 1, 4, 7, 5])
p.call(arg = 504)
`)}).Launches
	if len(launches) != 2 {
		t.Fatalf("there are %d launches", len(launches))
	}
	wantText(t, "the tickets", fmt.Sprint(launches[0].Tickets, launches[1].Tickets), "[{1 0} {2 0}] [{3 0}]")
	wantText(t, "a thread's accesses", accessesOf(launches[0], 1, 0), "0: read IN[2]=3 @6, 0: write pair[0]=3 @6, 1: read pair[1]=4 @8, 1: write OUT[2]=4 @8")
	wantText(t, "an idle thread's", accessesOf(launches[0], 0, 2), "")
	wantText(t, "the marks of a failed expect", drawnMarks(launches[0]), "unwritten OUT[4] 0/5, wrong OUT[3] 3/7")
	wantText(t, "the marks of a fault", drawnMarks(launches[1]), "bounds view[1024] 0.0, bounds view[1025] 0.1")
}

func TestAccessesOfAMain(t *testing.T) {
	t.Parallel()
	launches := drawn(t, mesh.Files{"k.cu": []byte(`__device__ int total;
__global__ void sum(int *data) {
    extern __shared__ int s[];
    s[threadIdx.x] = data[threadIdx.x];
    atomicAdd(&total, s[1 - threadIdx.x]);
}
int main() {
    int *d_data;
    cudaMallocManaged(&d_data, 2 * sizeof(int));
    d_data[0] = d_data[1] = 6;
    sum<<<1, 2, 8>>>(d_data);
    cudaDeviceSynchronize();
    cudaFree(d_data);
}
`)}).Launches
	var names []string
	for _, a := range launches[0].Arrays {
		names = append(names, fmt.Sprint(a.Name, " ", a.Bytes, " ", a.Shared))
	}
	wantText(t, "the arrays", strings.Join(names, ", "), "data 8 false, shared 8 true, total 4 false")
	if got := accessesOf(launches[0], 0, 1); !strings.HasPrefix(got, "0: read data[1]=6 @4, 0: write shared[1]=6 @4, 0: read shared[0]") || !strings.Contains(got, "atomic total[0]") {
		t.Errorf("a thread's accesses are %s", got)
	}
	if marks := drawnMarks(launches[0]); !strings.Contains(marks, "race shared[0] 0.0 0.1") || !strings.Contains(marks, "race shared[1] 0.0 0.1") {
		t.Errorf("the marks are %s", marks)
	}
}
