package exec

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ibwizard/exec/bundle"
	"ibwizard/exec/local"
)

// stoppedHost has a clock that only sleeps move, and programs that never end.
type stoppedHost struct {
	bundle.readOnly
	elapsed *atomic.Int64
}

func (h stoppedHost) Now() time.Time { return time.Unix(0, h.elapsed.Load()) }

func (h stoppedHost) Sleep(_ context.Context, d time.Duration) bool {
	h.elapsed.Add(int64(d))
	return true
}

func (h stoppedHost) Read(ctx context.Context, request Request) Response {
	h.Sleep(ctx, request.Command.Timeout)
	return Response{Output: &Output{TimedOut: true}}
}

func TestAwaitCountsTheTimeOfItsQuestions(t *testing.T) {
	view, looks := NewView(t.Context(), stoppedHost{elapsed: new(atomic.Int64)}), 0
	view.Await(25*time.Second, func() bool {
		looks++
		return !view.Sleep(5 * time.Second)
	})
	equal(t, "looks", looks, 5)
}

func TestAwaitEndsWhereTheClockStandsStill(t *testing.T) {
	equal(t, "done", NewView(t.Context(), bundle.NewReplay(bundle.Recording{})).Await(time.Minute, func() bool { return false }), false)
}

func TestAwaitLeavesAHungQuestionBehind(t *testing.T) {
	equal(t, "done", NewView(t.Context(), &local.Machine{}).Await(time.Millisecond, func() bool {
		<-t.Context().Done()
		return true
	}), false)
}

func TestHostsLoseTheirTimeTogether(t *testing.T) {
	elapsed := new(atomic.Int64)
	here, there := NewView(t.Context(), stoppedHost{elapsed: elapsed}), NewView(t.Context(), stoppedHost{bundle.readOnly{"far"}, elapsed})
	there.SharePatience(here, nil)
	for _, view := range []View{here, there} {
		for _, program := range []string{"flint", "nmcli"} {
			equal(t, "unknown", view.Query(Run(program)).Err.Is(ErrUnknown), true)
		}
	}
	equal(t, "time", time.Duration(elapsed.Load()), PassPatience)
	equal(t, "unanswered", here.Unanswered(), []string{"flint", "flint on far", "nmcli", "nmcli on far"})
}

func theCulprit() int { panic("broken") }

func TestEveryCallerOfOnceGetsTheTrace(t *testing.T) {
	once := Once(theCulprit)
	for range 2 {
		if caught := Catch(func() { once() }); caught.Value != "broken" || !strings.Contains(string(caught.Stack), "theCulprit") {
			t.Errorf("got %v", caught)
		}
	}
}
