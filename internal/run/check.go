package run

// DefaultSchedules is how many schedules a check tries, unless told otherwise.
const DefaultSchedules = 8

// Check says which schedules to run under the checkers. Schedule 0 is the one that a plain run takes.
type Check struct {
	// First is the number of the first of the Schedules, which are at least one.
	First     int `json:"first,omitempty"`
	Schedules int `json:"schedules"`
	// Cores is how many run at once. 0 means one.
	Cores int `json:"cores,omitempty"`
	// Strict ignores the comments that allow a race.
	Strict bool `json:"strict,omitempty"`
}
