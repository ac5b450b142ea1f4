package clang

import (
	"strings"
	"testing"

	"meshplayground/internal/mesh"
)

func macrosFor(files mesh.Files, settings mesh.Settings) string {
	added := withLibrary(files, &mesh.Program{Dir: "p", Main: "p/p.c"}, settings).Defines[len(settings.Defines):]
	return strings.ReplaceAll(strings.Join(added, " "), "MESH_IMPL_", "")
}

func TestOwnDefinitions(t *testing.T) {
	for source, owns := range map[string]bool{
		"static int strcmp(int a) { return a; }":                              true,
		"int\nstrcmp(const char *a,\n const char *b)\n{ }":                    true,
		"int a = {1}, strcmp;":                                                true,
		"static int (*strcmp)(void);":                                         true,
		"static int (strcmp)(void) { return 0; }":                             true,
		"enum kind { a = 1, strcmp };":                                        true,
		"typedef struct { int a; } strcmp;":                                   true,
		"#error don't\nint strcmp;":                                           true,
		"#if 0\n#if A\n#endif\n#else\nint strcmp;\n#endif":                    true,
		"#if A\nvoid f(void) {\n#else\nint f(void) {\n#endif\n}\nint strcmp;": true,
		"#define ORDER(name, T) int name(T a) {}\nORDER(strcmp, int)":         true,
		"#define HELPERS static int strcmp(int a) { return a; }\nHELPERS":     true,
		"#define ORDER(name) int name(void)\nORDER(strcmp) { return 0; }":     true,

		"int strcmp(const char *, const char *);":                            false,
		"void f(void) { int strcmp; }":                                       false,
		"void f(int strcmp) { if (strcmp(a, b)) {} }":                        false,
		"int (*f)(void) = strcmp, (*g[])(void) = {strcmp};":                  false,
		"__typeof__(strcmp) *f;":                                             false,
		"#define IF_SAME(a, b) if (!strcmp(a, b)) {":                         false,
		"struct strcmp { int strcmp; };":                                     false,
		"/* int strcmp; */ // int strcmp;\nchar *a = \"\\\"; int strcmp;\";": false,
		"#define SAME(a, b) \\\r\n  !strcmp(a, b)\r\n":                       false,
		"#if 0\nint strcmp;\n#endif":                                         false,
		"void f(void) { g('}'); x = 1; strcmp(a, b) || h(); }":               false,
	} {
		if got := macrosFor(mesh.Files{"p/p.c": []byte(source)}, mesh.Settings{}); strings.Contains(got, "OWN_strcmp") != owns {
			t.Errorf("%q gives %s", source, got)
		}
	}
}

func TestUsesOfPrintfsResult(t *testing.T) {
	const log = "\n#define LOG(...) printf(__VA_ARGS__)\n"
	for body, uses := range map[string]bool{
		`printf("a"); if (a) printf("b"); else printf("c"); (void)printf("d");`:     false,
		`switch (a) { case 1: printf("a"); } FOR(c, n, i) printf("%d", a ? 1 : 2);`: false,
		"\n#define LOG(x) do { printf(x); } while (0)\n LOG(a);":                    false,
		log + `LOG("a");`: false,

		`n = printf("a");`:                              true,
		`return (int)printf("a");`:                      true,
		`printf("a") > 0 || f();`:                       true,
		`n = a ? 0 : printf("a");`:                      true,
		`for (; printf("a");) {}`:                       true,
		`int n[] = {printf("a")};`:                      true,
		`n = ({ printf("a"); });`:                       true,
		`f = printf;`:                                   true,
		log + `n = LOG("a");`:                           true,
		"\n#define SAY LOG(a)" + log + "n = SAY;":       true,
		"\n#define SAY(x) LOG(x)" + log + "n = SAY(a);": true,
		"\n#define say printf\n n = say(a);":            true,
	} {
		if got := macrosFor(mesh.Files{"p/p.c": []byte("int f(void) {" + body + "}")}, mesh.Settings{}); strings.Contains(got, "VOID_PRINTF") == uses {
			t.Errorf("%q gives %s", body, got)
		}
	}
}

func TestOnlyTheProgramsOwnSourcesCount(t *testing.T) {
	files := mesh.Files{
		"p/p.c": []byte("#include <a.h>\n"), "p/include/a.h": []byte("#include \"../../b.h\"\n"), "b.h": []byte("#include \"b.h\"\nint rand;"),
		"q/q.c": []byte("int abs; float _Complex z; int n = printf(strcmp);"), "first.h": []byte("int div;"),
	}
	if got, want := macrosFor(files, mesh.Settings{}), "OWN_rand BASIC_LIBC VOID_PRINTF"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	settings := mesh.Settings{Includes: []string{"first.h"}, Defines: []string{"ORDER=strcmp"}}
	if got, want := macrosFor(files, settings), "OWN_div OWN_rand VOID_PRINTF"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
