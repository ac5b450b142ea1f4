package gpu

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

const warpThreads = 32

// module is a device.Module.
type module struct {
	device.Source
	gpu    *gpu
	source source
	handle uintptr
	// functions are the kernels that have been readied for a shape of block.
	functions map[blockShape]*function
	// allowedShared is the most dynamic shared memory that each kernel has been readied for.
	allowedShared map[string]int
	// These say whether an ordinary kernel of it may call printf or assert, and malloc.
	prints, allocates bool
}

type blockShape struct {
	kernel               string
	threads, sharedBytes int
}

// function is a kernel, with what the driver has said of it.
type function struct {
	handle uintptr
	// perSM is how many of its blocks an empty multiprocessor holds.
	perSM     int
	resources device.Resources
}

func (m *module) errorf(kind event.Kind, format string, args ...any) *event.Finding {
	return event.Errorf(kind, event.Place{File: m.File}, format, args...)
}

// registerCap is the most registers that each thread of a block can have. That is 65,536 / threads,
// but for two roundings: the warps are dealt to four files of equal size, and take registers by eights.
func registerCap(warps int) int {
	const files, perThreadAtMost = 4, 255
	warpsPerFile := (warps + files - 1) / files
	return min(65536/files/(warpsPerFile*warpThreads)&^7, perThreadAtMost)
}

func (g *gpu) Load(ctx context.Context, sources ...device.Source) (loaded []device.Module, err error) {
	if err := g.releaseIfIdle(); err != nil {
		return nil, err
	}
	var modules []*module
	var globalBytes int64
	for _, s := range sources {
		m := &module{Source: s, gpu: g, source: readSource(s.PTX, s.File), functions: map[blockShape]*function{}, allowedShared: map[string]int{}}
		modules, globalBytes = append(modules, m), globalBytes+m.source.globalBytes()
	}
	if err := g.charge(globalBytes); err != nil {
		return nil, err
	}
	for _, m := range modules {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if m.handle, err = m.compile(); err != nil {
			for _, m := range modules {
				_ = g.Unload(m) // The first error says more.
			}
			return nil, driverFailure(err)
		}
		loaded = append(loaded, m)
	}
	if g.options.CUDA {
		err = g.readyModules(modules)
	}
	return loaded, driverFailure(err)
}

var target = regexp.MustCompile(`(?m)^\s*\.target\s+sm_(\d+)`)

func (m *module) compile() (handle uintptr, err error) {
	if found, c := target.FindSubmatch(m.PTX), m.gpu.card.properties; found != nil && m.gpu.options.CUDA {
		// Digits too many for an int give the largest.
		arch, _ := strconv.Atoi(string(found[1]))
		if arch > c.Capability {
			return 0, m.errorf(event.Unsupported, "%q is built for sm_%d, and the %s is an sm_%d", m.Name, arch, c.Name, c.Capability).
				WithHint("give --arch sm_75, or put arch = \"sm_75\" in cuda.toml")
		}
	}
	// The driver would take a binary image too, which is machine code that no compiler has checked.
	if bytes.IndexByte(m.PTX, 0) >= 0 {
		return 0, m.errorf(event.Compile, "the PTX of %q holds a NUL, and so is no text", m.Name)
	}
	text := []byte(strings.TrimPrefix(string(m.PTX), "\ufeff") + "\x00")
	log := make([]byte, 16<<10)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&log[0])
	options, values := []int32{jitErrorLog, jitErrorLogSize}, []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log) - 1)}
	if m.BlockThreads > 0 {
		options, values = append(options, jitMaxRegisters), append(values, uintptr(registerCap((m.BlockThreads+warpThreads-1)/warpThreads)))
	}
	err = call("cuModuleLoadDataEx", uintptr(unsafe.Pointer(&handle)), uintptr(unsafe.Pointer(&text[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])), uintptr(unsafe.Pointer(&values[0])))

	switch codeOf(err) {
	case invalidPTX, invalidImage:
		return 0, m.compileError(unix.ByteSliceToString(log), err)
	case noBinaryForGPU:
		return 0, m.errorf(event.Unsupported, "the PTX of %q is for another kind of GPU (%v)", m.Name, err).WithHint("build it for sm_75")
	case ptxTooNew:
		return 0, m.errorf(event.Machine, "the PTX of %q is newer than this driver (%v)", m.Name, err).
			WithHint("upgrade the driver, or build the program with this playground")
	case outOfMemory:
		return 0, m.errorf(event.Limit, "the GPU has no room for the code and globals of %q (%v)", m.Name, err).WithHint("make its global arrays smaller")
	}
	return handle, err
}

// logLine is a line of the compiler's log, as in "ptxas application ptx input, line 7; error   : Unknown symbol 'x'".
var logLine = regexp.MustCompile(`(?m)^(?:.*?, line (\d+); |.*?)(?:error|fatal) *: *(.*?)\s*$`)

const maxRelated = 8

