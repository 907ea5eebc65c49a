package pages

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/recipes"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
	"ibwizard/tui/picture"
	"ibwizard/tui/walk"
)

// stage is what the home page has under the picture.
type stage struct {
	topic   string
	lines   []string
	entries []component.Entry
	preset  int
}

func entry(label string, requests ...component.Request) component.Entry {
	return component.Entry{Label: label, Requests: requests}
}

func (h *Home) stage(width int) stage {
	report := h.now.Report
	switch {
	case len(h.now.Overview.Ports) == 0:
		return h.noPorts(width)
	case h.outlining && !needsSetUp(report):
		return h.outline(width)
	case h.summarising || !needsSetUp(report):
		return h.summary(width)
	case !h.toldEnd && h.now.Overview.Peer == "":
		return h.otherEnd(width)
	}
	for _, opening := range h.now.Openings {
		if !slices.Contains(h.prepared, opening.Step) {
			return h.opening(opening, width)
		}
	}
	return h.outline(width)
}

func (h *Home) heading(title, help string, width int) []string {
	var lines []string
	for _, step := range h.now.Report.Steps {
		if step.TookEffect {
			lines = append(lines, h.look.TookEffect(step, width)...)
		}
	}
	lines = append(lines, h.look.Bold(title))
	if help == "" {
		return lines
	}
	for _, line := range look.Wrap("", help, width) {
		lines = append(lines, h.look.Faint(line))
	}
	return lines
}

func (h *Home) noPorts(width int) stage {
	var lines []string
	for _, finding := range h.now.Report.Findings() {
		lines = append(lines, h.look.Finding(finding, width, look.Voice{})...)
	}
	return stage{topic: "no ports", lines: append(lines, ""), entries: []component.Entry{
		entry(text.T("Look again"), component.Probe{}),
		entry(text.T("Go through the steps"), component.Open{Place: component.Steps}),
		entry(text.T("Quit"), component.Finish{Choice: walk.Quit}),
	}}
}

func (h *Home) otherEnd(width int) stage {
	const anotherHost, aSwitch, thisHost = 0, 1, 2
	asked := stage{topic: "other end", lines: h.heading(text.T("What is at the other end of the cable?"), "", width), entries: []component.Entry{
		anotherHost: entry(text.T("Another host, which I can reach with ssh"), component.Tell{Told: picture.ToldHost}, component.AddPeer{}),
		aSwitch:     entry(text.T("A switch"), component.Tell{Told: picture.ToldSwitch}),
		thisHost:    entry(text.T("Another port of this host"), component.Tell{Told: picture.ToldThisHost}),
		entry(text.T("I do not know; set up this end"), component.Tell{}),
	}}
	for _, port := range h.now.Overview.Ports {
		switch sketch := h.now.Sketch[port.ID]; {
		case sketch.Switch:
			asked.preset = aSwitch
		case sketch.Far.PCI != "" && (!sketch.Guessed || h.now.Report.Env.LastPeer == ""):
			asked.preset = thisHost
		}
	}
	return asked
}

func (h *Home) opening(opening engine.Opening, width int) stage {
	asked := stage{topic: opening.Option, lines: h.heading(opening.Title, opening.Help, width)}
	for i, choice := range opening.Choices {
		asked.entries = append(asked.entries, entry(choice.Label, component.Prepare{Opening: opening, Reply: choice.Value}))
		if slices.Contains(opening.Default, choice.Value) {
			asked.preset = i
		}
	}
	return asked
}

func titleColumn(outcomes []survey.Outcome) (column int) {
	for _, step := range outcomes {
		column = max(column, lipgloss.Width(text.T(step.Title))+2)
	}
	return column
}

func (h *Home) outline(width int) stage {
	lines, column := h.heading(text.T("This is the whole set-up"), "", width), titleColumn(h.now.Report.Steps)
	for _, step := range h.now.Report.Steps {
		mark, words := h.look.Mark(steps.Todo), text.T(cmp.Or(step.Work, step.Purpose))
		switch hasWork := step.Status.Open() || step.Optional; {
		case !engine.InSetUp(step.Description, h.now.Given) || (!hasWork && (step.Status == steps.Skipped || step.FindsCards)):
			continue
		case !hasWork:
			mark, words = h.look.Mark(step.Status), h.look.Faint(step.Summary)
		}
		lines = append(lines, h.look.Shorten(mark+" "+look.Pad(text.T(step.Title), column)+words, width))
	}
	all := entry(text.T("Do it all"), component.SetUp{})
	if all.Note = text.T("shows each plan, and stops at a risk or a failure"); h.now.Overview.NeedsRoot {
		all.Note = text.T("needs root: start ibwizard with sudo")
	}
	stepwise := entry(text.T("Step by step"), component.Open{Place: component.Steps})
	stepwise.Note = text.T("asks before each plan")
	return stage{topic: "outline", lines: append(lines, ""), entries: []component.Entry{
		all, stepwise,
		entry(text.T("More options"), component.Open{Place: component.Options}),
	}}
}

func (h *Home) summary(width int) stage {
	entries := append(h.nextSteps(),
		entry(text.T("Watch the traffic"), component.Open{Place: component.Watch}),
		entry(text.F("Recipes: %s", text.Series(recipes.Topics())), component.Open{Place: component.Recipes}),
		entry(text.T("Go through the steps"), component.Open{Place: component.Steps}),
		entry(text.T("What was changed"), component.Open{Place: component.History}),
		entry(text.T("Save the answers for `ibwizard apply`"), component.Finish{Choice: walk.Save}),
		entry(text.T("Quit"), component.Finish{Choice: walk.Quit}),
	)
	return stage{topic: entries[0].Label, lines: append(h.look.Summary(h.now.Report, h.now.Sketch, width), ""), entries: entries}
}

// nextSteps has the one thing that should come next, if there is one.
func (h *Home) nextSteps() []component.Entry {
	report, overview := h.now.Report, h.now.Overview
	leavesHost := !slices.ContainsFunc(overview.Ports, func(port survey.PortLine) bool { return h.now.Sketch[port.ID].Far.PCI != "" })
	switch {
	case needsSetUp(report):
		return []component.Entry{entry(text.T("Go on with the set-up"), showOutline{})}
	case len(report.WaitingForReboot()) > 0:
		return []component.Entry{entry(text.T("Reboot now"), component.Finish{Choice: walk.Reboot})}
	case isMeasured(report) || !hasWorkingPort(overview):
		var offers []component.Entry
		for _, step := range steps.Where(report.Steps, func(step survey.Outcome) bool { return step.Offer != "" && report.Suggests(step) }) {
			offers = append(offers, entry(text.T(step.Offer), component.RunStep{Name: step.Name}))
		}
		return offers
	case leavesHost && overview.Peer == "":
		entries := []component.Entry{entry(text.T("Add another host, to measure the link to it"), component.AddPeer{})}
		if slices.ContainsFunc(overview.Ports, func(port survey.PortLine) bool { return port.Working && len(h.now.Sketch[port.ID].Addresses) == 0 }) {
			entries = append(entries, entry(text.T("Give this end an address"), showOutline{}))
		}
		return entries
	}
	return []component.Entry{entry(text.T("Give the ends addresses, and measure the link"), showOutline{})}
}
