package local

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// searchPath adds the sbin folders, which users lack and package managers need.
// It leaves out relative ones, or a script run as root would take programs from the working folder.
func searchPath() string {
	dirs := filepath.SplitList(os.Getenv("PATH") + ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
	return strings.Join(slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) }), ":")
}

// FindProgram looks a name up on the search path. An absolute path is only checked.
func FindProgram(name string) (string, error) {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = nil
		for _, dir := range filepath.SplitList(searchPath()) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, file := range candidates {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file, nil
		}
	}
	return "", exec.FailAs(fs.ErrNotExist, text.F("%s is not installed", name))
}
