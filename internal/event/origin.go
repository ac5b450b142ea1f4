package event

// Origin is where and when the script read a value of a recorded run. It stays inside the run's process.
type Origin struct {
	// The value is the Bytes at Offset of the allocation at the address Base of a context.
	Context       int
	Base          uint64
	Offset, Bytes uint32
	// Type is what the script read it as, such as "f32".
	Type string
	// Step counts the steps that the device had taken.
	Step int64
	// Returned says that it is a ticket's result.
	Returned bool
}

// WrongValue is one that an expect has refused.
type WrongValue struct {
	Origin
	Got, Want string
	// RowWidth is set if the script gave it in one of several rows, each of so many values that lie side by side.
	RowWidth int
}
