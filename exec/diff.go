package exec

import (
	"github.com/aymanbagabas/go-udiff"

	"ibwizard/exec/text"
)

// Diff shows what an operation does to a file. It is empty for other operations.
func Diff(op Op) string {
	file, before, after, ok := fileEffect(op)
	if !ok {
		return ""
	}
	return SavedFile{Path: file, Old: before, New: after}.Diff()
}

// Diff shows what an action did to the file.
func (f SavedFile) Diff() string {
	file, before, after := f.Path, f.Old, f.New
	label := func(content *Blob) (string, string) {
		if content == nil {
			return "/dev/null", ""
		}
		return file, string(*content)
	}
	oldName, oldText := label(before)
	newName, newText := label(after)
	return text.CleanLines(udiff.Unified(oldName, newName, oldText, newText))
}

// fileEffect gives a file's content before and after an operation; nil is no file.
func fileEffect(op Op) (file string, before, after *Blob, ok bool) {
	switch op := op.(type) {
	case WriteFile:
		return op.Path, op.Before, &op.Content, true
	case RemoveFile:
		return op.Path, op.Before, nil, true
	}
	return "", nil, nil, false
}
