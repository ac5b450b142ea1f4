package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestValues(t *testing.T) {
	for define, want := range map[string][]string{
		`DEBUG`:                           {""},
		`TILE=8,16,32`:                    {"8", "16", "32"},
		`INIT={1,2}`:                      {"{1,2}"},
		`INIT={1,2},{3,4}`:                {"{1,2}", "{3,4}"},
		`F(a,b)=a+b`:                      {"a+b"},
		`PAIR(a,b)=a,b`:                   {"a,b"},
		`N=max(a[0,1],2)`:                 {"max(a[0,1],2)"},
		`S="a,\",b\,"`:                    {`"a,\",b\,"`},
		`C=',','\''`:                      {`','`, `'\''`},
		`N=1'000,2'000`:                   {"1'000", "2'000"},
		`T=Pair<int,Vec<float,4>>,double`: {"Pair<int,Vec<float,4>>", "double"},
		`N=1<<4,n<<5,n>>1`:                {"1<<4", "n<<5", "n>>1"},
		`OP=<,>`:                          {"<", ">"},
		`IF=(a<b),(a>b)`:                  {"(a<b)", "(a>b)"},
		`LIST=1\,2`:                       {"1,2"},
		`LIST=1\,2,3\,4`:                  {"1,2", "3,4"},
	} {
		_, got := split(define)
		for i := range got {
			got[i] = Unescape(got[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", define, got, want)
		}
	}
}

func TestFlagsMultiply(t *testing.T) {
	variants, err := Expand([]string{"A=1,2", "DEBUG", `B=x\,y,z`})
	want := `[{[A=1 DEBUG B=x\,y] [A=1 B=x,y]} {[A=1 DEBUG B=z] [A=1 B=z]} {[A=2 DEBUG B=x\,y] [A=2 B=x,y]} {[A=2 DEBUG B=z] [A=2 B=z]}]`
	if got := fmt.Sprint(variants); got != want || err != nil {
		t.Errorf("got %s and %v", got, err)
	}
	variants, err = Expand(strings.Fields("A=1,2,3,4 B=1,2,3,4 C=1,2,3,4"))
	if len(variants) != MaxVariants || err != nil {
		t.Errorf("at the limit, got %d variants and %v", len(variants), err)
	}
}

func TestRefusals(t *testing.T) {
	for flags, want := range map[string]string{
		"A=1,":                            "is empty",
		"A=1,2 A=3":                       "would replace",
		"A=1,2,3,4 B=1,2,3,4 C=1,2,3,4,5": "limit of 64",
	} {
		if _, err := Expand(strings.Fields(flags)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", flags, err, want)
		}
	}
}
