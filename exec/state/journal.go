package state

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"ibwizard/exec"
)

func entryName(id int) string { return fmt.Sprintf("journal/%06d.json", id) }

func entryIDs(view exec.View) []int {
	var ids []int
	for _, file := range view.Glob(Dir + "/journal/*.json") {
		var id int
		if _, err := fmt.Sscanf(path.Base(file), "%d.json", &id); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// NextEntryID is the id that the next entry will get.
func NextEntryID(view exec.View) int {
	last := 0
	for _, id := range entryIDs(view) {
		last = max(last, id)
	}
	return last + 1
}

// SaveEntry stores an entry. Only root may read it, since it holds copies of files.
func SaveEntry(ctx context.Context, machine exec.Machine, entry exec.Entry) error {
	return Save(ctx, machine, entryName(entry.ID), entry, 0o600)
}

// Journal returns the entries that can be read, newest first, and an error for those that cannot.
func Journal(view exec.View) ([]exec.Entry, error) {
	var entries []exec.Entry
	var problems []error
	for _, id := range slices.Backward(entryIDs(view)) {
		entry, err := Load[exec.Entry](view, entryName(id))
		if err != nil {
			problems = append(problems, err)
			continue
		}
		entries = append(entries, entry)
	}
	return entries, errors.Join(problems...)
}

// DamagedAfter reports an entry newer than id that cannot be read.
func DamagedAfter(view exec.View, id int) bool {
	return slices.ContainsFunc(entryIDs(view), func(other int) bool {
		_, err := Load[exec.Entry](view, entryName(other))
		return other > id && err != nil
	})
}
