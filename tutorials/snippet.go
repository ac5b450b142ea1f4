package tutorials

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/wire"
)

// Snippet is an example in a lesson's text, as a mesh or a CUDA program that runs.
type Snippet struct {
	Name  string     `json:"name"`
	Files wire.Files `json:"files"`
	// File is the one that the text shows.
	File string `json:"file"`
	// Check says that it is to be checked, and not just run.
	Check bool `json:"check"`
	// Launch says how a lone kernel is launched.
	Launch string `json:"launch,omitempty"`

	// finds is the kind of error that it is meant to give, if any.
	finds event.Kind
	place event.Place
}

// aroundStatements makes a task of a snippet that is not a whole program.
// Without the inner braces, clang would find the return misleadingly indented after a snippet that ends in an if.
const aroundStatements = `#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    {
#include "example.h"
    }
    return 0;
}

MESH_PROGRAM(init, task);
`

// oneTicketEach shows a result only where the snippet returns one.
const oneTicketEach = `p = program("example")
for ticket in [p.publish(OP_TASK, arg) for arg in range(%d)]:
    result = p.wait(ticket)
    if %s:
        print("result:", result)
`

const maxTickets = 1024

// newSnippet takes the words after a fence, such as "c check warps=2 finds=race".
func (l *Lesson) newSnippet(info []string, code string, at event.Place) (Snippet, error) {
	s := Snippet{Name: "example", Check: info[1] == "check", place: at}
	if info[1] != "run" && !s.Check || !slices.Contains([]string{"c", "cuda", "python"}, info[0]) {
		return s, broken(at, "a fence is marked with a language alone, or with cuda, c or python and then run or check")
	}
	var options []option
	for _, word := range info[2:] {
		if key, value, _ := strings.Cut(word, "="); key == "finds" {
			s.finds = event.Kind(value)
		} else {
			options = append(options, option{key, value})
		}
	}
	var files mesh.Files
	var err error
	switch info[0] {
	case "c":
		files, err = s.aroundTask(code, options)
	case "cuda":
		files, err = s.aroundKernel(code, options)
	default:
		if options != nil {
			return s, broken(at, "a script takes no option %q", options[0].key)
		}
		s.Name, s.File, files = l.Name, mesh.ScriptName, l.start.Overlay(nil)
	}
	if err != nil {
		return s, err
	}
	files[s.File] = []byte(code)
	s.Files = wire.FilesOf(files)
	_, _, err = parse(files, s.Name)
	return s, s.blame(err)
}

type option struct{ key, value string }

// aroundTask returns the other files of a mesh's snippet.
func (s *Snippet) aroundTask(code string, options []option) (mesh.Files, error) {
	manifest, tickets := "", 1
	for _, o := range options {
		if o.key != "tickets" {
			manifest += o.key + " = " + o.value + "\n"
			continue
		}
		// What is no number gives 0.
		tickets, _ = strconv.Atoi(o.value)
		if tickets < 1 || tickets > maxTickets {
			return nil, broken(s.place, "tickets is from 1 to %d, and not %.80q", maxTickets, o.value)
		}
	}
	showsResult := "False"
	if strings.Contains(code, "return ") {
		showsResult = "True"
	}
	files := mesh.Files{mesh.ManifestName: []byte(manifest), mesh.ScriptName: fmt.Appendf(nil, oneTicketEach, tickets, showsResult)}
	s.File = "example.c"
	if !strings.Contains(code, "MESH_PROGRAM") {
		s.File, files["example.c"] = "example.h", []byte(aroundStatements)
	}
	return files, nil
}

// blame moves a finding about the snippet's mesh to its line of the lesson, or else to its fence.
func (s Snippet) blame(err error) error {
	finding, ok := errors.AsType[*event.Finding](err)
	if !ok {
		return err
	}
	at := s.place
	if finding.File == s.File {
		at.Line += finding.Line
	}
	return broken(at, "%s", finding.Message).WithHint("%s", finding.Hint)
}
