package script

import (
	"slices"
	"strings"
	"testing"
)

func TestACaseHasTheSameInputsAloneAsAmongTheOthers(t *testing.T) {
	const text = `def draw(label):
    print(label, rand_ints(1, 0, 1 << 60))
case("a", draw, "a")
case("b", draw, "b", points = 0.5, budget = True)
draw("outside")
`
	printed := func(args map[string]string) ([]string, error) {
		var o outcome
		env := o.env()
		env.Args = args
		err := play(t.Context(), t, text, env)
		return o.lines, err
	}
	all, _ := printed(nil)
	alone, _ := printed(map[string]string{CaseArg: "b"})
	if len(all) != 3 || !slices.Equal(alone, all[1:]) || all[0][1:] == all[1][1:] {
		t.Errorf("all the cases print %q, and b alone %q", all, alone)
	}
	lines, err := printed(map[string]string{CaseArg: "c"})
	if err == nil || !strings.Contains(err.Error(), `no case "c"`) || lines != nil {
		t.Errorf("an unknown case prints %q, and gives %v", lines, err)
	}
}
