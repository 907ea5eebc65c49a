package chart

import (
	"testing"

	"ibwizard/probe/probetest"
)

func FuzzParseGUID(f *testing.F) {
	probetest.FuzzText(f, probetest.FirstGUID, func(text string) bool { return ParseGUID(ParseGUID(text).String()) == ParseGUID(text) })
}
