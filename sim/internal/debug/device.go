package debug

import (
	"context"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/explain"
)

// Device is a simulator whose calls are recorded. It needs a Restart before its first.
type Device struct {
	device.Device
	Debugger *Debugger
}

// Record wraps a simulator, whose kernels must be traced.
func Record(simulator device.Device, e *explain.Explainer) *Device {
	t := &recording{device: simulator, sched: e.Sched, memory: e.Sched.Memory, explain: e, findings: findings{kept: map[*event.Finding][]locator{}}}
	return &Device{simulator, &Debugger{recording: t}}
}

// Tools adds the debugger, and a checker that it can turn off.
func (d *Device) Tools() device.Tools {
	tools := d.Device.Tools()
	tools.Debugger, tools.Checker = d.Debugger, optionalChecker{tools.Checker, d.Debugger.recording}
	return tools
}

type optionalChecker struct {
	device.Checker
	recording *recording
}

func (c optionalChecker) Rest(resting bool) {
	if checker := c.recording.checker; checker != nil {
		checker.Rest(resting)
	}
}

func (c optionalChecker) Mark(stream device.Stream) device.Mark {
	if checker := c.recording.checker; checker != nil {
		return checker.Mark(stream)
	}
	return nil
}

func (c optionalChecker) Await(stream device.Stream, m device.Mark) {
	if checker := c.recording.checker; checker != nil {
		checker.Await(stream, m)
	}
}

func (c optionalChecker) Synchronises() bool {
	checker := c.recording.checker
	return checker == nil || checker.Synchronises()
}

func (c optionalChecker) Findings() []*event.Finding {
	if checker := c.recording.checker; checker != nil {
		return checker.Findings()
	}
	return nil
}

// record notes a call that has succeeded.
func (d *Device) record(err error, redo func(context.Context) error) {
	if err == nil {
		d.Debugger.add(call{kind: other, redo: redo})
	}
}

// Load is recorded.
func (d *Device) Load(ctx context.Context, sources ...device.Source) ([]device.Module, error) {
	modules, err := d.Device.Load(ctx, sources...)
	d.record(err, func(ctx context.Context) error {
		_, err := d.Device.Load(ctx, sources...)
		return err
	})
	return modules, err
}

// Unload is recorded.
func (d *Device) Unload(m device.Module) error {
	err := d.Device.Unload(m)
	d.record(err, func(context.Context) error { return d.Device.Unload(m) })
	return err
}

// Relabel is recorded.
func (d *Device) Relabel(a device.Allocation, grants map[device.GridID][]device.Grant) {
	d.do(func() { d.Device.Relabel(a, grants) })
}

// Retire is recorded.
func (d *Device) Retire(id device.GridID) { d.do(func() { d.Device.Retire(id) }) }

// do makes and records a call that cannot fail.
func (d *Device) do(call func()) {
	call()
	d.record(nil, func(context.Context) error {
		call()
		return nil
	})
}

// Allocate is recorded.
func (d *Device) Allocate(a device.Allocation) (device.Buffer, error) {
	buffer, err := d.Device.Allocate(a)
	d.record(err, func(context.Context) error {
		_, err := d.Device.Allocate(a)
		return err
	})
	return buffer, err
}

// Free is recorded.
func (d *Device) Free(space int, address uint64) error {
	err := d.Device.Free(space, address)
	d.record(err, func(context.Context) error { return d.Device.Free(space, address) })
	return err
}

// Copy is recorded as the write that it announces.
func (d *Device) Copy(c device.Copy) error {
	err := d.Device.Copy(c)
	if err == nil && c.To != 0 {
		d.Debugger.add(call{kind: woke})
	}
	return err
}

// Prepare is recorded.
func (d *Device) Prepare(ctx context.Context, grids ...device.Grid) ([]device.GridID, error) {
	ids, err := d.Device.Prepare(ctx, grids...)
	d.record(err, func(ctx context.Context) error {
		_, err := d.Device.Prepare(ctx, grids...)
		return err
	})
	return ids, err
}

// Launch is recorded.
func (d *Device) Launch(id device.GridID) error {
	err := d.Device.Launch(id)
	d.record(err, func(context.Context) error { return d.Device.Launch(id) })
	return err
}

// Printed is recorded, unless it takes nothing.
func (d *Device) Printed() string {
	text := d.Device.Printed()
	if text != "" {
		d.record(nil, func(context.Context) error {
			d.Device.Printed()
			return nil
		})
	}
	return text
}

// Wake is recorded.
func (d *Device) Wake() {
	d.Debugger.add(call{kind: woke})
	d.Device.Wake()
}

// Advance is recorded.
func (d *Device) Advance(ctx context.Context, until time.Duration) error {
	d.Debugger.noteAdvance(until)
	return d.Device.Advance(ctx, until)
}
