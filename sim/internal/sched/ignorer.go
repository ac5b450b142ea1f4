package sched

import (
	"meshplayground/internal/device"
	"meshplayground/sim/internal/memory"
	"meshplayground/wasmhost/lanes"
)

// Ignorer is an Observer that does nothing, for others to embed.
type Ignorer = ignorer

type ignorer struct{}

func (ignorer) Prepared(*Grid)                           {}
func (ignorer) Launching(*Grid)                          {}
func (ignorer) Awaited(*Grid)                            {}
func (ignorer) Retired(*Grid)                            {}
func (ignorer) Freed(*memory.Allocation)                 {}
func (ignorer) Observe(int, device.Access, device.Range) {}
func (ignorer) BlockStarted(*Block)                      {}
func (ignorer) WarpEnded(*Warp)                          {}
func (ignorer) BlockEnded(*Block)                        {}
func (ignorer) BeforeRegion(*Step) error                 { return nil }
func (ignorer) AfterRegion(*Step) error                  { return nil }
func (ignorer) Met(*Warp, *lanes.Site, lanes.Mask)       {}
func (ignorer) Arrived(*Warp, int)                       {}
func (ignorer) Released(Release)                         {}
func (ignorer) Asynchronous(*AsyncStep) error            { return nil }
func (ignorer) Copied(device.Copy)                       {}
func (ignorer) Printing(Position, device.Range)          {}
func (ignorer) Crashed(Position)                         {}

func (ignorer) Relabelled(*memory.Allocation, map[device.GridID][]device.Grant) {}
