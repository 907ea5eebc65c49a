package local

import (
	"context"
	"io"
	"os"

	"ibwizard/exec/text"

	osexec "os/exec"
	"sync"
	"time"
)

var errStuck = text.Error("it is stuck in the kernel and cannot be stopped")

// abandonIfStuck stops waiting for run some time after the context has ended.
// No signal ends a process that waits for a dead card.
func abandonIfStuck(ctx context.Context, patience time.Duration, out io.Writer, run func(io.Writer) error) error {
	gate := &gatedWriter{out: out}
	defer gate.shut()
	ended := make(chan error, 1)
	go func() { ended <- run(gate) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(patience):
		return errStuck
	}
}

// gatedWriter drops what an abandoned process writes.
type gatedWriter struct {
	mutex sync.Mutex
	out   io.Writer
}

func (g *gatedWriter) Write(data []byte) (int, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.out.Write(data)
}

func (g *gatedWriter) shut() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.out = io.Discard
}

func followUntilExit(cmd *osexec.Cmd, file *os.File, consume func(data []byte, end int64)) error {
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	tail := fileTail{file: file}
	for {
		select {
		case err := <-exited:
			tail.drain(consume)
			return err
		case <-time.After(tailInterval):
			tail.drain(consume)
		}
	}
}

const tailInterval = 50 * time.Millisecond

// fileTail reads a file that another process is appending to.
type fileTail struct {
	file   *os.File
	offset int64
	buffer [32 << 10]byte
}

func (t *fileTail) drain(consume func(data []byte, end int64)) {
	for {
		n, _ := t.file.ReadAt(t.buffer[:], t.offset) // the end of the file is no error here
		if n == 0 {
			return
		}
		t.offset += int64(n)
		consume(t.buffer[:n], t.offset)
	}
}
