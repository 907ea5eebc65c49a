package cli_test

import (
	"encoding/json"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestWatchPrintsOneDocumentWithoutRootOrTools(t *testing.T) {
	h := fixtures.Healthy()
	h.UID = 1000
	steptest.Near(h).Send(20)
	var document struct {
		Traffic []struct {
			Host     *string
			Port     string
			Sent     float64 `json:"sent_gbps"`
			Received float64 `json:"received_gbps"`
		}
	}
	r := run(t, h, "watch", "--json", "--duration", "0.2").exits(0)
	if err := json.Unmarshal([]byte(r.out), &document); err != nil || len(document.Traffic) != 4 || len(h.Started) > 0 {
		t.Fatalf("%v, with the tools %q:\n%s", err, h.Started, r.out)
	}
	near, far := document.Traffic[0], document.Traffic[2]
	if near.Host != nil || near.Port != "0000:11:00.0/1" || near.Sent == 0 || near.Received != 0 || far.Received == 0 || far.Sent != 0 {
		t.Errorf("got:\n%s", r.out)
	}
}

func TestWatchTakesAPeerAPortAndTimesAsPeopleTypeThem(t *testing.T) {
	run(t, fixtures.NewHost(), "demo", "pair", "--", "watch", "--peer", "peer", "--json", "--duration", "100ms").exits(0).says(`"host": "peer"`)
	run(t, fixtures.Healthy(), "watch", "--port", "ibp98s0", "--interval", "０.１", "--duration", "0.3s").exits(0).says("62:00.0/1", "sent 0.00 Gb/s")
	for _, typed := range []string{"0", "-1", "soon", "NaN", "1e9"} {
		run(t, fixtures.Healthy(), "watch", "--interval", typed).exits(2).says("from 0.1 to 3600")
	}
	run(t, fixtures.NewHost(), "watch").exits(1).says("no port to watch")
}
