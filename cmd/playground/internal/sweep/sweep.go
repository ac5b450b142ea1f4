// Package sweep reads the commas in -D flags, and makes a set of flags for each combination of their values.
package sweep

import (
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// MaxVariants is how many combinations a sweep may have.
const MaxVariants = 64

// Variant is one combination. All has every flag, still with its escapes, and Swept the macros that have several values.
type Variant struct{ All, Swept []string }

// Expand returns the combinations, in which the last flag changes fastest. There are none if each macro has one value.
func Expand(defines []string) ([]Variant, error) {
	if !slices.ContainsFunc(defines, HasSeveral) {
		return nil, nil
	}
	variants := []Variant{{}}
	for at, define := range defines {
		name, values := split(define)
		if len(values) > 1 {
			if err := check(name, values, defines[at+1:], len(variants)); err != nil {
				return nil, err
			}
		}
		var more []Variant
		for _, v := range variants {
			if len(values) < 2 {
				more = append(more, Variant{append(slices.Clip(v.All), define), v.Swept})
				continue
			}
			for _, value := range values {
				one := name + "=" + value
				more = append(more, Variant{append(slices.Clip(v.All), one), append(slices.Clip(v.Swept), Unescape(one))})
			}
		}
		variants = more
	}
	return variants, nil
}

func check(name string, values, later []string, variants int) error {
	switch {
	case slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }):
		return event.Errorf(event.Usage, event.Place{}, "one of the values of -D %.40s is empty", name).
			WithHint(`write no space after a comma, and \, in quotes for a comma that is part of the value`)
	case slices.ContainsFunc(later, func(define string) bool { return define == name || strings.HasPrefix(define, name+"=") }):
		return event.Errorf(event.Usage, event.Place{}, "a later -D %.40s would replace each of its values", name).WithHint("give all the values in one flag")
	case variants*len(values) > MaxVariants:
		return event.Errorf(event.Usage, event.Place{}, "the values of -D make more than the limit of %d combinations", MaxVariants).
			WithHint(`give fewer; write \, in quotes for a comma that is part of a value`)
	}
	return nil
}

// HasSeveral reports whether a flag gives its macro several values.
func HasSeveral(define string) bool {
	_, values := split(define)
	return len(values) > 1
}

var (
	// token matches, in order: a string, a number with its separators, a character, an escaped comma, an operator that
	// is no bracket, the start of a template's arguments, a name, and anything else.
	token = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|\d(?:'?\w)*|'(?:[^'\\]|\\.)*'|\\,|->|<<|[<>]=|[A-Za-z_]\w*(?: *<[<=]?)?|.`)
	opens = regexp.MustCompile(`^(?:[(\[{]|\w+ *<)$`)
)

// split cuts a value at the commas that are outside brackets, a template's arguments and quotes. A macro with parameters has one value.
func split(define string) (name string, values []string) {
	name, value, _ := strings.Cut(define, "=")
	if strings.Contains(name, "(") {
		return name, []string{value}
	}
	tokens := token.FindAllString(value, -1)
	// enclosed[i] is the last token of the brackets that open at i. A < that nothing closes is a comparison.
	enclosed := map[int]int{}
	var open []int
	inTemplate := func() bool { return len(open) > 0 && strings.HasSuffix(tokens[open[len(open)-1]], "<") }
	for i, t := range tokens {
		isCloser := t == ")" || t == "]" || t == "}"
		for isCloser && inTemplate() {
			open = open[:len(open)-1]
		}
		switch {
		case opens.MatchString(t):
			open = append(open, i)
		case isCloser && len(open) > 0, t == ">" && inTemplate():
			enclosed[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	start := 0
	for i := 0; i < len(tokens); i++ {
		if tokens[i] == "," {
			values, start = append(values, strings.Join(tokens[start:i], "")), i+1
		}
		i = max(i, enclosed[i])
	}
	return name, append(values, strings.Join(tokens[start:], ""))
}

// Unescape gives the flag as a compiler takes it, with a comma for each \, outside C's quotes.
func Unescape(define string) string {
	return token.ReplaceAllStringFunc(define, func(t string) string {
		if t == `\,` {
			return ","
		}
		return t
	})
}
