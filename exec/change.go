package exec

import (
	"context"
	"io/fs"
	"slices"
	"time"

	"ibwizard/exec/text"
)

// Change is one line of a plan. The same value is previewed, run, logged and journalled.
type Change struct {
	Title string
	// Host is empty for this host.
	Host string
	Op   Op
	// Cuts names the interfaces that the change can take down.
	Cuts []string
	// Stops marks a change that ends a service or a process.
	Stops bool
	// Later is what the action's later plans will do, as far as is known now. Only their Cuts count.
	Later Plan
	// Note is what the user should know before agreeing.
	Note string
	// Confirm is a word to be typed before the plan runs.
	Confirm string
	// Insist asks for that word on a terminal even under --yes.
	Insist bool
	// Check is the step's own reading of the output. Without one, any failure stops the plan.
	Check func(Output) error
	Until *Wait
	// Saves are the values that the change replaces, for the journal.
	Saves []Value
	// Stays says what undo will not take back. Permanent does the same in a sentence, which is stored as it is.
	Stays     text.Phrase
	Permanent string
	// Passive changes, such as a measurement, leave the configuration as it is.
	Passive bool
}

// Wait is a bounded wait after a change.
type Wait struct {
	For   string
	Limit time.Duration
	Done  func(context.Context) bool
	// Optional waits leave the verdict to the next probe.
	Optional bool
}

// Then has something done once the change has succeeded.
func (c *Change) Then(do func()) {
	check := c.Check
	if check == nil {
		check = Output.Failed
	}
	c.Check = func(output Output) error {
		err := check(output)
		if err == nil {
			do()
		}
		return err
	}
}

// TakesDown reports a change after which the plan has to run to its end.
func (c Change) TakesDown() bool { return len(c.Cuts) > 0 || c.Stops }

// Shell is the change as a line to paste on this host.
func (c Change) Shell() string { return onHost(c.Host, c.Op.Shell()) }

func onHost(host, line string) string {
	if host == "" {
		return line
	}
	return Quote("ssh", host, line)
}

// Plan is an action as a list of changes.
type Plan []Change

// Shell lists the lines to paste.
func (p Plan) Shell() []string {
	lines := make([]string, len(p))
	for i, change := range p {
		lines[i] = change.Shell()
	}
	return lines
}

// Do is a plan of one command.
func Do(title string, argv ...string) Plan { return Plan{{Title: title, Op: Run(argv...)}} }

// Then has something done once the plan's last change has succeeded.
func (p Plan) Then(do func()) Plan {
	if len(p) > 0 {
		p[len(p)-1].Then(do)
	}
	return p
}

// On assigns every change to a host.
func (p Plan) On(host string) Plan {
	for i := range p {
		p[i].Host = host
	}
	return p
}

// Before tells the guard what will follow this plan in the same action.
func (p Plan) Before(later Plan) Plan {
	if len(p) > 0 {
		p[0].Later = append(p[0].Later, later...)
	}
	return p
}

// WithLater is the plan, followed by all that is known to come after it.
func (p Plan) WithLater() Plan {
	whole := slices.Clone(p)
	for _, change := range p {
		whole = append(whole, change.Later.WithLater()...)
	}
	return whole
}

// AltersOn is Alters for one host.
func (p Plan) AltersOn(host string) bool {
	return slices.ContainsFunc(p, func(change Change) bool { return change.Host == host && !change.Passive })
}

// Alters reports whether the plan changes any configuration.
func (p Plan) Alters() bool {
	for _, change := range p {
		if !change.Passive {
			return true
		}
	}
	return false
}

// Content reads a file; it is nil where there is none.
func (v View) Content(file string) (*Blob, error) {
	data, err := v.Bytes(file, MaxFileSize)
	if Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, text.Errorf("cannot read %s: %w", file, err)
	}
	return &data, nil
}

// PlanFile plans a file's content. The plan is empty when the file is already so.
func (v View) PlanFile(file, content string, mode fs.FileMode) (Plan, error) {
	before, err := v.Content(file)
	if err != nil || (before != nil && string(*before) == content) {
		return nil, err
	}
	op := WriteFile{Path: file, Content: Blob(content), Mode: mode, Before: before}
	return Plan{{Title: text.F("write %s", file), Host: v.Name(), Op: op}}, nil
}

// PlanRemoval plans a file's absence.
func (v View) PlanRemoval(file string) (Plan, error) {
	before, err := v.Content(file)
	if before == nil {
		return nil, err
	}
	return Plan{{Title: text.F("remove %s", file), Host: v.Name(), Op: RemoveFile{Path: file, Before: before}}}, nil
}
