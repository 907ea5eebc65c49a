package state

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// LogDir holds one transcript for each run that changed or measured something.
const LogDir = "/var/log/ibwizard"

// Log is the transcript of a run. Its file is made by the first line. A nil Log drops everything.
// A log that cannot be written never stops the work: Path is then empty.
type Log struct {
	Dir string

	mutex  sync.Mutex
	opened bool
	file   *os.File
	writer *bufio.Writer
}

// Line adds a line.
func (l *Log) Line(text string) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.opened {
		l.opened = true
		l.open()
	}
	if l.writer != nil {
		_, _ = l.writer.WriteString(text)
		_ = l.writer.WriteByte('\n')
	}
}

func (l *Log) open() {
	if os.MkdirAll(l.Dir, 0o750) != nil {
		return
	}
	name := fmt.Sprintf("%s-%d.log", time.Now().Format("20060102-150405"), os.Getpid())
	if file, err := os.OpenFile(filepath.Join(l.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640); err == nil {
		l.file, l.writer = file, bufio.NewWriter(file)
	}
}

// Flush puts what was added on disk.
func (l *Log) Flush() {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.writer != nil && l.writer.Flush() != nil {
		_ = l.file.Close()
		l.file, l.writer = nil, nil
	}
}

// Path is empty until something has been written.
func (l *Log) Path() string {
	if l == nil {
		return ""
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.file == nil {
		return ""
	}
	return l.file.Name()
}
