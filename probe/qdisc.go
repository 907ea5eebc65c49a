package probe

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Qdisc is a queueing discipline of an interface, with its line as tc prints it.
type Qdisc struct{ Kind, Line string }

// Qdiscs lists those of an interface; none where tc is not installed.
func (h *Host) Qdiscs(link string) []Qdisc {
	if !h.Has("tc") {
		return nil
	}
	var found []Qdisc
	for line := range strings.Lines(h.Query(exec.Run("tc", "qdisc", "show", "dev", link)).Text) {
		if words := strings.Fields(text.Clean(line)); len(words) > 1 && words[0] == "qdisc" {
			found = append(found, Qdisc{words[1], strings.Join(words, " ")})
		}
	}
	return found
}
