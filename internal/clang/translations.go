package clang

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// CUDA's names are recognised in clang's complaints, and not declared, so that a program is free to define any of them.

const launchBrackets = "<<<...>>>"

// translations say what to write for each of CUDA's names. The first that matches counts.
var translations = []struct {
	names   func() *regexp.Regexp
	instead string
}{
	{whole(`threadIdx`), "use mesh_ctx_thread(c) or mesh_rt_tid(); a node has one dimension"},
	{whole(`blockDim`), "use mesh_ctx_threads(c) or mesh_rt_ntid(), which warps in program.toml sets"},
	{whole(`blockIdx`), "use the ticket's arg to choose the work; mesh_ctx_node(c) or mesh_rt_ctaid() is the node that took it"},
	{whole(`gridDim`), "the host chooses how many tickets there are; mesh_ctx_nodes(c) is how many run at once"},
	{whole(`warpSize`), "use MESH_NODE_THREADS, which is 32"},
	{whole(`__shared__`), "use MESH_SHARED(type, name, count); inside a function, or mesh_ctx_shared with shared_bytes in program.toml"},
	{whole(`__global__`), "MESH_PROGRAM(init, task) makes the one kernel; call this function from task"},
	{whole(`__device__|__host__|__managed__`), "leave it out, since all of a MESH_PROGRAM is on the device; write static or MESH_RT_INLINE"},
	{whole(`__constant__`), "use static const, or mesh_ctx_view(c) for what the host writes"},
	{whole(`__forceinline__`), "use MESH_RT_INLINE, which includes static"},
	{whole(`__launch_bounds__`), "leave it out, and set warps in program.toml"},
	{whole(`__align__`), "use _Alignas"},
	{whole(`__syncthreads`), "use mesh_ctx_block_barrier(c) or mesh_rt_bar_sync()"},
	{whole(`__syncthreads_(count|and|or)`), "use mesh_ctx_block_sum_u32(c, condition), which includes a barrier"},
	{whole(`this_grid|grid_group`), "use mesh_ctx_grid_barrier(c), and give each node a ticket"},
	{whole(`__syncwarp`), "use mesh_rt_warp_sync()"},
	{whole(`__threadfence(_block|_system)?`), "use mesh_rt_fence_sc(), or mesh_rt_st_release and mesh_rt_ld_acquire for a flag"},
	{whole(`__shfl(_sync)?`), "use mesh_rt_shfl_idx(v, lane), or mesh_rt_shfl_idx_f for a float; there is no mask"},
	{whole(`__shfl_(up|down)(_sync)?`), "use mesh_rt_shfl_$1(v, distance), or mesh_rt_shfl_${1}_f for a float; there is no mask"},
	{whole(`__shfl_xor(_sync)?`), "use mesh_rt_shfl_bfly(v, bits), or mesh_rt_shfl_bfly_f for a float; there is no mask"},
	{whole(`__ballot(_sync)?`), "use mesh_rt_ballot(condition); there is no mask"},
	{whole(`__any(_sync)?`), "use mesh_rt_ballot(condition) != 0"},
	{whole(`__all(_sync)?`), "use mesh_rt_ballot(condition) == 0xffffffff"},
	{whole(`__activemask`), "use mesh_rt_ballot(condition) before the lanes part"},
	{whole(`__reduce_\w+_sync`), "use mesh_rt_warp_reduce_u32(v, op)"},
	{atomicName("Add"), "use mesh_rt_atom_add, mesh_rt_atom_add_f32 for a float, or mesh_rt_atom_add64"},
	{atomicName("Sub"), "use mesh_rt_atom_add(p, -v)"},
	{atomicName("Min"), "use mesh_rt_atom_min_u32 or mesh_rt_atom_min_i32"},
	{atomicName("Max"), "use mesh_rt_atom_max_u32 or mesh_rt_atom_max_i32"},
	{atomicName("Exch"), "use mesh_rt_atom_exch"},
	{atomicName("CAS"), "use mesh_rt_atom_cas"},
	{atomicName("And"), "use mesh_rt_atom_and"},
	{atomicName("Or"), "use mesh_rt_atom_or"},
	{atomicName("Xor"), "use a loop around mesh_rt_atom_cas"},
	{atomicName("Inc|Dec"), "use mesh_rt_atom_add, or a loop around mesh_rt_atom_cas if the count must wrap"},
	{whole(`__(expf|exp2f|logf|log2f|sinf|cosf|tanhf|powf)`), "use $1 from <math.h>"},
	{whole(`__f(sqrt|rsqrt)_rn`), "use ${1}f from <math.h>"},
	{whole(`__fmaf_rn`), "use fmaf from <math.h>"},
	{whole(`__f(add|sub|mul|div|rcp)_rn|__fdividef`), "use the plain operator, which is correctly rounded and never fused"},
	{whole(`__saturatef`), "use fminf(fmaxf(x, 0), 1) from <math.h>"},
	{whole(`__popc(ll)?`), "use __builtin_popcount$1"},
	{whole(`__clz(ll)?`), "use __builtin_clz$1, which is undefined for 0"},
	{whole(`__ffs(ll)?`), "use __builtin_ffs$1"},
	{whole(`__brev`), "use __builtin_bitreverse32"},
	{whole(`__umulhi`), "use (uint64_t)a * b >> 32"},
	{whole(`__float_as_u?int`), "use mesh_f32_bits"},
	{whole(`__u?int_as_float`), "use mesh_f32_from_bits"},
	{whole(`__ldg`), "use a plain load"},
	{whole(`__nanosleep`), "use mesh_rt_nanosleep"},
	{whole(`clock64`), "use mesh_rt_gtimer(), which counts nanoseconds"},
	{whole(`__trap`), "use mesh_rt_trap()"},
	{whole(`(make_)?(float|double|u?int|u?char|u?short)[234]|__half2?`), "use a struct or an array of plain types"},
	{whole(`dim3`), "a launch has one dimension: set nodes and warps in program.toml"},
	{whole(`<<<\.\.\.>>>`), "MESH_PROGRAM(init, task) makes a kernel that keeps running; send it work with p.call or p.publish in host.star"},
	{whole(`cuda[A-Z]\w*`), "the host's side is host.star: p.write and p.read copy to and from mesh_ctx_view(c), and p.call runs a task"},
	{whole(`<(cuda|cuda_\w+|cooperative_groups|device_launch_parameters|device_functions)\.h>|<(cub|cuda|thrust)/.*>`),
		`include "mesh/rt.h" instead, and <math.h> for maths`},
}

