package mailbox

import (
	"bytes"
	"fmt"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// sampledBytes is how much a sample shows of a queue, a request or a response.
const sampledBytes = 64

// Input appends all of data to the program's input queue or, without room, none of it.
// The error says that the queue's counts have been overwritten.
func (s *Slot) Input(data []byte) (bool, error) {
	size := s.spec.Input.Bytes
	queue := s.view.part(s.spec.Input.Offset, abi.InputData+size)
	head := queue.load(abi.InputHead)
	used := head - queue.load(abi.InputTail)
	if used > size {
		return false, fmt.Errorf("its counts say that it holds %d of %d bytes", used, size)
	}
	if len(data) > int(size-used) {
		return false, nil
	}
	n := queue.write(abi.InputData+head&(size-1), data)
	queue.write(abi.InputData, data[n:])
	queue.store(abi.InputHead, head+uint32(len(data)))
	return true, nil
}

// PutRequest writes a request, which must fit its window, for the next abi.OpReq ticket.
func (s *Slot) PutRequest(data []byte) {
	n := s.view.part(s.spec.Request.Offset, s.spec.Request.Bytes).write(0, data)
	s.requests++
	s.ctl.store(abi.CtlReqLen, uint32(n))
	s.ctl.store64(abi.CtlReqSeq, s.requests)
}

// Response returns a copy of the answer to the newest request, if the program has given one.
func (s *Slot) Response() (data []byte, responded bool) {
	if s.requests == 0 || s.ctl.load64(abi.CtlRespSeq) != s.requests {
		return nil, false
	}
	data = make([]byte, min(s.ctl.load(abi.CtlRespLen), s.spec.Response.Bytes))
	s.view.read(s.spec.Response.Offset, data)
	return data, true
}

// Peek reads a word of the view that tasks may be writing. Any of its values will do, so a check is not told of the read.
func (s *Slot) Peek(off uint32) uint32 { return memory{bytes: s.view.bytes}.load(off) }

// SampleInput describes the input queue, or returns nil without one.
func (s *Slot) SampleInput() *event.InputState {
	size := s.spec.Input.Bytes
	if size == 0 {
		return nil
	}
	queue := s.view.part(s.spec.Input.Offset, abi.InputData+size)
	state := &event.InputState{Size: size, Tail: queue.load(abi.InputTail), Head: queue.load(abi.InputHead)}
	state.Waiting = peekInput(queue, state.Tail, min(state.Head-state.Tail, sampledBytes))
	return state
}

// waitingInput copies the bytes of the input queue that the program, which is idle, has not taken.
func (s *Slot) waitingInput() []byte {
	if s.spec.Input.Bytes == 0 {
		return nil
	}
	queue := s.view.part(s.spec.Input.Offset, abi.InputData+s.spec.Input.Bytes)
	tail := queue.load(abi.InputTail)
	return peekInput(queue, tail, queue.load(abi.InputHead)-tail)
}

func peekInput(queue memory, tail, count uint32) []byte {
	ring := queue.bytes[abi.InputData:]
	size := uint32(len(ring))
	waiting := make([]byte, min(count, size))
	n := copy(waiting, ring[tail&(size-1):])
	copy(waiting[n:], ring)
	return waiting
}

// SampleRequest describes the request and response windows, or returns nil without them.
func (s *Slot) SampleRequest() *event.RequestState {
	request, response := s.spec.Request, s.spec.Response
	if request.Bytes == 0 && response.Bytes == 0 {
		return nil
	}
	state := &event.RequestState{
		RequestSeq: s.requests, RequestBytes: min(s.ctl.load(abi.CtlReqLen), request.Bytes),
		ResponseSeq: s.ctl.load64(abi.CtlRespSeq), ResponseBytes: min(s.ctl.load(abi.CtlRespLen), response.Bytes),
	}
	state.Request = bytes.Clone(s.view.part(request.Offset, min(state.RequestBytes, sampledBytes)).bytes)
	state.Response = bytes.Clone(s.view.part(response.Offset, min(state.ResponseBytes, sampledBytes)).bytes)
	return state
}
