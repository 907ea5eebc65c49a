package steps

import (
	"path"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Form is how a question is answered.
type Form int

// The forms.
const (
	ChooseOne Form = iota
	ChooseMany
	TypeText
	PickFile
	YesOrNo
)

// Choice is one possible answer. An empty Value leaves the question open.
type Choice struct{ Value, Label string }

// Question asks for an option's value.
type Question struct {
	Option string
	// Port is set for an answer about one port.
	Port        *probe.Port
	Title, Help string
	Form        Form
	Choices     []Choice
	// Default is selected at first. --yes takes it only if it is Recommended.
	Default     []string
	Recommended bool
	// OnlyInPerson questions are left open where the answers come from a pipe.
	OnlyInPerson bool
	// Accept rejects an answer after the option has parsed it. Check does the same, given its spelling.
	Accept func(Answer) error
	Check  func(string) error
	// Clean is set by the engine, for the interface: it gives the spelling of what was typed, or says what is wrong with it.
	Clean func(string) (string, error)
	// Files is the picker of a PickFile question.
	Files *Browser
}

// Browser lists the folders of a host, and the files that have one of some endings.
type Browser struct {
	Host    *probe.Host
	Endings []string
	// None is the label for going on without a file.
	None string
}

// Start is the folder to show first.
func (b *Browser) Start() string {
	self, _ := b.Host.Self()
	return path.Join("/", self.Dir)
}

// List returns a folder's matching files, and then its subfolders, whose names end in a slash.
func (b *Browser) List(dir string) []string {
	const mostEntries = 2000
	view := b.Host.Live()
	names, _ := view.List(dir) // an unreadable folder shows as empty
	var files, folders []string
	for _, name := range names[:min(len(names), mostEntries)] {
		info, err := view.Info(path.Join(dir, name))
		wanted := slices.ContainsFunc(b.Endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
		switch {
		case err != nil || strings.HasPrefix(name, "."):
		case info.Mode.IsDir():
			folders = append(folders, name+"/")
		case wanted:
			files = append(files, name)
		}
	}
	return append(files, folders...)
}

// PeerQuestion asks for the host at the other end.
func PeerQuestion(help string) *Question {
	return &Question{Option: OptionPeer, Form: TypeText, Title: text.T("Host at the other end, as [USER@]HOST"), Help: help}
}
