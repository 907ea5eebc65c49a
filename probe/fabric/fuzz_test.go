package fabric

import (
	"testing"

	"ibwizard/probe/probetest"
)

func FuzzParseGUID(f *testing.F) {
	probetest.FuzzText(f, probetest.FirstGUID, func(text string) bool { return ParseGUID(ParseGUID(text).String()) == ParseGUID(text) })
}

func FuzzParseReply(f *testing.F) {
	probetest.FuzzText(f, string(make([]byte, headerSize+packetSize)), func(text string) bool {
		data, err := parseReply([]byte(text))
		return err != nil || (len(data) == 64 && probetest.Printable(parseDescription(data)))
	})
}
