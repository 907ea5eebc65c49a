package component

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
	"ibwizard/tui/walk"
)

// StepList is the wizard's board: the steps, and a summary after them.
type StepList struct {
	look look.Look
	keys boardKeys
	skip Key
	list *List
	walk *walk.Walk
	now  Situation
	// checklist has every step, even where only one is on show. alone is true then.
	checklist []steps.Description
	alone     bool
	// reading is the step whose result is on show; Enter then goes on.
	reading string
	// moved is true once the user has chosen an item.
	moved bool
}

// NewStepList makes the board for a checklist. With alone set, it is for one step that was asked for by name.
func NewStepList(l look.Look, checklist []steps.Description, alone bool) *StepList {
	return &StepList{
		look: l, keys: newBoardKeys(), list: newList(l, true), walk: walk.New(), checklist: checklist, alone: alone,
		skip: Bind("s").OnLine("s", text.T("skip")).OnPage("s", text.T("skip the step")).AsMinor(),
	}
}

// Show implements Board.
func (s *StepList) Show(now Situation) {
	var items []item
	for _, step := range now.Current().Steps {
		entry := item{status: step.Status, number: s.number(step.Name), label: text.T(step.Title)}
		if s.walk.Skipped(step) && step.Status.Open() {
			entry.status = steps.Skipped
		}
		items = append(items, entry)
	}
	s.now, s.list.items = now, append(items, item{status: noMark, label: text.T("Summary")})
}

// List implements Board.
func (s *StepList) List() *List { return s.list }

// selected reports false on the summary.
func (s *StepList) selected() (survey.Outcome, bool) {
	if s.list.cursor >= len(s.now.Report.Steps) {
		return survey.Outcome{}, false
	}
	return s.now.Report.Steps[s.list.cursor], true
}

func (s *StepList) index(name string) int {
	return slices.IndexFunc(s.checklist, func(step steps.Description) bool { return step.Name == name })
}

// number is 0 for a step that goes by name.
func (s *StepList) number(name string) int {
	if index := s.index(name); index < engine.Numbered {
		return index + 1
	}
	return 0
}

// Step implements Board.
func (s *StepList) Step() string {
	step, _ := s.selected()
	return step.Name
}

// Follow implements Board.
func (s *StepList) Follow(step string) {
	if i := slices.IndexFunc(s.now.Report.Steps, func(outcome survey.Outcome) bool { return outcome.Name == step }); i >= 0 {
		s.list.cursor, s.reading = i, ""
	}
}

// Restart goes to the step at which the work goes on.
func (s *StepList) Restart() []Request {
	s.walk, s.reading = walk.New(), ""
	if s.list.cursor = s.walk.Start(s.now.Report); s.list.cursor == len(s.now.Report.Steps) {
		s.list.cursor = 0
	}
	return s.showTool()
}

func (s *StepList) offersPeer(step survey.Outcome) bool {
	return step.Status != steps.Todo && s.now.LacksFarEnd(step.Result.Findings...)
}

// Position implements Board.
func (s *StepList) Position() string {
	if step, _ := s.selected(); s.number(step.Name) > 0 {
		return text.F("step %d of %d", s.number(step.Name), engine.Numbered)
	}
	return ""
}

// EnterKey implements Board.
func (s *StepList) EnterKey() Key {
	action := text.T("run")
	switch step, isStep := s.selected(); {
	case !isStep:
		action = text.T("finish")
	case s.reading == step.Name:
		action = text.T("go on")
	case s.offersPeer(step):
		action = text.T("add the other host")
	case step.Status == steps.Failed:
		action = text.T("try again")
	}
	return s.keys.enter.OnLine(text.T("enter"), action)
}

// PeerKey adds the other host.
func (s *StepList) PeerKey() Key { return s.keys.peer }

// OtherKeys implements Board.
func (s *StepList) OtherKeys() []Key { return []Key{s.keys.probe, s.skip, s.keys.peer} }

// Press implements Board.
func (s *StepList) Press(msg tea.KeyMsg) []Request {
	if s.list.press(msg) {
		s.moved, s.reading = true, ""
		return append([]Request{Dismiss{}}, s.showTool()...)
	}
	switch step, isStep := s.selected(); {
	case s.now.Phase != Idle:
		return nil
	case Pressed(msg, s.keys.enter):
		return s.enter()
	case Pressed(msg, s.skip) && isStep:
		s.walk.Skip(step)
		return append(s.advance(), Dismiss{})
	}
	return s.keys.request(msg)
}

func (s *StepList) enter() []Request {
	step, isStep := s.selected()
	switch {
	case !isStep && s.alone:
		return []Request{Finish{}}
	case !isStep:
		return []Request{Open{Summary}}
	case s.reading == step.Name:
		return s.advance()
	case s.offersPeer(step):
		return []Request{AddPeer{}}
	}
	return []Request{RunStep{Name: step.Name}}
}

// advance opens the summary after the last step.
func (s *StepList) advance() []Request {
	s.reading, s.list.cursor = "", s.walk.After(s.now.Report, s.list.cursor)
	if _, isStep := s.selected(); !isStep && !s.alone {
		return []Request{Open{Summary}}
	}
	return s.showTool()
}

// Settle implements Board.
func (s *StepList) Settle(work Settled) []Request {
	step, isStep := s.selected()
	wentWell := work.Acted && s.now.Problem == nil
	switch stepIsDone := wentWell && isStep && !step.Status.Open(); {
	case work.Rebooted:
		return append(s.Restart(), Dismiss{}, Notice{Text: text.T("The simulated host has rebooted.")})
	case work.Guided && wentWell && s.now.Report.ExitCode() != survey.ExitOpen:
		return []Request{Open{Summary}}
	case work.Guided && wentWell, work.First && !work.Acted && !s.moved:
		return s.Restart()
	case work.PeerAdded && !s.alone && (!work.Acted || s.now.Report.ExitCode() == survey.ExitOpen):
		return s.Restart()
	case stepIsDone && (s.alone || walk.WorthReading(step)):
		s.walk.Pass(step)
		s.reading = step.Name
	case stepIsDone:
		s.walk.Pass(step)
		return append(s.advance(), Notice{Text: s.look.Mark(step.Status) + " " + look.StepResult(step)})
	}
	return s.showTool()
}

// showTool asks for the selected step's own report, such as the list of cards.
func (s *StepList) showTool() []Request {
	if step, _ := s.selected(); step.Output != nil {
		return []Request{ShowTool{Step: step.Name, Run: step.Output}}
	}
	return nil
}
