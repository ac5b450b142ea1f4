package mutation

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// weaker has each function that orders memory, and what stands in for it up to its first argument.
var weaker = map[string]string{
	"mesh_ctx_block_barrier":     "(void)(",
	"mesh_rt_bar_sync":           "(void)(0",
	"mesh_rt_warp_sync":          "(void)(0",
	"mesh_impl_begin_task":       "(void)(0",
	"mesh_impl_end_task":         "(void)(0",
	"mesh_rt_fence_sc":           "(void)(0",
	"mesh_rt_fence_acq_rel":      "(void)(0",
	"mesh_rt_ld_acquire":         "mesh_rt_ld_relaxed(",
	"mesh_rt_ld_acquire64":       "mesh_rt_ld_relaxed64(",
	"mesh_rt_st_release":         "mesh_rt_st_relaxed(",
	"mesh_rt_st_release64":       "ST_RELAXED64(",
	"mesh_impl_ld_acquire_gpu":   "mesh_rt_ld_relaxed(",
	"mesh_impl_st_release_gpu":   "mesh_rt_st_relaxed(",
	"mesh_impl_add_acq_rel_gpu":  "mesh_rt_atom_add(",
	"mesh_impl_stat_add_release": "mesh_impl_stat_add(",
}

// preamble supplies the one relaxed access that the runtime lacks.
const preamble = `#define ST_RELAXED64(p, v) __asm__ volatile("st.relaxed.sys.u64 [%0], %1;" : : "l"(p), "l"((uint64_t)(v)) : "memory")
#line 1
`

var (
	// ordering matches a whole barrier or fence of PTX, or the qualifier of an acquire or a release.
	ordering = regexp.MustCompile(`\b(bar|barrier|fence|membar)\.[^;"]*;|\.(acquire|release|acq_rel)\b`)
	builtin  = regexp.MustCompile(`^(__nvvm_(bar|membar|fence)|__sync|__atomic_|__c11_atomic_|atomic_)`)
	token    = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\w+(##\w+)*\(?|\S`)
)

// site is a call of one of weaker's functions, or an instruction in inline PTX.
type site struct {
	file, function string
	// ordinal counts a function's sites from 1, so that a name outlives the edits around it.
	ordinal int
	// what is the text that gives way.
	what   string
	mutant string
}

func (s site) String() string { return fmt.Sprintf("%s:%s:%d", s.file, s.function, s.ordinal) }

// findSites searches all the C that can become PTX.
func findSites(t *testing.T) (sites []site) {
	t.Helper()
	root := os.DirFS(repository)
	for _, folder := range []string{"rt/include", "rt/libc", "examples"} {
		err := fs.WalkDir(root, folder, func(file string, _ fs.DirEntry, err error) error {
			native := strings.HasPrefix(file, "rt/include/mesh/rt/sim")
			if err != nil || native || path.Ext(file) != ".c" && path.Ext(file) != ".h" {
				return err
			}
			source, err := fs.ReadFile(root, file)
			if err != nil {
				return err
			}
			found, err := sitesIn(file, string(source))
			sites = append(sites, found...)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return sites
}

// sitesIn refuses a way to order memory that it cannot weaken, which would else go untested.
func sitesIn(file, source string) (sites []site, err error) {
	var function, previous string
	var depth int
	counts := map[string]int{}
	add := func(start, end int, instead string) {
		counts[function]++
		what := strings.TrimSuffix(source[start:end], "(")
		sites = append(sites, site{file, function, counts[function], what, preamble + source[:start] + instead + source[end:]})
	}
	for _, at := range token.FindAllStringIndex(source, -1) {
		text := source[at[0]:at[1]]
		name, opens := strings.CutSuffix(text, "(")
		switch {
		case strings.HasPrefix(text, "/*"), strings.HasPrefix(text, "//"):
			continue
		case text[0] == '"':
			for _, in := range ordering.FindAllStringIndex(text, -1) {
				if weaker[function] == "" && strings.HasPrefix(file, "rt/") {
					return nil, fmt.Errorf("%s: %s orders memory, so add it to weaker", file, function)
				}
				instead := ""
				if text[in[0]] == '.' {
					instead = ".relaxed"
				}
				add(at[0]+in[0], at[0]+in[1], instead)
			}
		case builtin.MatchString(name):
			return nil, fmt.Errorf("%s: %s has no weaker form here", file, name)
		case weaker[name] != "" && !opens && depth == 1 && definesByMacro(previous):
			function = name
		case weaker[name] != "" && !slices.Contains([]string{"void", "uint32_t", "uint64_t"}, previous):
			if !opens {
				return nil, fmt.Errorf("%s: %s uses %s other than by a plain call", file, function, name)
			}
			add(at[0], at[1], weaker[name])
		case opens && name != "" && depth == 0:
			function = strings.ReplaceAll(name, "##", "")
		}
		if opens || text == "{" {
			depth++
		} else if text == ")" || text == "}" {
			depth--
		}
		previous = text
	}
	return sites, nil
}

// definesByMacro reports whether a token opens a macro whose first argument names the function that it defines.
func definesByMacro(text string) bool {
	return strings.HasPrefix(text, "MESH_IMPL_") && strings.HasSuffix(text, "(")
}

func TestSitesIn(t *testing.T) {
	const source = `void mesh_rt_warp_sync(void); /* mesh_rt_warp_sync() */
static int f(int *p) {
    if (mesh_rt_ld_acquire(p)) { mesh_rt_warp_sync(); }
    return g("mesh_rt_bar_sync()", '{');
}
void h(void) { __asm__("membar.gl; red.release.gpu"); }`
	want := [][3]string{
		{"a.c:f:1", "mesh_rt_ld_acquire(p)", "mesh_rt_ld_relaxed(p)"},
		{"a.c:f:2", "{ mesh_rt_warp_sync(); }", "{ (void)(0); }"},
		{"a.c:h:1", "membar.gl;", ""},
		{"a.c:h:2", "red.release", "red.relaxed"},
	}
	sites, err := sitesIn("a.c", source)
	if err != nil || len(sites) != len(want) {
		t.Fatalf("got %v, %v", sites, err)
	}
	for i, s := range sites {
		if s.String() != want[i][0] || s.mutant != preamble+strings.Replace(source, want[i][1], want[i][2], 1) {
			t.Errorf("want %q, got %s:\n%s", want[i], s, s.mutant)
		}
	}
	for _, source := range []string{
		`void f(void) { __syncthreads(); }`,
		`void f(void) { apply(mesh_rt_warp_sync); }`,
		`void new_fence(void) { __asm__("fence.sc.gpu;"); }`,
		`MESH_IMPL_LOAD(new_load, "ld.acquire.gpu.u32")`,
	} {
		if _, err := sitesIn("rt/a.h", source); err == nil {
			t.Errorf("%s was not refused", source)
		}
	}
}
