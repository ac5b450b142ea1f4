package mesh

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// spareBytes is the room for files that nothing names, in a mesh whose script reads no files.
const spareBytes = 1 << 20

// namedSpareBytes is that room if the script names each file that it reads. An overlay's script may read others.
const namedSpareBytes = 32 << 20

const pathHint = "give a folder, a .txtar, or one .cu, .c or .ptx file"

// Read returns the files at a path, for Parse, and the default name of a program there. The path is a
// folder, its manifest, script or program, a .txtar, or a lone source. Its error is an *event.Finding.
func Read(location string, limits Limits) (files Files, name string, err error) {
	files, header, err := ReadWithHeader(location, limits)
	return files, header.Name, err
}

// Reading is what a path holds.
type Reading struct {
	Files Files
	Header
	// Root is the folder that the files' names start from, and Dir the one that a program's host works in. An archive has neither.
	Root, Dir string
}

// ReadWithHeader is Read that also gives an archive's seed. The header always has a name.
func ReadWithHeader(location string, limits Limits) (Files, Header, error) {
	reading, err := ReadAll(location, limits)
	return reading.Files, reading.Header, err
}

// ReadAll is ReadWithHeader that also says where the files are.
func ReadAll(location string, limits Limits) (Reading, error) {
	r, err := read(location, limits, nil)
	if err != nil {
		return Reading{}, err
	}
	name := ProgramName(cmp.Or(r.header.Name, r.stem, filepath.Base(r.root)))
	reading := Reading{Files: r.files, Header: Header{Name: name, Seed: r.header.Seed}}
	switch {
	case r.stem == "":
		reading.Root, reading.Dir = r.root, r.root
	case !IsArchive(location):
		// Without a current folder, the host gets a private one.
		reading.Dir, _ = os.Getwd()
		reading.Root = r.root
	}
	return reading, nil
}

// IsArchive says whether a file of this name is read as an archive.
func IsArchive(name string) bool { return strings.EqualFold(filepath.Ext(name), ".txtar") }

// Root returns the path that the names of Read's files start from: the mesh's folder, or else location itself.
func Root(location string, limits Limits) string {
	if IsExecutable(location) {
		return executableRoot(location)
	}
	if r, err := read(location, limits, nil); err == nil && r.stem == "" {
		return r.root
	}
	return location
}

// read reads a mesh or, if under is not nil, an overlay for those files.
func read(location string, limits Limits, under Files) (*reader, error) {
	limits = limits.orDefault()
	info, err := os.Stat(location)
	if err != nil {
		return nil, unreadable(location, err).WithHint(pathHint)
	}
	absolute, err := filepath.Abs(location)
	if err != nil {
		return nil, unreadable(location, err)
	}
	base := filepath.Base(absolute)
	extension := filepath.Ext(base)
	r := &reader{root: filepath.Dir(absolute), limits: limits, files: Files{}, under: under}

	switch {
	case info.IsDir():
		r.root = absolute
		return r, r.folder()
	case slices.Contains([]string{ManifestName, ScriptName, SettingsName}, CanonicalName(base)):
		return r, r.folder()
	case IsCUDASource(base) || isCPlusPlus(base):
		err = r.loneCUDA(base)
	case extension == ".c" || extension == ".ptx":
		if under == nil {
			if whole, err := enclosing(absolute, limits); whole != nil || err != nil {
				return whole, err
			}
		}
		err = r.need(base, ".")
	case IsArchive(base):
		err = r.archive(absolute)
	case IsExecutable(absolute):
		err = errorAt(event.Place{}, "%s is an executable, which only run, check and profile take", location).WithHint(pathHint)
	case startsWith(absolute, "#!"):
		err = errorAt(event.Place{}, "%s is a script, and the programs that it starts would not be checked", location).
			WithHint("put the playground inside it, in front of the executable, as in: playground check ./test -- ARGS")
	default:
		err = errorAt(event.Place{}, "%s is not a mesh or a CUDA program", location).WithHint(pathHint)
	}
	r.stem = strings.TrimSuffix(base, extension)
	return r, err
}

func (r *reader) archive(location string) error {
	name := filepath.Base(location)
	info, err := statFile(location, name)
	if err != nil {
		return err
	}
	// An archive is bigger than its files: base64, UTF-16, names and a comment. Parse has the last word.
	if problem := r.limits.check(0, (info.Size()-spareBytes)/3, name); problem != nil {
		return problem
	}
	data, err := os.ReadFile(location)
	if err != nil {
		return unreadable(name, err)
	}
	r.header, err = readHeader(parseArchive(data).Comment)
	if err != nil {
		return err
	}
	r.files, err = Unarchive(data)
	return err
}

