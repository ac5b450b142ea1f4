package main

import (
	"io"
	"sync"
)

// recordedInput gives several runs the same standard input. It reads no more of it than they ask for.
type recordedInput struct {
	from io.Reader
	// reading is held while from is read, which may outlast the run that asked.
	reading sync.Mutex

	mutex sync.Mutex
	data  []byte
	err   error
}

func newRecordedInput(from io.Reader) *recordedInput { return &recordedInput{from: from} }

func (r *recordedInput) fromStart() io.Reader { return &inputReader{recordedInput: r} }

type inputReader struct {
	*recordedInput
	offset int
}

func (r *inputReader) Read(into []byte) (int, error) {
	if n, err := r.replay(into); n > 0 || err != nil {
		return n, err
	}
	r.reading.Lock()
	defer r.reading.Unlock()
	if n, err := r.replay(into); n > 0 || err != nil {
		return n, err
	}
	n, err := r.from.Read(into)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.data, r.err, r.offset = append(r.data, into[:n]...), err, r.offset+n
	return n, err
}

// replay gives nothing if the recording has yet to get that far.
func (r *inputReader) replay(into []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.offset == len(r.data) {
		return 0, r.err
	}
	n := copy(into, r.data[r.offset:])
	r.offset += n
	return n, nil
}
