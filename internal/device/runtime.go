package device

// Runtime describes the library that a persistent kernel is built on. Its blocks loop for ever, and run one task at a time.
// Addresses are those of the grid's context.
type Runtime struct {
	// TaskBarrier is the barrier at which a block begins and ends each task.
	TaskBarrier int
	// SharedBytes are the first bytes of a block's dynamic shared memory, which are the library's.
	SharedBytes int64
	// TicketCounter is the word from which an atomic takes the number of a block's next task.
	TicketCounter uint64
	// Ticket reports whether a load fetches the argument of a task, and returns that task's operation.
	Ticket func(load Range) (op uint32, fetches bool)
	// Data has the tasks' inputs and outputs, and Results their return values and counters.
	Data, Results Range

	Print    PrintRing
	Response Response
	// Fault explains the code of an instruction that is marked as a fault.
	Fault func(code uint32) (message, hint string)
	// Refused, if set, gives the address of the access that such a code is about, where that can be told.
	Refused func(code uint32) (address uint64, known bool)
	// Asserted reports whether a trap comes from a failed assertion.
	Asserted func() bool
	// Stopped explains a trap that the C library has made for another reason. The message is empty for any other.
	Stopped func() (message, hint string)
	// Awaited says what a thread waits for while it polls one of the runtime's variables, by that variable's symbol.
	Awaited  map[string]string
	Progress Progress
}

// PrintRing is where threads put records for the host to print. A thread reserves one by an atomic on Head,
// acquires Tail to know that it is free, fills it, and releases it by setting Ready in its first word.
type PrintRing struct {
	Head, Tail uint64
	Data       Range
	Ready      uint64
}

// Response is a window that a grid publishes by storing to Sequence the 64 bits that the host left at Asked.
type Response struct {
	Sequence, Asked uint64
	// Length is the word that says how much of the Window is used.
	Length uint64
	Window Range
}

// Progress is what a persistent grid's memory tells of it, for a device that cannot see its threads.
type Progress interface {
	// Started counts the blocks that have begun, and Finished the tasks that are over.
	Started() int
	Finished() uint32
	// Pending reports whether the host is waiting for a task, and Halting whether it has told the grid to end.
	Pending() bool
	Halting() bool
	// BusyBlocks are those in a task, in order.
	BusyBlocks() []int
}
