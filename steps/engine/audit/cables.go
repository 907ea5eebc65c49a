package audit

import (
	"slices"
	"time"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

// badCables gives each cable one fault at most. Errors come first, since they are why a link falls back.
func (r Report) badCables(cables []chart.Cable, waited time.Duration) []Fault {
	neighbours := newNeighbourhood(cables)
	var erring, old []Fault
	var slow slowCables
	for _, cable := range cables {
		short, history := neighbours.shortfallOf(cable), r.eachCounter(cable, oldCount)
		switch fault, found := r.erring(cable, short, waited); {
		case found:
			erring = append(erring, fault)
		case short.why != "":
			slow.add(r, cable, short, history)
		case len(history) > 0:
			summary := text.F("the cable from %s has old errors: %s", r.ends(cable), text.List(history))
			old = append(old, newFault(oldErrors, cable.Ends(), summary).saw(history...))
		}
	}
	old = gathered(old, summaries(old), text.F("%d cables have old errors, which do not rise now", len(old)))
	return slices.Concat(erring, slow.faults(), old)
}

// A counterNote words one counter of a port; empty where there is nothing to say.
type counterNote func(r Report, port *chart.Port, counter int) string

func (r Report) eachCounter(cable chart.Cable, note counterNote) (lines []string) {
	for _, port := range cable.Ends() {
		for counter := 0; !port.Errors.Zero() && counter < len(port.Errors); counter++ {
			if line := note(r, port, counter); line != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// worthMention is ibqueryerrors' sample threshold. Plugging a cable in counts a few.
const worthMention = 10

func oldCount(r Report, port *chart.Port, counter int) string {
	if count := port.Errors[counter]; count >= worthMention && counter != chart.LinkDowned {
		return text.F("%s is %d at %s", chart.CounterNames[counter], count, r.End(port))
	}
	return ""
}

func fullCount(r Report, port *chart.Port, counter int) string {
	if count := port.Errors[counter]; count == chart.Ceilings[counter] && counter != chart.LinkDowned {
		return text.F("%s has stopped at %d at %s", chart.CounterNames[counter], count, r.End(port))
	}
	return ""
}

// mayRise passes over link_downed, which every reboot moves.
func mayRise(port *chart.Port) bool {
	for counter := 0; !port.Errors.Zero() && counter < len(port.Errors); counter++ {
		if count := port.Errors[counter]; count > 0 && count < chart.Ceilings[counter] && counter != chart.LinkDowned {
			return true
		}
	}
	return false
}

func (r Report) erring(cable chart.Cable, short shortfall, waited time.Duration) (Fault, bool) {
	risen := r.eachCounter(cable, func(r Report, port *chart.Port, counter int) string {
		if port.Risen.Zero() || port.Risen[counter] == 0 {
			return ""
		}
		return text.F("%s rose by %d in %s at %s, to %d", chart.CounterNames[counter], port.Risen[counter], waited, r.End(port), port.Errors[counter])
	})
	full := r.eachCounter(cable, fullCount)
	if len(risen)+len(full) == 0 {
		return Fault{}, false
	}
	var fault Fault
	switch ends := r.ends(cable); {
	case len(risen) > 0 && short.why != "":
		fault = newFault(linkErrors, cable.Ends(), text.F("the cable from %s has rising errors, and runs at only %s", ends, cable.Rate()))
	case len(risen) > 0:
		fault = newFault(linkErrors, cable.Ends(), text.F("the cable from %s has rising errors", ends))
	case short.why == "":
		fault = newFault(linkErrors, cable.Ends(), text.F("the cable from %s has had more errors than its counters hold", ends))
		fault.Fix = text.T("A full counter cannot rise. Clear it with `perfquery -R LID PORT`, and look again.")
	default:
		return Fault{}, false
	}
	if fault = fault.saw(slices.Concat(risen, full)...); short.why != "" {
		fault = fault.saw(short.why)
	}
	return fault, true
}

// slowCables gathers those that fall short in the same way.
type slowCables struct {
	order  []slowness
	groups map[slowness]*slowGroup
}

type slowness struct {
	rate chart.Rate
	shortfall
}

type slowGroup struct {
	faults []Fault
	lines  []string
}

func (s *slowCables) add(r Report, cable chart.Cable, short shortfall, history []string) {
	fault := newFault(linkSlow, cable.Ends(), text.F("the cable from %s runs at only %s", r.ends(cable), cable.Rate())).saw(short.why)
	if short.excuse != "" {
		fault.Severity, fault.Status = steps.Info, steps.OK
		fault.Summary = text.F("the cable from %s runs at %s, and most like it at %s. %s", r.ends(cable), cable.Rate(), short.wanted, short.excuse)
	}
	for _, port := range cable.Ends() {
		if limit := port.Enabled.Shared(port.Enabled).Rate(); limit.Below(short.wanted) && port.Enabled.Speeds != port.Supported.Speeds {
			fault = fault.saw(text.F("%s is set to at most %s", r.End(port), limit))
			fault.Fix = text.T("If the limit is not meant, lift it with `ibportstate`, or in the switch's own settings.")
		}
	}
	fault.Expected = short.wanted.String()
	key := slowness{cable.Rate(), short}
	if s.groups == nil {
		s.groups = map[slowness]*slowGroup{}
	}
	if s.groups[key] == nil {
		s.groups[key], s.order = &slowGroup{}, append(s.order, key)
	}
	group := s.groups[key]
	group.faults, group.lines = append(group.faults, fault.saw(history...)), append(group.lines, r.ends(cable))
}

// faults puts the cables that lose most first.
func (s *slowCables) faults() (faults []Fault) {
	share := func(key slowness) int { return int(100 * key.rate.DataGbps() / key.wanted.DataGbps()) }
	slices.SortStableFunc(s.order, func(a, b slowness) int { return share(a) - share(b) })
	for _, key := range s.order {
		group := s.groups[key]
		summary := text.F("%d cables run at only %s, and should at %s", len(group.faults), key.rate, key.wanted)
		if key.excuse != "" {
			summary = text.F("%d cables, the first from %s, run at %s, and most like them at %s. %s",
				len(group.faults), group.lines[0], key.rate, key.wanted, key.excuse)
		}
		faults = append(faults, gathered(group.faults, group.lines, summary)...)
	}
	return faults
}
