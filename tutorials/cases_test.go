package tutorials

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/run"
)

const (
	secret        = "s3cr3t"
	visibleScript = "def check(n):\n    expect(program(\"double\").call(arg = n), 2 * n, \"the result\")\ncase(\"one\", check, 1)\n"
)

func homework(changes edits) edits {
	all := edits{
		"start/host.star":  visibleScript,
		"hidden/host.star": "load(\"../host.star\", \"check\")\ncase(\"more\", check, 9, points = 2) # " + secret + "\n",
		"hidden/data.txt":  secret,
	}
	maps.Copy(all, changes)
	return all
}

func TestALessonTellsOnlyTheNamesAndPointsOfHiddenCases(t *testing.T) {
	l := only(t, small(homework(nil)))
	sent := asSent(t, l)
	if strings.Contains(sent, secret) || l.Solution != nil || !strings.Contains(sent, `{"name":"more","points":2,"hidden":true,`) {
		t.Errorf("got %s", sent)
	}
}

// fill puts the secret in every text of a value, and 424242 in every number.
func fill(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case !v.CanSet() || depth == 0:
	case kind == reflect.String:
		v.SetString(secret)
	case kind == reflect.Int || kind == reflect.Int64:
		v.SetInt(424242)
	case kind == reflect.Uint64:
		v.SetUint(424242)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth-1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth-1)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), depth-1)
		}
	}
}

// The hidden case sends an event of every type, so this covers those that are added later too.
func TestNothingLeavesAHiddenCaseButItsKindOfFailure(t *testing.T) {
	l := only(t, small(homework(nil)))
	req, err := l.Grading(l.start, 7, run.ServerLimits)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		status event.Status
		kind   event.Kind
		says   string
	}{
		{event.Passed, "", `"name":"more","ok":true,"points":2`},
		{event.Failed, event.Race, `"kind":"race","severity":"error","message":"there is a race"`},
		{event.Invalid, secret, "the test could not go on"},
		{event.Lacking, event.Internal, `"status":3`},
	} {
		grader := Grader{Run: func(_ context.Context, req run.Request, sink event.Sink) error {
			if files, _ := json.Marshal(req.Files.Names()); strings.Contains(string(files), "hidden") {
				t.Errorf("the compiler is given %s", files)
			}
			if req.Hidden == nil {
				sink(event.Event{Progress: &event.Progress{}})
				sink(event.Event{End: &event.End{}})
				return nil
			}
			for i := range reflect.TypeFor[event.Event]().NumField() {
				var e event.Event
				fill(reflect.ValueOf(&e).Elem().Field(i), 8)
				switch {
				case e.Restart != nil:
					continue
				case e.Finding != nil:
					e.Finding.Kind, e.Finding.Severity = test.kind, event.Error
				case e.Profile != nil:
					e.Profile.Lines[0].Runtime = false
				case e.End != nil:
					e.End.Status = test.status
				}
				sink(e)
			}
			return nil
		}}
		var said strings.Builder
		grader.Grade(t.Context(), l, req, func(e event.Event) { _ = json.NewEncoder(&said).Encode(e) })
		if got := said.String(); strings.Contains(got, secret) || strings.Contains(got, "424242") || !strings.Contains(got, test.says) {
			t.Errorf("want %s and no secret, got\n%s", test.says, got)
		}
	}
}

func TestBrokenHomeworkIsRefused(t *testing.T) {
	front := func(keys string) string { return strings.Replace(plainFront, "[wrong]", keys+"\n[wrong]", 1) }
	for want, changes := range map[string]edits{
		"hidden: hidden tests are a host.star":               {"hidden/host.star": gone},
		"hidden/host.star:1: undefined: check":               {"hidden/host.star": "case(\"more\", check)\n"},
		"hidden/host.star:1: a visible case is named":        {"hidden/host.star": "case(\"one\", print)\n"},
		"hidden/host.star:1: this case has budget = True":    {"hidden/host.star": "case(\"more\", print, budget = True)\n"},
		"start/host.star:3: no case is held to the lesson's": {"lesson.md": front("[budget]\nbarriers = 1")},
		"lesson.md:3: seconds is from 1 to 30":               {"lesson.md": front("seconds = 99")},
		`lesson.md:3: [points] has "nobody"`:                 {"lesson.md": front("[points]\nnobody = 1")},
	} {
		_, err := load(part{folder{small(homework(changes)), "class"}, addedTrack})
		if f, ok := errors.AsType[*event.Finding](err); !ok || !strings.Contains(f.Error(), lessonDir+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVerifyProvesTheCases(t *testing.T) {
	l := only(t, small(homework(edits{
		"lesson.md":         "+++\ntitle = \"Double\"\nschedules = 1\n[points]\nstart = 2\n+++\n",
		"hidden/host.star":  "load(\"../host.star\", \"check\")\ncase(\"idle\", print, points = 0)\ncase(\"more\", check, 9)\n",
		"solution/double.c": program("arg + 1"),
		"wrong":             gone,
	})))
	problems := l.Verify(t.Context(), 1, run.Env{})
	want := []string{"should earn 2 points, and earns 0", `the case "idle" calls no expect`, "the solution should pass, and fails"}
	if len(problems) != len(want) || !strings.Contains(problems[2].Related[0].Message, "got 10, want 18") {
		t.Fatalf("got %v", problems)
	}
	for i := range want {
		if !strings.Contains(problems[i].Message, want[i]) {
			t.Errorf("got %q, want %q", problems[i].Message, want[i])
		}
	}
}

func TestMarkdownHoldsBackTheHintsAndTheClosingText(t *testing.T) {
	const task = "Do it.\n\n```text\n## Hint\n```\n"
	got := only(t, small(withText(task+"\n## Hint\nFirst.\n## Hint\nSecond.\n## Afterwards\nDone.\n"))).Markdown()
	want := Markdown{Task: "# Double\n" + task, Hints: []string{"\nFirst.\n", "\nSecond.\n"}, After: "## Afterwards\nDone.\n"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