// statFile refuses all but regular files, since reading a pipe or a device may never end.
func statFile(location, name string) (fs.FileInfo, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, unreadable(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, errorAt(event.Place{File: name}, "this is not a regular file").
			WithHint("a pipe, a device or a folder cannot stand for a file")
	}
	return info, nil
}

func unreadable(name string, err error) *event.Finding {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return errorAt(event.Place{}, "cannot read %s: %v", name, err)
}

// reader gathers a mesh from a folder that may hold much else.
type reader struct {
	root   string
	limits Limits
	files  Files
	size   int64
	// stem names a mesh that is one file, and is empty for a folder.
	stem string
	// header is an archive's.
	header Header
	// under are the files that these are to be laid over, or nil.
	under Files
	// data has the files that only a script has named so far.
	data map[string]bool
	// scriptReads says that a script reads files, and computesNames that it may do so by names that it computes.
	scriptReads, computesNames bool
	// scriptUpgrades says that one calls upgrade.
	scriptUpgrades bool
}

// onDisk does not clean the path, since the parent of a link is that of its target.
func (r *reader) onDisk(name string) string {
	return r.root + string(filepath.Separator) + filepath.FromSlash(PathOf(name))
}

func (r *reader) isFile(name string) bool {
	info, err := os.Stat(r.onDisk(name))
	return err == nil && info.Mode().IsRegular()
}

func (r *reader) isFolder(name string) bool {
	info, err := os.Stat(r.onDisk(name))
	return err == nil && info.IsDir()
}

// inside says that no symbolic link leads the name out of the mesh.
func (r *reader) inside(name string) bool {
	root, rootErr := filepath.EvalSymlinks(r.root)
	target, targetErr := filepath.EvalSymlinks(r.onDisk(name))
	relative, err := filepath.Rel(root, target)
	return errors.Join(rootErr, targetErr, err) == nil && filepath.IsLocal(relative)
}

// list returns the names in a folder that are not ignored.
func (r *reader) list(dir string) ([]string, error) {
	entries, err := os.ReadDir(r.onDisk(dir))
	var names []string
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !ignored(name) && name != Up {
			names = append(names, name)
		}
	}
	return names, err
}