// whole compiles its pattern when it is needed, and not at the start of every run's process.
func whole(pattern string) func() *regexp.Regexp { return lazily(`^(?:` + pattern + `)$`) }

// lazily compiles a pattern at its first use. Most are for errors, and together they would slow the start of every process.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func atomicName(operation string) func() *regexp.Regexp {
	return whole(`atomic(?:` + operation + `)(?:_block|_system)?`)
}

// InsteadOf gives what a mesh writes instead of name, or "" if the name is not CUDA's. mesh/rt/cuda.h is generated from it.
func InsteadOf(name string) string {
	for _, t := range translations {
		if t.names().MatchString(name) {
			return t.names().ReplaceAllString(name, t.instead)
		}
	}
	return ""
}

// trapped are the names that clang would not complain of by name, with their parameters. A qualifier
// derails its parser, and __syncthreads is a built-in for bar.sync, which can hang once it is duplicated.
var trapped = []string{
	"__shared__", "__global__", "__device__", "__host__", "__managed__", "__constant__", "__forceinline__",
	"__launch_bounds__(...)", "__align__(...)", "__syncthreads(...)",
}

// cudaTraps has a bit for each trapped name that the mesh uses and does not define.
func cudaTraps(files mesh.Files) (traps uint) {
	for i, macro := range trapped {
		name, _, _ := strings.Cut(macro, "(")
		var mentions [][]byte
		for file, text := range files {
			// What the script says must not cause a new launch.
			if path.Ext(file) != ".star" && bytes.Contains(text, []byte(name)) {
				mentions = append(mentions, text)
			}
		}
		if mentions == nil {
			continue
		}
		// A directive that defines the name or tests for it, or a function of that name.
		claim := regexp.MustCompile(fmt.Sprintf(`#\s*(define\s+|(el)?if.*\b)%s\b|\bvoid\s+%[1]s\s*\(\s*(\)|void|const)`, name))
		if !slices.ContainsFunc(mentions, claim.Match) {
			traps |= 1 << i
		}
	}
	return traps
}

// trapFlags make each of those names an error, and then nothing.
func trapFlags(traps uint) (flags []string) {
	for i, macro := range trapped {
		if name, _, _ := strings.Cut(macro, "("); traps>>i&1 != 0 {
			flags = append(flags, fmt.Sprintf(`-D%s=_Pragma("GCC error \"'%s' is unavailable\"")`, macro, name))
		}
	}
	return flags
}

var unknownName = lazily(undeclared().String() + `|^'(\w+)' is unavailable`)

// cudaName is the spelling of CUDA's that caused d, or "".
func (j job) cudaName(d *diagnostic) string {
	name := ""
	if match := unknownName().FindStringSubmatch(d.message); match != nil {
		name = match[1] + match[2]
	} else if match := missingHeader().FindStringSubmatch(d.message); match != nil {
		name = "<" + match[1] + ">"
	} else if d.message == "expected expression" {
		// C reads a shift, and then stumbles.
		if line := j.files.Line(d.at.File, d.at.Line); strings.HasSuffix(line[:min(d.at.Column, len(line))], "<<<") {
			name = launchBrackets
		}
	}
	if !j.isUsers(d.at) || InsteadOf(name) == "" {
		return ""
	}
	return name
}

// cudaFindings gathers the uses of CUDA's names, into one finding for each name.
type cudaFindings map[string]*event.Finding

// add notes a use, and returns a finding if it is the first.
func (c cudaFindings) add(name string, at event.Place) *event.Finding {
	first := c[name]
	if first == nil {
		c[name] = event.Errorf(event.Compile, at, "%s is CUDA's: %s", name, InsteadOf(name))
		return c[name]
	}
	last := first.Place
	if n := len(first.Related); n > 0 {
		last = first.Related[n-1].Place
	}
	if (at.File != last.File || at.Line != last.Line) && len(first.Related) < maxNotes {
		first.Related = append(first.Related, event.Related{Message: "it is used here too", Place: at})
	}
	return nil
}

// mayHaveCaused reports whether d could come from clang's guess at what an earlier spelling meant.
// Such a complaint waits until the spelling is mended.
func (c cudaFindings) mayHaveCaused(d *diagnostic) bool {
	return len(c) > 0 && !strings.HasPrefix(d.message, "call to undeclared ")
}
