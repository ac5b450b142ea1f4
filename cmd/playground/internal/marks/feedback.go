package marks

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"
	"unicode"

	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
)

//go:embed feedback.html
var feedbackHTML string

var feedbackPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("feedback").Funcs(template.FuncMap{
		"finding": report.PlainFinding, "number": report.Number, "costs": report.CostsInWords,
		"lines": func(text []byte) []string {
			return slices.Collect(strings.Lines(strings.ToValidUTF8(string(text), "\ufffd")))
		},
	}).Parse(feedbackHTML))
})

// Feedback is a page for one student, with the files that were graded. It loads nothing and has no script.
func Feedback(title string, g *report.Grade, files mesh.Files, seed uint64) ([]byte, error) {
	var page bytes.Buffer
	err := feedbackPage().Execute(&page, struct {
		*report.Grade
		Title string
		Files mesh.Files
		Seed  uint64
	}{g, title, files, seed})
	return page.Bytes(), err
}

// FeedbackNames gives each answer's page a file name that is its own on any system, even one that ignores case.
func FeedbackNames(answers []report.Grade) (names []string) {
	const mostLetters = 50
	used := map[string]bool{}
	for _, g := range answers {
		words := strings.FieldsFunc(strings.ToLower(strings.ToUpper(g.Student+" "+g.ID)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
		stem := cmp.Or(fmt.Sprintf("%.*s", mostLetters, strings.Join(words, "-")), "student")
		// The ending keeps clear of the names that Windows reserves, such as con.
		name := stem + "-feedback.html"
		for n := 2; used[name]; n++ {
			name = fmt.Sprintf("%s-%d-feedback.html", stem, n)
		}
		used[name], names = true, append(names, name)
	}
	return names
}
