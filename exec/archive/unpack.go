// Package archive unpacks tarballs, Debian packages and RPMs, and runs nothing from them.
// It bounds their size and their entries, and writes nothing outside the target folder.
package archive

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Unpack fills a folder beside the target and swaps it in, so that a refused archive leaves nothing.
func Unpack(op exec.Unpack) error {
	op.To = filepath.Clean(op.To)
	if op.To == filepath.Dir(op.To) {
		return text.Errorf("%s cannot be replaced by an archive", op.To)
	}
	source, err := os.Open(op.Archive)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(op.To), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(op.To), ".unpack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	root, err := os.OpenRoot(staging)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := walkPackage(source, func(m Member) error { return extract(root, m) }); err != nil {
		return text.Errorf("%s: %w", op.Archive, err)
	}
	if err := errors.Join(os.Chmod(staging, 0o755), os.RemoveAll(op.To)); err != nil {
		return err
	}
	return os.Rename(staging, op.To)
}

func extract(root *os.Root, m Member) error {
	name := path.Clean(m.Name)
	if !filepath.IsLocal(name) {
		return text.Errorf("the entry %q leaves the folder", m.Name)
	}
	if m.Mode.IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	// A later entry replaces an earlier one, and does not write through it.
	if err := root.Remove(name); err != nil && !exec.Missing(err) {
		return err
	}
	switch {
	case m.Mode&fs.ModeSymlink != 0:
		// Packages do link to system paths; unpacked here, such links would point at the wrong thing.
		if path.IsAbs(m.Target) || !filepath.IsLocal(path.Join(path.Dir(name), m.Target)) {
			return nil
		}
		return root.Symlink(m.Target, name)
	case m.Target != "":
		return root.Link(m.Target, name)
	case !m.Mode.IsRegular():
		return nil
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, m.Mode.Perm()&0o755|0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, m.Body)
	return errors.Join(err, file.Close())
}
