// Package examples embeds the meshes and CUDA programs that the playground offers in its picker.
// Each is a folder here that `playground run` runs as it is, and that passes its own checks.
package examples

import (
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"
)

//go:embed */*
var folders embed.FS

// Example is a mesh or a CUDA program, and the words that introduce it.
type Example struct {
	// Name is its folder.
	Name  string `json:"name"`
	Title string `json:"title"`
	// Description is one line.
	Description string `json:"description"`
	// Files holds each file's text by its slash-separated name within the folder. A binary file NAME is held as NAME.base64.
	Files map[string]string `json:"files"`
}

var catalogue = []Example{
	{Name: "hello", Title: "Hello", Description: "Send one ticket to 32 threads, and hear back from them."},
	{Name: "reduction", Title: "Reduction", Description: "Add up 8,192 numbers with shared memory and barriers."},
	{Name: "matmul", Title: "Tiled matmul", Description: "Multiply two matrices, a tile at a time through shared memory."},
	{Name: "pipeline", Title: "Pipeline", Description: "Three programs find primes, and a full pipe holds the fastest back."},
	{Name: "server", Title: "Request server", Description: "A kernel that stays up and answers requests for text."},
	{Name: "sha256", Title: "SHA-256", Description: "Every thread hashes its own number, in search of a lucky one."},
	{Name: "lockstep", Title: "Lockstep systems", Description: "Three systems share a heated rod, and swap its ends each round."},
	{Name: "mandelbrot", Title: "Mandelbrot", Description: "Four nodes share out the rows of a picture."},
	{Name: "zoom", Title: "Mandelbrot zoom", Description: "A policy sends the tickets of 30 frames a second, until you stop it."},
	{Name: "life", Title: "Life", Description: "Conway's game, steered by your keys through the input queue."},
	{Name: "pathtracer", Title: "Path tracer", Description: "A picture that gets less noisy for as long as it runs."},
	{Name: "histogram", Title: "Histogram", Description: "A CUDA kernel, ported: count bytes with atomics in shared memory."},
	{Name: "softmax", Title: "Softmax", Description: "A CUDA kernel, ported: turn scores into probabilities with shuffles and expf."},
	{Name: "transformer", Title: "Transformer", Description: "Four nodes run a language model with f16 weights, and finish the texts that you send."},
	{Name: "cuda-add", Title: "Vector add", Description: "Copy two arrays to the GPU, add them with a thread each, and copy the sum back."},
	{Name: "cuda-reduction", Title: "Tree sum", Description: "Add up 20,000 numbers with shared memory, shuffles and one atomic a block."},
	{Name: "cuda-matmul", Title: "Two matmuls", Description: "Multiply matrices in two ways, and let Profile show what tiles save."},
	{Name: "cuda-julia", Title: "Julia set", Description: "A 2-D grid draws a picture, in waves of blocks."},
	{Name: "cuda-heat", Title: "Heat stencil", Description: "Sixty launches spread heat over a plate. Replay them as a heat map."},
	{Name: "cuda-streams", Title: "Two streams", Description: "The copies and kernels of two streams overlap on the timeline."},
}

// All returns every example, in the order that a newcomer should read them.
func All() ([]Example, error) {
	var all []Example
	for _, example := range catalogue {
		files, err := readFolder(example.Name)
		if err != nil {
			return nil, fmt.Errorf("example %s: %w", example.Name, err)
		}
		example.Files = files
		all = append(all, example)
	}
	return all, nil
}

func readFolder(folder string) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(folders, folder, func(path string, entry fs.DirEntry, err error) error {
		// A picture is left by a run of the example, and Python only makes its data.
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".ppm") || strings.HasSuffix(path, ".py") {
			return err
		}
		data, err := folders.ReadFile(path)
		if name := path[len(folder)+1:]; utf8.Valid(data) {
			files[name] = string(data)
		} else {
			files[name+".base64"] = base64.StdEncoding.EncodeToString(data) + "\n"
		}
		return err
	})
	return files, err
}