// folder reads what the mesh needs, which must fit the limits, and then what else there is room for.
func (r *reader) folder() error {
	top, err := r.list(".")
	if err != nil {
		return unreadable(r.root, err)
	}
	homes := []string{"."}
	if !slices.ContainsFunc(top, isManifest) {
		for _, dir := range top {
			if !r.isFolder(dir) {
				continue
			}
			// What cannot be listed holds no program.
			if names, _ := r.list(dir); slices.ContainsFunc(names, isManifest) {
				homes = append(homes, dir)
			}
		}
	}
	for _, home := range homes {
		if err := r.program(home); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(r.files.Names(), isProgramFile) {
		for _, dir := range top {
			if err := r.program(dir); err != nil {
				return err
			}
		}
	}
	if r.scriptUpgrades {
		if err := r.upgrades(); err != nil {
			return err
		}
	}
	if err := r.cudaFolder(); err != nil {
		return err
	}
	return r.spares()
}

func isManifest(name string) bool { return path.Base(CanonicalName(decodedName(name))) == ManifestName }

// program reads the files that have a meaning by their place in a program's folder.
func (r *reader) program(home string) error {
	// What cannot be listed holds no program, and Parse says so where one should be.
	names, _ := r.list(home)
	sources, _ := r.list(path.Join(home, "src"))
	for _, name := range slices.Concat(names, sources) {
		// Parse refuses a name that ends in a space, which is better than a script that is passed over.
		plain := CanonicalName(decodedName(strings.TrimSpace(name)))
		built := path.Ext(plain) == ".wasm" && slices.Contains(names, strings.TrimSuffix(plain, ".wasm")+".ptx")
		if isProgramFile(plain) || plain == ScriptName || built {
			if err := r.need(name, home); err != nil {
				return err
			}
		}
	}
	return nil
}

func isProgramFile(name string) bool {
	return path.Ext(name) == ".c" || path.Ext(name) == ".ptx" || isManifest(name)
}

// need reads a file of the program in home, and the files that it names.
func (r *reader) need(name, home string) error {
	if r.files.has(name) && !r.data[name] {
		return nil
	}
	if err := r.takeOnce(name); err != nil {
		return err
	}
	delete(r.data, name)
	var named []string
	switch path.Ext(CanonicalName(name)) {
	case ".ptx", ".wasm", ".toml", base64Suffix:
	case ".star":
		return r.needForScript(name, home)
	default:
		for _, include := range scanC(plainText(r.files[name])).includes {
			named = append(named, r.find(includePaths(include, name, home, nil))...)
		}
	}
	for _, next := range named {
		if err := r.need(next, home); err != nil {
			return err
		}
	}
	return nil
}

// find returns those of the names that are files of the mesh.
func (r *reader) find(names []string) (found []string) {
	for _, name := range names {
		switch {
		case checkName(name) != nil || ignored(name) || isOutside(name):
		case r.isFile(name):
			found = append(found, name)
		case r.isFile(name + base64Suffix):
			found = append(found, name+base64Suffix)
		}
	}
	return found
}

func (r *reader) takeOnce(name string) error {
	if r.files.has(name) {
		return nil
	}
	return r.take(name)
}

func (r *reader) take(name string) error {
	info, err := statFile(r.onDisk(name), name)
	if err != nil {
		return err
	}
	if problem := r.limits.check(len(r.files)+1, r.size+info.Size(), name); problem != nil {
		return problem
	}
	data, err := os.ReadFile(r.onDisk(name))
	if err != nil {
		return unreadable(name, err)
	}
	r.files[name] = data
	r.size += int64(len(data))
	return nil
}

type spare struct {
	name       string
	size, rank int64
}

// spares adds files that nothing names outright, for a macro, a computed name or an overlay
// may want them. They take at most half of the room left, sources first and then the smallest.
func (r *reader) spares() error {
	found, err := r.takeReplacements(r.survey())
	if err != nil {
		return err
	}
	wanted := r.scriptReads || len(r.files) == 0 || r.under != nil
	room, count := (r.limits.Bytes-r.size)/2, (r.limits.Files-len(r.files))/2
	switch {
	case !wanted:
		room = min(room, spareBytes)
	case r.scriptReads && !r.computesNames && r.under == nil:
		room = min(room, namedSpareBytes)
	}
	rank := func(s spare) int64 {
		switch {
		case resemblesEither(s.name): // Parse must see these, to refuse them
			return s.size - 2*r.limits.Bytes
		case IsSource(s.name):
			return s.size - r.limits.Bytes
		}
		return s.size
	}
	for i := range found {
		found[i].rank = rank(found[i])
	}
	slices.SortStableFunc(found, func(a, b spare) int { return cmp.Compare(a.rank, b.rank) })
	for _, s := range found {
		// Parse decodes what ends in .base64, and must not fail on a stranger's file.
		if strings.HasSuffix(s.name, base64Suffix) && (!wanted || r.isFile(decodedName(s.name))) {
			continue
		}
		if count > 0 && s.size <= room && r.take(s.name) == nil {
			room, count = room-s.size, count-1
		}
	}
	return nil
}

// takeReplacements reads the files of an overlay that the mesh has too, whatever their size, and returns the others.
func (r *reader) takeReplacements(found []spare) (others []spare, err error) {
	replaced := map[string]bool{}
	for name := range r.under {
		replaced[foldedName(name)] = true
	}
	for _, s := range found {
		if !replaced[foldedName(s.name)] {
			others = append(others, s)
		} else if err := r.take(s.name); err != nil {
			return nil, err
		}
	}
	return others, nil
}

// survey lists the unread files, the shallowest first, and gives up on a vast tree.
func (r *reader) survey() (found []spare) {
	seen := 0
	for queue := []string{"."}; len(queue) > 0 && seen <= r.limits.Files; queue = queue[1:] {
		names, _ := r.list(queue[0]) // nothing needs a folder that cannot be listed
		seen += len(names)
		for _, name := range names {
			info, err := os.Lstat(r.onDisk(name))
			if err == nil && info.IsDir() {
				queue = append(queue, name)
				continue
			}
			if err == nil && info.Mode()&fs.ModeSymlink != 0 && r.inside(name) {
				info, err = os.Stat(r.onDisk(name))
			}
			if err == nil && info.Mode().IsRegular() && !r.files.has(name) && checkName(name) == nil {
				found = append(found, spare{name: name, size: info.Size()})
			}
		}
	}
	return found
}