// compileError places each complaint of the log. The first is the finding.
func (m *module) compileError(log string, cause error) *event.Finding {
	var complaints []event.Related
	for _, match := range logLine.FindAllStringSubmatch(log, maxRelated) {
		if strings.Contains(match[2], "aborted due to errors") {
			continue
		}
		line, _ := strconv.Atoi(match[1])
		complaint := event.Related{Message: match[2], Place: m.source.placeOf(line)}
		if complaint.Line == 0 {
			complaint.File = m.File
			if strings.HasSuffix(m.File, ".ptx") {
				complaint.Line = line
			} else if line > 0 {
				complaint.Message += " (line " + match[1] + " of the PTX)"
			}
		}
		complaints = append(complaints, complaint)
	}
	if len(complaints) == 0 {
		complaints = []event.Related{{Message: strings.TrimSpace(cause.Error() + " " + log), Place: event.Place{File: m.File}}}
	}
	f := event.Errorf(event.Compile, complaints[0].Place, "the GPU's driver cannot compile %q: %s", m.Name, complaints[0].Message)
	f.Related = complaints[1:]
	if ours, ok := errors.AsType[*event.Finding](m.source.unread); ok && ours.Kind == event.Compile && f.Line == 0 {
		f.Related = append(f.Related, event.Related{Message: ours.Message, Place: ours.Place})
	}
	if strings.Contains(log, "too much shared data") {
		return f.WithHint("%s", m.gpu.words.Hints.DriverShared)
	}
	return f.WithHint("check any inline PTX, and that each function that is called is defined; playground build writes out the PTX")
}

func (m *module) find(kernel string) (handle uintptr, err error) {
	name := []byte(kernel + "\x00")
	err = call("cuModuleGetFunction", uintptr(unsafe.Pointer(&handle)), m.handle, uintptr(unsafe.Pointer(&name[0])))
	return handle, err
}

func (m *module) Kernels() []string { return m.source.module.Kernels() }

func (m *module) Resources(kernel string) (device.Resources, error) {
	f, err := m.shape(kernel, 1, 0)
	if err != nil {
		return device.Resources{}, driverFailure(err)
	}
	return f.resources, nil
}

func (m *module) Kernel(name string) (device.Signature, bool) {
	if _, err := m.find(name); err != nil {
		return device.Signature{}, false
	}
	if entry := m.source.kernel(name); entry != nil {
		return device.SignatureOf(entry), true
	}
	return device.Signature{}, true
}

func (m *module) Global(global string) (r device.Range, found bool) {
	name := []byte(global + "\x00")
	err := call("cuModuleGetGlobal_v2", uintptr(unsafe.Pointer(&r.Address)), uintptr(unsafe.Pointer(&r.Bytes)), m.handle, uintptr(unsafe.Pointer(&name[0])))
	return r, err == nil
}

func (m *module) Occupancy(kernel string, threads, sharedBytes int) (int, error) {
	f, err := m.shape(kernel, threads, sharedBytes)
	if err != nil {
		return 0, driverFailure(err)
	}
	return f.perSM, nil
}

// shape readies a kernel for blocks of a size, or says why the card cannot hold even one.
func (m *module) shape(kernel string, threads, sharedBytes int) (*function, error) {
	key := blockShape{kernel, threads, sharedBytes}
	if known := m.functions[key]; known != nil {
		return known, nil
	}
	handle, err := m.find(kernel)
	attribute := func(which uintptr) int {
		var value int32
		if err == nil {
			value, err = get[int32]("cuFuncGetAttribute", which, handle)
		}
		return int(value)
	}
	c, words := m.gpu.card.properties, m.gpu.words
	f := &function{handle: handle, resources: device.Resources{
		SharedBytes: attribute(functionStaticShared), LocalBytes: attribute(functionLocalBytes), Registers: attribute(functionRegisters),
		MaxThreads: attribute(functionMaxThreads),
	}}
	maxThreads, shared := f.resources.MaxThreads, f.resources.SharedBytes+sharedBytes
	switch {
	case err != nil:
		return nil, err
	case shared > c.SharedPerBlock:
		return nil, m.errorf(event.Limit, "a %s of %q needs %d bytes of shared memory, and the %s has %d for one", words.Block, m.Name, shared, c.Name, c.SharedPerBlock).
			WithHint("%s", words.Hints.TooMuchShared)
	}
	// Without this a kernel gets 48 KiB at most. An earlier launch may have needed more than this one.
	m.allowedShared[kernel] = max(m.allowedShared[kernel], sharedBytes)
	if err := call("cuFuncSetAttribute", handle, functionDynamicShared, uintptr(m.allowedShared[kernel])); err != nil {
		return nil, err
	}
	perSM, err := get[int32]("cuOccupancyMaxActiveBlocksPerMultiprocessor", handle, uintptr(threads), uintptr(sharedBytes))
	if threads > maxThreads || err == nil && perSM <= 0 {
		return nil, m.errorf(event.Limit, "the %s cannot hold a %s of %q, which has %d threads of %d registers each: the kernel can have %d threads",
			c.Name, words.Block, m.Name, threads, f.resources.Registers, maxThreads).WithHint("%s", words.Hints.TooManyThreads)
	}
	if err != nil {
		return nil, err
	}
	f.perSM, m.functions[key] = int(perSM), f
	return f, nil
}
