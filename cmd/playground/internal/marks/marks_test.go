package marks

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
)

func TestACellStaysText(t *testing.T) {
	text := newTextCell()
	for given, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@SUM(A1)": "'@SUM(A1)", "\t=1": "' =1", "\r\n=1": "'  =1", "＝1": "'＝1",
		"a;=1": "a;'=1", `a;"=1`: `a;'"=1`, "007": "'007", "1-2": "'1-2", "1e5": "'1e5", "123456789012345678": "'123456789012345678",
		"a - b": "a - b", "12345678": "12345678", "é": "é",
	} {
		if got := text(given); got != want {
			t.Errorf("%q gives %q, want %q", given, got, want)
		}
	}
}

func TestFeedbackKeepsTextAsText(t *testing.T) {
	const markup = "</title></pre><script>alert(1)</script>"
	finding := event.Errorf(event.Compile, event.Place{File: markup}, "%s", markup)
	g := &report.Grade{Student: markup, Graded: true, Notes: []string{markup}, Finding: finding, Cases: []*event.Case{{Name: markup, Finding: finding}}}
	page, err := Feedback(markup, g, mesh.Files{markup: []byte(markup)}, 1)
	if err != nil || strings.Contains(string(page), "<script") || strings.Count(string(page), "&lt;script&gt;") != 10 {
		t.Errorf("got %v and %s", err, page)
	}
}

func TestFeedbackNamesAreSafeAndDistinct(t *testing.T) {
	var answers []report.Grade
	for _, student := range []string{"../../a", "A", "a 2", "", "CON", "é/\x00" + strings.Repeat("x", 300)} {
		answers = append(answers, report.Grade{Student: student})
	}
	want := []string{"a", "a-2", "a-2-2", "student", "con", "é-" + strings.Repeat("x", 48)}
	for i := range want {
		want[i] += "-feedback.html"
	}
	if got := FeedbackNames(answers); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestGradescopeGetsEachCase(t *testing.T) {
	wrong := event.Errorf(event.Race, event.Place{}, "there is a race")
	g := &report.Grade{Points: 1.5, MaxPoints: 4, Finding: wrong, Cases: []*event.Case{
		{Name: "small", OK: true, Points: 1.5, MaxPoints: 1.5, Costs: &event.Counts{Instructions: 9}},
		{Name: "large", MaxPoints: 2.5, Hidden: true, Finding: wrong},
	}}
	const want = `{"output":"1.5 of 4 points, with seed 7\n","output_format":"text","score":1.5,"tests":[` +
		`{"max_score":1.5,"name":"small","name_format":"text","output":"warp instructions: 9","output_format":"text","score":1.5,"status":"passed"},` +
		`{"max_score":2.5,"name":"large","name_format":"text","output":"error: there is a race\n","output_format":"text","score":0,"status":"failed"}]}`
	var object any
	err := json.Unmarshal(Gradescope(g, 7), &object)
	if got, _ := json.Marshal(object); err != nil || string(got) != want {
		t.Errorf("got %v and %s", err, got)
	}
}
