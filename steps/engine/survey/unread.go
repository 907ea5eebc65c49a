package survey

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

// Unread says what could not be read, a sentence each. Only where it is empty does "no fault" mean that there is none.
func (r Report) Unread() []string {
	var unread []string
	add := func(format string, args ...any) {
		if sentence := text.Clean(text.F(format, args...)); !slices.Contains(unread, sentence) {
			unread = append(unread, sentence)
		}
	}
	for _, host := range r.Env.Hosts {
		if !host.Inventory().Complete {
			add("The list of PCI devices of %s could not be read.", host.Label())
		}
		if self, err := host.Self(); err == nil && self.UID != 0 && len(host.Ports()) > 0 {
			add("The flash and the fabric of %s can be read only by root.", host.Label())
		}
	}
	for _, sentence := range r.Unanswered() {
		add("%s", sentence)
	}
	var unprobed []string
	for _, step := range r.Steps {
		// With no card, every later step only repeats the first.
		repeats := len(r.Env.Ports) == 0 && (len(unread) > 0 || !step.FindsCards)
		switch {
		case step.Status == "":
			unprobed = append(unprobed, step.Name)
		case step.Status == steps.Unknown && !repeats:
			add("%s: %s.", text.T(step.Title), step.Summary)
		}
	}
	if len(unprobed) > 0 {
		add("There is no result yet for %s.", text.List(unprobed))
		return unread
	}
	for _, ladder := range r.Ladders() {
		if rungs := ladder.Unread(); len(rungs) > 0 && r.Env.Doctor {
			add("For %s, nothing is known of: %s.", ladder.Port, text.List(rungs))
		}
	}
	return unread
}

// Unanswered has a sentence for each program or device that gave no answer in time.
func (r Report) Unanswered() []string {
	if len(r.Env.Hosts) == 0 {
		return nil
	}
	var sentences []string
	for _, name := range r.Env.Hosts[0].Unanswered() {
		sentences = append(sentences, text.F("There was no answer in time from %s.", name))
	}
	return sentences
}

// Unread names the rungs that are not known. It passes over what rests on a link, where the port is known to have none.
func (l Ladder) Unread() []string {
	var names []string
	for i, rung := range l.Rungs {
		needsLink := steps.Rung(i) == steps.RungCable || steps.Rung(i) >= steps.RungManager
		if rung.Status == steps.Unknown && (!l.unlinked || !needsLink) {
			names = append(names, rung.Name)
		}
	}
	return names
}
