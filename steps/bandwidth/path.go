package bandwidth

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

var (
	byCable = text.Define("limited-by-cable",
		"limited by the slowest cable on the path (%s), from port %s of %s to port %s of %s")
	belowCable = text.Define("below-cable",
		"%s%% of what the link and the slots allow; the slowest cable on the path (%s), from port %s of %s to port %s of %s, explains only a part")
	evenPath = text.Define("below-even-path",
		"%s%% of what the link and the slots allow, and no cable on the path is slower (%s); "+
			"check for other traffic on the switches, the processor's load and governor, and NUMA")
)

// remoteLID matches perftest's line about the far end, which is all that --connect learns of it.
var remoteLID = regexp.MustCompile(`remote address: LID (0x[0-9a-f]{1,4})\b`)

// cables lists the cables that the test's data crosses behind a switch. The way back may be another, and only its own end can follow it.
func (t trial) cables(printed string) []chart.Cable {
	if t.to == nil {
		match := remoteLID.FindStringSubmatch(printed)
		if match == nil {
			return nil
		}
		lid, _ := strconv.ParseUint(match[1], 0, 16)
		return t.from.PathTo(int(lid))
	}
	there := t.from.PathTo(int(t.to.LID))
	if reads := strings.HasPrefix(t.name, "read_"); reads || t.bothWays {
		back := t.to.PathTo(int(t.from.LID))
		if !t.bothWays && len(back) > 0 {
			return back
		}
		return slices.Concat(there, back)
	}
	return there
}

// judgePath words a verdict anew where the cables of a switched path have something to add.
func (t trial) judgePath(m *steps.Measurement, path []chart.Cable) {
	path = steps.Where(path, func(cable chart.Cable) bool { return cable.Rate().DataGbps() > 0 })
	if len(path) == 0 || m.ExpectedGbps == 0 {
		return
	}
	slowest := slices.MinFunc(path, func(a, b chart.Cable) int { return cmp.Compare(a.Rate().DataGbps(), b.Rate().DataGbps()) })
	standsOut := slices.ContainsFunc(path, func(cable chart.Cable) bool { return slowest.Rate().Below(cable.Rate()) })
	carries := infiniBandEfficiency * slowest.Rate().DataGbps()
	if t.bothWays {
		carries *= 2
	}
	share := fmt.Sprintf("%.0f", 100*m.Gbps/m.ExpectedGbps)
	switch {
	case m.LimitedBy == "pcie":
	// More than the cable carries has gone another way, as under adaptive routing. Both ways at once may take two paths.
	case m.Gbps > carries/passMark && !t.bothWays:
	case standsOut && m.Gbps >= passMark*carries:
		m.LimitedBy, m.Why = "link", byCable.With(cableWords(slowest)...)
		m.Low = m.Gbps < passMark*m.ExpectedGbps
	case !m.Low:
	case standsOut && carries < passMark*m.ExpectedGbps:
		m.Why = belowCable.With(append([]string{share}, cableWords(slowest)...)...)
	case !standsOut && t.to != nil:
		m.Why = evenPath.With(share, slowest.Rate().String())
	}
	m.Verdict = m.Why.String()
}

// cableWords are the rate, and the port and node at each end.
func cableWords(cable chart.Cable) []string {
	words := []string{cable.Rate().String()}
	for _, end := range cable.Ends() {
		name := strconv.Quote(end.Node.Name())
		// Unmanaged switches all have one description.
		if end.Node.Kind == chart.Switch && end.Node.Alias == "" {
			name = fmt.Sprintf("%s (%s)", name, end.Node.GUID)
		}
		words = append(words, itoa(end.Number), name)
	}
	return words
}
