// Command tsgen writes web/ui/src/protocol.ts: the TypeScript types of the JSON that the page and the server exchange.
// It follows the rules of encoding/json, and reads two more struct tags:
//
//	enum:"a,b"     the string, or each string of the list, is one of these
//	nullable:"no"  the slice or map is never nil
//
// A named string or integer type that has constants becomes the union of their values.
package main

//go:generate go run . ../../../web/ui/src/protocol.ts

import (
	"flag"
	"fmt"
	"log"
	"os"
)

// protocol says what the page needs. Types and fields are written as PACKAGE.Type and PACKAGE.Type.Field.
var protocol = config{
	packages: []string{
		"meshplayground/examples",
		"meshplayground/internal/event",
		"meshplayground/internal/mesh/abi",
		"meshplayground/internal/wire",
		"meshplayground/rt/apidoc",
		"meshplayground/tutorials",
	},
	constants: map[string]string{
		"VERSION":             "event.Version",
		"MAX_CONTROL_BYTES":   "event.MaxControlBytes",
		"HOST_STREAM":         "event.HostStream",
		"MAX_LAUNCH_ACCESSES": "event.MaxLaunchAccesses",
		"RING_CELLS":          "abi.RingCells",
	},
	roots: []string{
		"wire.Command", "wire.Message", "wire.Workers", "wire.Share", "wire.Shared", "wire.Profiles", "event.Comparison",
		"examples.Example", "apidoc.Reference", "tutorials.Course", "tutorials.Lesson",
	},
	names: map[string]string{
		"apidoc.Item":      "ReferenceItem",
		"event.Action":     "ControlAction",
		"event.Case":       "CaseResult",
		"event.Comparison": "ProfileComparison",
		"event.Control":    "ControlFields",
		"event.Event":      "RunEvent",
		"event.Kind":       "FindingKind",
		"event.Layout":     "MeshLayout",
		"event.Mode":       "LiveMode",
		"event.Move":       "MoveKind",
		"event.State":      "Sample",
		"wire.Debug":       "DebugRequest",
		"wire.Error":       "Refusal",
		"wire.Files":       "FileTexts",
		"wire.Message":     "ServerMessage",
		"wire.Run":         "RunRequest",
		"wire.Waiting":     "Queued",
	},
	overrides: map[string]string{
		"apidoc.Item.Kind": `"function" | "macro" | "type" | "constant" | "keyword" | "variable" | "key" | "method" | "attribute"`,
		"event.AccessRow":  "[block: number, thread: number, phase: number, site: number, array: number, offset: number, low?: number, high?: number]",
		"event.TicketRow":  "[system: number, slot: number, ticket: number, op: number, arg: number, phase: 0 | 1 | 2, node: number, result: number]",
		"wire.Files":       "Record<string, string>",
		"wire.Share.View":  "unknown",
	},
	neverNil: []string{"apidoc", "examples", "tutorials"},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("tsgen: ")
	check := flag.Bool("check", false, "write nothing, and fail if the file is not what the Go types give")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: tsgen [-check] FILE")
	}
	if err := run(protocol, flag.Arg(0), *check); err != nil {
		log.Fatal(err)
	}
}

func run(c config, path string, check bool) error {
	text, err := generate(c)
	if err != nil {
		return err
	}
	if !check {
		return os.WriteFile(path, []byte(text), 0o644)
	}
	committed, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if string(committed) != text {
		return fmt.Errorf(`%s is stale: run "make generate", and commit it`, path)
	}
	return nil
}
