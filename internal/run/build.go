package run

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/host/deploy"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/limit"
)

// Build compiles what is at location, and writes its PTX to dir. Unless it has a main, dir then runs without clang.
// Its Output events name the modules' files. In dir it replaces only what an earlier Build left there.
func Build(ctx context.Context, location, dir string, settings mesh.Settings, limits BuildLimits, sink event.Sink) event.Status {
	source := ReadSource(location, limits).With(settings, limits)
	if source.Err != nil {
		return Refuse(source.Err, 0, sink)
	}
	dropEarlierBuild(source.Files, mesh.Root(location, limits.Sources()), dir)
	req := Request{Files: source.Files, Name: source.Name, Settings: source.Settings, Limits: Limits{BuildLimits: limits}}
	s := newStream(req, sink)
	return s.Carry(ctx, func(ctx context.Context) error {
		built, err := compile(ctx, req, Env{wantsOnlyPTX: true}, s)
		if err != nil {
			return err
		}
		product, modules, err := productOf(ctx, built)
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := install(dir, product); err != nil {
			return err
		}
		for _, name := range modules {
			text := fmt.Sprintf("%s (%s)", filepath.Join(dir, name), limit.Size(int64(len(product[name]))))
			s.Send(event.Event{Output: &event.Output{Text: text}})
		}
		return nil
	})
}

// productOf returns all the files of a build, and the names of its modules.
func productOf(ctx context.Context, built *compiled) (product mesh.Files, modules []string, err error) {
	if built.cuda != nil {
		product = cudaCompanions(built.cuda.CUDA)
		for _, module := range built.cuda.modules {
			name := strings.TrimSuffix(module.File, path.Ext(module.File)) + ".ptx"
			product[name], modules = module.PTX, append(modules, name)
		}
		return product, modules, nil
	}
	product = companions(built.mesh)
	for _, upgrade := range built.programs[len(built.mesh.Programs):] {
		product[upgrade.Name+".ptx"], modules = upgrade.PTX, append(modules, upgrade.Name+".ptx")
	}
	for slot, program := range built.programs[:len(built.mesh.Programs)] {
		if product[program.Name+".wasm"], err = deploy.Translate(ctx, program, slot); err != nil {
			return nil, nil, err
		}
		product[program.Name+".ptx"] = program.PTX
		modules = append(modules, program.Name+".ptx", program.Name+".wasm")
	}
	return product, modules, nil
}

// cudaCompanions are the files that a script needs beside its kernels' code.
func cudaCompanions(program *mesh.CUDA) mesh.Files {
	if program.Script == "" || program.Main != "" {
		return mesh.Files{}
	}
	files := companions(&mesh.Mesh{Files: program.Files})
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return mesh.IsSource(name) && path.Ext(name) != ".star" })
	files[mesh.SettingsName] = fmt.Appendf(nil, "arch = \"sm_%d\"\n", program.Arch)
	return files
}

// dropEarlierBuild keeps a build folder inside the mesh from being copied into itself.
func dropEarlierBuild(files mesh.Files, source, dir string) {
	source, _ = filepath.Abs(source)
	dir, _ = filepath.Abs(dir)
	inside, err := filepath.Rel(source, dir)
	if err != nil || inside == "." {
		return
	}
	for name := range buildReceipt.Read(dir) {
		delete(files, path.Join(filepath.ToSlash(inside), name))
	}
}

// companions are the files that a mesh needs beside its programs' code.
func companions(m *mesh.Mesh) mesh.Files {
	files := mesh.Files{}
	readsFiles := false
	for name, data := range m.Files {
		if path.Ext(name) == ".star" {
			files[name] = data
			readsFiles = readsFiles || bytes.Contains(data, []byte("read_file"))
		}
	}
	if readsFiles {
		// A script may compute a file's name, so it gets all but what would be taken for a program.
		maps.Copy(files, m.Files)
		maps.DeleteFunc(files, func(name string, _ []byte) bool {
			home := strings.TrimSuffix("/"+path.Dir(name), "/src")
			inProgram := slices.ContainsFunc(m.Programs, func(p *mesh.Program) bool { return path.Join("/", p.Dir) == path.Join("/", home) })
			return (path.Ext(name) == ".c" || path.Ext(name) == ".ptx") && (inProgram || path.Dir(name) == ".")
		})
	}
	for _, upgrade := range m.Upgrades {
		delete(files, upgrade.Main)
		if upgrade.Manifest != "" {
			files[upgrade.Manifest] = m.Files[upgrade.Manifest]
		}
	}
	for _, program := range m.Programs {
		manifest := m.Files[program.Manifest]
		if program.Manifest == "" {
			manifest = fmt.Appendf(nil, "name = %q\n", program.Name)
		}
		files[path.Join(program.Dir, mesh.ManifestName)] = manifest
	}
	return files
}
