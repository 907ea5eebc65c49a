package exec_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

// stoppedHost has a clock that only sleeps move, and programs that never end.
type stoppedHost struct {
	exec.Machine
	name    string
	elapsed *atomic.Int64
}

func (h stoppedHost) Name() string { return h.name }

func (h stoppedHost) Now() time.Time { return time.Unix(0, h.elapsed.Load()) }

func (h stoppedHost) Sleep(_ context.Context, d time.Duration) bool {
	h.elapsed.Add(int64(d))
	return true
}

func (h stoppedHost) Read(ctx context.Context, request exec.Request) exec.Response {
	h.Sleep(ctx, request.Command.Timeout)
	return exec.Response{Output: &exec.Output{TimedOut: true}}
}

func TestAwaitCountsTheTimeOfItsQuestions(t *testing.T) {
	view, looks := exec.NewView(t.Context(), stoppedHost{elapsed: new(atomic.Int64)}), 0
	view.Await(25*time.Second, func() bool {
		looks++
		return !view.Sleep(5 * time.Second)
	})
	check.Equal(t, "looks", looks, 5)
}

func TestAwaitEndsWhereTheClockStandsStill(t *testing.T) {
	check.Equal(t, "done", exec.NewView(t.Context(), bundle.NewReplay(bundle.Recording{}, nil)).Await(time.Minute,
		func() bool { return false }), false)
}

func TestAwaitLeavesAHungQuestionBehind(t *testing.T) {
	check.Equal(t, "done", exec.NewView(t.Context(), &local.Machine{}).Await(time.Millisecond, func() bool {
		<-t.Context().Done()
		return true
	}), false)
}

func TestHostsLoseTheirTimeTogether(t *testing.T) {
	elapsed := new(atomic.Int64)
	here := exec.NewView(t.Context(), stoppedHost{elapsed: elapsed})
	there := exec.NewView(t.Context(), stoppedHost{name: "far", elapsed: elapsed})
	there.SharePatience(here, nil)
	for _, view := range []exec.View{here, there} {
		for _, program := range []string{"flint", "nmcli"} {
			check.Equal(t, "unknown", view.Query(exec.Run(program)).Err.Is(exec.ErrUnknown), true)
		}
	}
	check.Equal(t, "time", time.Duration(elapsed.Load()), exec.PassPatience)
	check.Equal(t, "unanswered", here.Unanswered(), []string{"flint", "flint on far", "nmcli", "nmcli on far"})
}
