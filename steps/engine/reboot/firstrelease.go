package reboot

import (
	"regexp"
	"strings"

	"ibwizard/probe"
)

// placeInSentence is a card or port as the first release named it, with or without its host.
var placeInSentence = regexp.MustCompile(`\S*?((?:\b[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])(?:/(\d))?`)

// placed reads the card and port of an entry of the first release out of its sentence.
func (a awaited) placed(host *probe.Host) awaited {
	match := placeInSentence.FindStringSubmatch(a.Summary)
	if a.Code != "" || match == nil {
		return a
	}
	if a.Card = match[1]; a.card(host) == nil { // what looked like a PCI domain may be the end of a host's name
		a.Card = "0000:" + a.Card[len(a.Card)-len("00:00.0"):]
	}
	if match[2] != "" {
		a.Port = int(match[2][0] - '0')
		_, rest, _ := strings.Cut(a.Summary, " is ")
		a.Was, _, _ = strings.Cut(rest, " now")
	}
	return a
}
