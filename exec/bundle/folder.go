package bundle

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/text"
)

// Folder is a copy of a host's files, such as an unpacked sosreport. What it lacks is unknown, not absent.
type Folder struct {
	readOnly
	root string
}

// OpenFolder needs a folder that holds sys/.
func OpenFolder(root string) (*Folder, error) {
	if info, err := os.Stat(filepath.Join(root, "sys")); err != nil || !info.IsDir() {
		return nil, text.Errorf("%s holds no sys/ folder", root)
	}
	return &Folder{root: root}, nil
}

// Now implements Clock.
func (*Folder) Now() time.Time { return time.Now() }

// Read implements Machine.
func (f *Folder) Read(ctx context.Context, request exec.Request) exec.Response {
	var file string
	var err error
	switch request.Kind {
	case exec.ReadFile, exec.ReadTail, exec.ReadMatches, exec.ReadDir, exec.ReadInfo, exec.ReadRealPath:
		file, err = f.resolve(request.Subject)
	case exec.ReadKernelLog:
		return f.kernelLog(ctx, request)
	case exec.ReadLink:
		file, err = f.resolve(path.Dir(request.Subject))
		file = path.Join(file, path.Base(request.Subject))
	default:
		err = exec.ErrUnknown
	}
	if err != nil {
		return unknown(request)
	}
	if request.Kind == exec.ReadRealPath {
		return exec.Response{Data: exec.Blob(file)}
	}
	inside := request
	inside.Subject = filepath.Join(f.root, file)
	if response := new(local.Machine).Read(ctx, inside); response.Err == nil {
		return response
	}
	return unknown(request)
}

// resolve follows links as if the folder were the root, so that none leads to this host's own files.
func (f *Folder) resolve(file string) (string, error) {
	const maxLinks = 40
	resolved, pending := "/", strings.Split(file, "/")
	for links := 0; len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		pending = pending[1:]
		info, err := os.Lstat(filepath.Join(f.root, next))
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 || next == "/" {
			resolved = next
			continue
		}
		target, err := os.Readlink(filepath.Join(f.root, next))
		if links++; err != nil || links > maxLinks {
			return "", exec.ErrUnknown
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		pending = append(strings.Split(target, "/"), pending...)
	}
	return resolved, nil
}
