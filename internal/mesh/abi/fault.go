package abi

import "fmt"

// DescribeFault puts a value of P_FAULT into words, and says what to try.
func DescribeFault(word uint32) (message, hint string) {
	code, detail := word&0xff, fmt.Sprint(FaultDetail(word))
	switch code {
	case FaultViewBounds:
		return "an access at byte offset " + detail + " does not fit in its view",
			"offsets count bytes, and the whole value must end within mesh_view_len; " +
				"check the index, or make the view larger in program.toml"
	case FaultPeerView:
		return "the program opens the view of slot " + detail + ", which its manifest does not let it read",
			"add that program's name to reads in program.toml; " +
				"slots go in name order, so look one up with mesh_ctx_find"
	case FaultRespBounds:
		return "a response of " + detail + " bytes does not fit in the response window",
			`respond with fewer bytes, or enlarge the second window of request = "off:max,off:max" in program.toml`
	case FaultPipe:
		return "the program pushes to slot " + detail + ", which has no inbox that it feeds",
			"give the consumer an inbox, and add its name to feeds in the producer's program.toml; " +
				"slots go in name order, so look one up with mesh_ctx_find"
	case FaultSharedBounds:
		return "shared memory is used out of range, at index or offset " + detail,
			"an index must be below the length given to mesh_ctx_shared, and that array must be " +
				"aligned to its elements and fit in shared_bytes of program.toml"
	}
	return fmt.Sprintf("the program recorded fault %d, with detail %s", code, detail),
		"the runtime has no such code: look for a call of mesh_rt_fault, or a stray write to the control block"
}

// DescribeStop is DescribeFault for the word at PrintStop. It gives nothing for an assertion, which has printed its own message.
func DescribeStop(word uint32) (message, hint string) {
	switch word & 0xff {
	case StopAbort:
		return "the program called abort()", "on a GPU that ends every kernel; to fail only this ticket, return MESH_R_JOB_FAIL from the task"
	case StopExit:
		return fmt.Sprintf("the program called exit(%d)", int32(word)>>8), "a GPU has no process to end: to finish the ticket, return from the task"
	case StopFormat:
		const known = "use one of d i u o x X c s p f F e E g G a A, or %% for a percent sign; there is no %n, wide character or numbered argument"
		if word>>8 == 0 {
			return "the format of a string ends inside a conversion", known
		}
		return fmt.Sprintf("the format of a string has a conversion that ends in %+q, which is not supported", rune(word>>8)), known
	}
	return "", ""
}

// FaultDetail allows for the fault word keeping only 24 bits: a value just below 2^24 was
// most likely a small negative number.
func FaultDetail(word uint32) int64 {
	const limit = 1 << 24
	detail := int64(word >> 8)
	if detail >= limit-1<<16 {
		return detail - limit
	}
	return detail
}
