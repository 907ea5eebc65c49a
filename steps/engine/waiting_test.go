package engine_test

import (
	"context"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/fixtures"
	"ibwizard/probe/replay"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/plain"
)

// slowHost takes simulated time over some questions, as a real one does.
type slowHost struct {
	*fixtures.Host
	// inactive is an opensm that has just started and never answers. hung are programs that never end.
	inactive bool
	hung     []string
}

func (h slowHost) Read(ctx context.Context, request exec.Request) exec.Response {
	if request.Command != nil && slices.Contains(h.hung, path.Base(request.Command.Argv[0])) {
		h.Sleep(ctx, request.Command.Timeout)
		return exec.Response{Output: &exec.Output{TimedOut: true}}
	}
	const attribute, managerInfo, status = 64 + 17, 0x20, 4
	response := h.Host.Read(ctx, request)
	switch {
	case !h.inactive:
	case request.Exchange != nil && request.Exchange.Message[attribute] == managerInfo:
		h.Sleep(ctx, min(2*time.Second, request.Exchange.Timeout))
		response.Data[status] = 110
	case request.Kind == exec.ReadProcesses:
		for i := range response.Processes {
			response.Processes[i].Age = time.Second
		}
	case strings.HasSuffix(request.Subject, "/state") && strings.Contains(string(response.Data), "ACTIVE"):
		response.Data = exec.Blob("2: INIT\n")
	}
	return response
}

func doctorOn(t *testing.T, machines ...exec.Machine) (look func() survey.Report, said *strings.Builder) {
	ctx, said := exec.RememberWaits(t.Context()), new(strings.Builder)
	e, err := engine.Open(ctx, engine.Config{Steps: checklist.Steps(), Doctor: true, UI: &plain.UI{Out: said}}, machines, nil)
	if err != nil {
		t.Fatal(err)
	}
	return func() survey.Report { return e.Survey(ctx) }, said
}

func TestAnOpenSMThatNeverAnswersIsWaitedForOnce(t *testing.T) {
	h := fixtures.Healthy()
	recorder := &bundle.Recorder{Machine: slowHost{Host: h, inactive: true}}
	survey, said := doctorOn(t, recorder)
	live := survey().Findings()
	first := h.Elapsed()
	if first > 30*time.Second || len(live) == 0 || live[0].Kind.Rung != steps.RungManager {
		t.Fatalf("after %s, found %v", first, live)
	}
	fromBundle, replaySaid := doctorOn(t, replay.New(recorder.Recording()))
	if replayed := fromBundle().Findings(); replayed[0].Summary != live[0].Summary || replaySaid.Len() > 0 {
		t.Errorf("the replay found %v, and said %q", replayed, replaySaid)
	}
	survey()
	if again := h.Elapsed() - first; again > 5*time.Second {
		t.Errorf("the second pass took %s", again)
	}
	if strings.Count(said.String(), "Waiting for the subnet manager to bring up 11:00.0/1") != 1 {
		t.Errorf("want one word of the wait, got %q", said)
	}
}

func TestHungToolsShareOneAllowanceAndAreNamed(t *testing.T) {
	h := fixtures.Healthy()
	survey, _ := doctorOn(t, slowHost{Host: h, hung: []string{"mstflint", "systemctl", "modinfo"}})
	report := survey()
	if unread := strings.Join(report.Unread(), " "); h.Elapsed() > 30*time.Second || !strings.Contains(unread, "from mstflint") {
		t.Errorf("after %s, unread is %q", h.Elapsed(), unread)
	}
}
