package exec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// unpack fills a folder beside the target and swaps it in, so that a refused archive leaves nothing.
func unpack(op Unpack) error {
	op.To = filepath.Clean(op.To)
	if op.To == filepath.Dir(op.To) {
		return fmt.Errorf("%s cannot be replaced by an archive", op.To)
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
	if err := walkArchive(source, func(m member) error { return extract(root, m) }); err != nil {
		return fmt.Errorf("%s: %w", op.Archive, err)
	}
	if err := errors.Join(os.Chmod(staging, 0o755), os.RemoveAll(op.To)); err != nil {
		return err
	}
	return os.Rename(staging, op.To)
}

func extract(root *os.Root, m member) error {
	name := path.Clean(m.name)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the entry %q leaves the folder", m.name)
	}
	if m.mode.IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	// A later entry replaces an earlier one, and does not write through it.
	if err := root.Remove(name); err != nil && !Missing(err) {
		return err
	}
	switch {
	case m.mode&fs.ModeSymlink != 0:
		// Packages do link to system paths; unpacked here, such links would point at the wrong thing.
		if path.IsAbs(m.target) || !filepath.IsLocal(path.Join(path.Dir(name), m.target)) {
			return nil
		}
		return root.Symlink(m.target, name)
	case m.target != "":
		return root.Link(m.target, name)
	case !m.mode.IsRegular():
		return nil
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, m.mode.Perm()&0o755|0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, m.body)
	return errors.Join(err, file.Close())
}
