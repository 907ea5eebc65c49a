package exec

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"ibwizard/exec/text"
)

// Entry is what one action of one step replaced on one host. Each is a file, so damage to one spares the rest.
type Entry struct {
	ID   int    `json:"id"`
	Step string `json:"step"`
	// Action is the same on every host that the action touched, and in a run that resumes it.
	Action string `json:"action,omitempty"`
	// Peers names the other hosts that it touched.
	Peers []string `json:"peers,omitempty"`
	// Time is the same on both hosts for one action.
	Time   time.Time   `json:"time"`
	BootID string      `json:"boot_id"`
	Titles []string    `json:"titles"`
	Files  []SavedFile `json:"files,omitempty"`
	Values []Value     `json:"values,omitempty"`
	// Stays and Permanent are what undo cannot take back.
	Stays     []text.Phrase `json:"stays,omitempty"`
	Permanent []string      `json:"permanent,omitempty"`
	// LastFile is the file of the last change, or empty if that was of another kind. The first release did not store it.
	LastFile *string `json:"last_file,omitempty"`
	// Undoes is set in the entry of an undo, which only a timed revert takes back.
	Undoes int  `json:"undoes,omitempty"`
	Undone bool `json:"undone,omitempty"`
}

// ActionID pairs an entry with the action's others. Entries from before there were ids go by their time.
func (e Entry) ActionID() string { return cmp.Or(e.Action, e.Step+" "+e.Time.Format(time.RFC3339Nano)) }

// InForce reports an entry that `undo` can take back.
func (e Entry) InForce() bool { return !e.Undone && e.Undoes == 0 }

// OfAction picks one action's entries.
func OfAction(entries []Entry, action string) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool { return entry.ActionID() != action })
}

// Merged joins the values of one action's entries, given newest first: each has its oldest Old and its newest New.
func Merged(entries []Entry) Entry {
	var merged Entry
	for _, entry := range slices.Backward(entries) {
		for _, value := range entry.Values {
			merged.addValue(value)
		}
	}
	return merged
}

// SavedFile is a file before and after; nil is no file.
type SavedFile struct {
	Path string `json:"path"`
	Old  *Blob  `json:"old"`
	New  *Blob  `json:"new"`
	// Midway is what an earlier change of the action wrote. The file still holds it if the last write did not happen.
	Midway  *Blob       `json:"midway,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	MadeDir bool        `json:"made_dir,omitempty"`
}

// AsLeft reports content that the action itself put there.
func (f SavedFile) AsLeft(now *Blob) bool {
	return sameContent(now, f.New) || (f.Midway != nil && sameContent(now, f.Midway))
}

// Value is a setting before and after. Its step gives Subject (a port, a card, a unit) and Key their meaning.
type Value struct {
	Subject string `json:"subject"`
	Key     string `json:"key"`
	Old     string `json:"old"`
	New     string `json:"new"`
}

func (e *Entry) addFile(file SavedFile) {
	if i := slices.IndexFunc(e.Files, func(f SavedFile) bool { return f.Path == file.Path }); i >= 0 {
		e.Files[i].Midway, e.Files[i].New = file.Old, file.New
		return
	}
	e.Files = append(e.Files, file)
}

func (e *Entry) addValue(value Value) {
	if i := slices.IndexFunc(e.Values, func(v Value) bool { return v.Subject == value.Subject && v.Key == value.Key }); i >= 0 {
		e.Values[i].New = value.New
		return
	}
	e.Values = append(e.Values, value)
}

// Value finds a saved value.
func (e Entry) Value(subject, key string) (Value, bool) {
	for _, value := range e.Values {
		if value.Subject == subject && value.Key == key {
			return value, true
		}
	}
	return Value{}, false
}

// Lasting says all that undo cannot take back.
func (e Entry) Lasting() []string {
	lasting := slices.Clone(e.Permanent)
	for _, phrase := range e.Stays {
		lasting = append(lasting, phrase.Or(phrase.Code))
	}
	return lasting
}

// EndsWith reports that the write of a file was the entry's last change, which may therefore not have happened.
func (e Entry) EndsWith(file string) bool {
	if e.LastFile != nil {
		return *e.LastFile == file
	}
	return len(e.Titles) == 0 || strings.HasSuffix(e.Titles[len(e.Titles)-1], " "+file)
}

// Reversible reports whether the entry holds anything to put back.
func (e Entry) Reversible() bool { return len(e.Files)+len(e.Values) > 0 }

// PlanRestore plans the return of an entry's files. It also names those that were edited since, and leaves them out.
func PlanRestore(view View, entry Entry) (plan Plan, edited []string, err error) {
	for _, file := range slices.Backward(entry.Files) {
		now, err := view.Content(file.Path)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case sameContent(now, file.Old):
		case !file.AsLeft(now):
			edited = append(edited, file.Path)
		case file.Old == nil:
			plan = append(plan, Change{Title: text.F("remove %s", file.Path), Op: RemoveFile{Path: file.Path, Before: now, AndDir: file.MadeDir}})
		default:
			plan = append(plan, Change{Title: text.F("restore %s", file.Path), Op: WriteFile{Path: file.Path, Content: *file.Old, Mode: file.Mode, Before: now}})
		}
	}
	return plan.On(view.Name()), edited, nil
}

// Note adds a change, and what it is about to replace on a host.
func (e *Entry) Note(view View, change Change) {
	e.Titles = append(e.Titles, change.Title)
	if change.Permanent != "" {
		e.Permanent = append(e.Permanent, change.Permanent)
	}
	if change.Stays.Code != "" {
		e.Stays = append(e.Stays, change.Stays)
	}
	for _, value := range change.Saves {
		e.addValue(value)
	}
	file, before, after, ok := fileEffect(change.Op)
	if e.LastFile = &file; ok {
		info, _ := view.Info(file) // no mode to keep when there is no file
		e.addFile(SavedFile{Path: file, Old: before, New: after, Mode: info.Mode.Perm(), MadeDir: view.Lacks(path.Dir(file))})
	}
}
