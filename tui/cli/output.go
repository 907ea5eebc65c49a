package cli

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"syscall"
)

// watchedOutput notes the first write that fails. The work goes on regardless: a plan must not end halfway.
type watchedOutput struct {
	io.Writer
	failed atomic.Pointer[error]
	// mayBeLeft is true for a long listing, of which `head` takes only the start.
	mayBeLeft bool
}

func (w *watchedOutput) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if readerLeft := w.mayBeLeft && errors.Is(err, syscall.EPIPE); err != nil && !readerLeft {
		w.failed.CompareAndSwap(nil, &err)
	}
	return n, err
}

func (w *watchedOutput) failure() error {
	if err := w.failed.Load(); err != nil {
		return *err
	}
	return nil
}

// watchOutput leaves a terminal as it is, since the screen needs its descriptor. The demo's inner run is watched by the outer.
func (a *App) watchOutput() *watchedOutput {
	output := &watchedOutput{Writer: a.Out}
	if !a.Terminal && !a.simulated {
		a.Out = output
	}
	return output
}

// printListing is print for lines that nobody has to read to their end.
func (a *App) printListing(lines []string) {
	if output, watched := a.Out.(*watchedOutput); watched {
		output.mayBeLeft = true
	}
	a.print(strings.Join(lines, "\n"))
}
