package wasmhost

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/tetratelabs/wazero/api"

	"meshplayground/wasmhost/internal/emit"
	"meshplayground/wasmhost/lanes"
)

// Code is a program compiled for a machine.
type Code struct {
	machine *Machine
	program *lanes.Program
	// name is that of the module that has the table of regions.
	name string
	// instances are that module and those of the tunings.
	instances []*instance
	// control is at controlAddress.
	control        *lanes.Control
	controlAddress uint32
	// step is that of stepper, the newest module to have one.
	stepper api.Module
	step    api.Function
	stack   []uint64
	// tuner is nil if the code stays scalar, or is a worker's.
	tuner *tuner
	// untuned adds up Control.Untuned.
	untuned int64
	// forWorkers is nil until a worker needs it. It has had so many of the tuner's sketches.
	forWorkers *Code
	tunings    int
}

// Load compiles a lowered program.
func (m *Machine) Load(ctx context.Context, p *lanes.Program, tuning Tuning) (*Code, error) {
	module, err := m.instantiate(ctx, p.Wasm, fmt.Sprint("program ", m.loaded.Add(1)))
	if err != nil {
		return nil, err
	}
	c := m.newCode(p, module, 0)
	c.name, c.instances = module.Name(), []*instance{module}
	if tuning != Never && p.Tune != nil {
		c.tuner = newTuner(c, tuning)
	}
	return c, nil
}

// Close frees the machine code. The machine must have no Cache, since others may be using the code there.
func (c *Code) Close() (err error) {
	for _, in := range slices.Backward(c.instances) {
		err = errors.Join(err, in.Close(context.Background()), in.compiled.Close(context.Background()))
	}
	if c.forWorkers != nil {
		err = errors.Join(err, c.forWorkers.Close())
	}
	return err
}

// newCode gives one goroutine its way into a module.
func (m *Machine) newCode(p *lanes.Program, module api.Module, control uint32) *Code {
	return &Code{
		machine: m, program: p, control: (*lanes.Control)(unsafe.Pointer(&m.Memory[control])), controlAddress: control,
		stepper: module, step: module.ExportedFunction(emit.StepName), stack: make([]uint64, 5),
	}
}

// count takes the untuned work of a call.
func (c *Code) count(untuned int64) {
	c.untuned += untuned
	if c.tuner != nil {
		c.tuner.count(untuned)
	}
}

// Untuned grows with the work that scalar code has done for several lanes at once.
func (c *Code) Untuned() int64 { return c.untuned }

// Patience is how much more of that there may be before the tuner wants to look. It is 0 while it looks.
func (c *Code) Patience() int64 {
	switch t := c.tuner; {
	case t == nil:
		return longestPeriod
	case t.regionsToSample > 0:
		return 0
	default:
		return t.period - t.work
	}
}

// Hold keeps the tuner from beginning a look, and so the code as it is, until it is called with false.
func (c *Code) Hold(held bool) {
	if c.tuner != nil {
		c.tuner.held = held
		c.tuner.count(0)
	}
}

// Step runs a mask's lanes of the warp at that address through a region, and on through more while
// they stay together, have fuel, and are below the region stopAt. It returns where they go next.
func (c *Code) Step(warp uint32, mask lanes.Mask, region, stopAt uint32) (lanes.Next, error) {
	t := c.tuner
	if t != nil && t.regionsToSample > 0 {
		return t.step(warp, mask, region, stopAt)
	}
	c.control.Untuned = 0
	next, err := c.call(warp, mask, region, stopAt)
	c.count(int64(c.control.Untuned))
	return next, err
}

// Phases runs the first so many of the Control's Phases.Warps, from its Region on. While the tuner is sampling, it runs none.
func (c *Code) Phases(warps int) error {
	p, t := &c.control.Phases, c.tuner
	p.Elapsed, p.Work, p.Effects, p.Ran = 0, 0, 0, 0
	if t != nil && t.regionsToSample > 0 {
		return nil
	}
	s := c.stack
	c.control.Untuned, s[0], s[3], s[4] = 0, uint64(c.controlAddress), math.MaxInt32, uint64(warps)
	err := c.step.CallWithStack(context.Background(), s)
	p.Ran = uint32(c.stack[0])
	c.count(int64(c.control.Untuned))
	return err
}

func (c *Code) call(warp uint32, mask lanes.Mask, region, stopAt uint32) (lanes.Next, error) {
	s := c.stack
	s[0], s[1], s[2], s[3], s[4] = uint64(warp), uint64(mask), uint64(region), uint64(stopAt), 0
	err := c.step.CallWithStack(context.Background(), s)
	return lanes.Next(s[0]), err
}

// Chain does what one Step does, for a caller that must look at each region. run takes the lanes through a single region,
// as Step does with a stopAt of 0, and says whether they may go on.
func Chain(control *lanes.Control, region, stopAt uint32, run func(region uint32) (next lanes.Next, goOn bool, err error)) (lanes.Next, error) {
	var earlier lanes.Effects
	for {
		next, goOn, err := run(region)
		ended := err != nil || next&lanes.Stop != 0 || control.Effects&lanes.Idled != 0
		if !ended && next&lanes.Back != 0 {
			// Whether a loop idles is judged by each iteration alone.
			earlier, control.Effects = earlier|control.Effects, 0
		}
		region = next.Index()
		if ended || !goOn || region >= stopAt || control.Fuel <= 0 {
			control.Effects |= earlier
			return next, err
		}
	}
}
