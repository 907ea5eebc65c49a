package fabric

import (
	"testing"

	"ibwizard/probe/probetest"
)

func FuzzParseReply(f *testing.F) {
	probetest.FuzzText(f, string(make([]byte, headerSize+packetSize)), func(text string) bool {
		data, err := parseReply([]byte(text))
		return err != nil || (len(data) == 64 && probetest.Printable(parseDescription(data)))
	})
}
