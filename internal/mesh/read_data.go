package mesh

import (
	"bytes"
	"path"
	"regexp"
	"slices"
)

var (
	scriptReading = regexp.MustCompile(`\bread_file\b|\bload\s*\(`)
	namedReading  = regexp.MustCompile(`read_file\(\s*("[^"\\\n]+"|'[^'\\\n]+')\s*[,)]`)
	scriptString  = regexp.MustCompile(`"[^"\n]+"|'[^'\n]+'`)
)

// needForScript reads the files that a script names. It does not search data for includes, which would take several times its size.
func (r *reader) needForScript(script, home string) (err error) {
	for _, name := range r.namedByScript(script) {
		switch {
		case IsSource(CanonicalName(name)):
			err = r.need(name, home)
		case !r.files.has(name):
			if r.data == nil {
				r.data = map[string]bool{}
			}
			r.data[name], err = true, r.take(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) namedByScript(name string) (named []string) {
	text := plainText(r.files[name])
	r.scriptUpgrades = r.scriptUpgrades || upgradeCall.Match(text)
	if !scriptReading.Match(text) {
		return nil
	}
	r.scriptReads = r.scriptReads || bytes.Contains(text, []byte("read_file"))
	r.computesNames = r.computesNames || bytes.Count(text, []byte("read_file")) > len(namedReading.FindAll(text, -1))
	for _, quoted := range scriptString.FindAll(text, -1) {
		literal := string(quoted[1 : len(quoted)-1])
		named = append(named, r.find([]string{path.Clean(literal), path.Join(path.Dir(name), literal)})...)
	}
	return slices.DeleteFunc(named, func(name string) bool { return !r.inside(name) })
}
