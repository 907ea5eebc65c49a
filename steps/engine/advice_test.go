package engine_test

import (
	"testing"

	"ibwizard/steps/steptest"
)

func TestAdviceAboutThePeerNamesThePeer(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	steptest.Near(peer).Disabled = true
	steptest.On(t, here).Dialling(peer).Doctor("peer=root@peer").Says("`ibwizard run linktype --peer root@peer` enables it")
	steptest.On(t, peer).Doctor().Says("`ibwizard run linktype` enables it")
}
