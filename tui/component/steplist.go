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
	// moved is true once the user has chosen an item, and toolShown once a step's own report has been asked for.
	moved, toolShown bool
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
	case step.Status == steps.Failed:
		action = text.T("try again")
	}
	return s.keys.enter.OnLine(text.T("enter"), action)
}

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
		s.advance()
		return []Request{Dismiss{}}
	}
	return s.keys.request(msg)
}

func (s *StepList) enter() []Request {
	step, isStep := s.selected()
	switch {
	case !isStep:
		return []Request{Finish{}}
	case s.reading == step.Name:
		s.advance()
		return nil
	}
	return []Request{RunStep{Name: step.Name}}
}

func (s *StepList) advance() {
	s.reading, s.list.cursor = "", s.walk.After(s.now.Report, s.list.cursor)
}

// Settle implements Board.
func (s *StepList) Settle(work Settled) []Request {
	var requests []Request
	step, isStep := s.selected()
	stepIsDone := work.Acted && isStep && s.now.Problem == nil && !step.Status.Open()
	opening := work.First && !work.Acted && !s.moved
	switch {
	case work.Rebooted:
		s.list.cursor = s.walk.Start(s.now.Report)
		requests = []Request{Dismiss{}, Notice{Text: text.T("The simulated host has rebooted.")}}
	case opening:
		s.list.cursor = s.walk.Start(s.now.Report)
	case stepIsDone && (s.alone || walk.WorthReading(step)):
		s.walk.Pass(step)
		s.reading = step.Name
	case stepIsDone:
		s.walk.Pass(step)
		s.advance()
		requests = []Request{Notice{Text: s.look.Mark(step.Status) + " " + look.StepResult(step)}}
	}
	return append(requests, s.showTool()...)
}

// showTool asks for the selected step's own report, such as the list of cards. Any step's will do for a pane that is still empty.
func (s *StepList) showTool() []Request {
	step, _ := s.selected()
	candidates := []survey.Outcome{step}
	if !s.toolShown && !s.now.HasOutput {
		candidates = append(candidates, s.now.Report.Steps...)
	}
	for _, candidate := range candidates {
		if candidate.Output != nil {
			s.toolShown = true
			return []Request{ShowTool{Run: candidate.Output}}
		}
	}
	return nil
}
