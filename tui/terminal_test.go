package tui_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

var binary string

// TestMain installs the program as a user would, and every test runs it from another folder.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "ibwizard")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	install := exec.Command("go", "install", "-buildvcs=false", "ibwizard")
	install.Env = append(os.Environ(), "GOBIN="+dir)
	if output, err := install.CombinedOutput(); err != nil {
		panic(fmt.Sprint(err, string(output)))
	}
	binary = filepath.Join(dir, "ibwizard")
	m.Run()
}

// terminal is a pseudo-terminal that never answers a query.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	file   *os.File
	mutex  sync.Mutex
	output bytes.Buffer
	closed chan struct{}
}

func (term *terminal) Write(data []byte) (int, error) {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return term.output.Write(data)
}

func (term *terminal) text() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return term.output.String()
}

func launch(t *testing.T, env string, size pty.Winsize, args ...string) *terminal {
	t.Helper()
	term := &terminal{t: t, cmd: exec.Command(binary, args...), closed: make(chan struct{})}
	term.cmd.Env, term.cmd.Dir = strings.Fields(env), t.TempDir()
	var err error
	if term.file, err = pty.StartWithSize(term.cmd, &size); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(term.closed)
		_, _ = io.Copy(term, term.file)
	}()
	t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		_ = term.file.Close()
	})
	return term
}

func (term *terminal) await(text string) {
	term.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(term.text(), text); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("no %q in:\n%q", text, term.text())
		}
	}
}

func (term *terminal) send(keys string) { _, _ = term.file.WriteString(keys) }

func (term *terminal) exitCode() int {
	<-term.closed
	_ = term.cmd.Wait()
	return term.cmd.ProcessState.ExitCode()
}

func (term *terminal) expectClean() {
	term.t.Helper()
	text := term.text()
	for on, off := range map[string]string{"\x1b[?1049h": "\x1b[?1049l", "\x1b[?25l": "\x1b[?25h", "\x1b[?2004h": "\x1b[?2004l"} {
		if strings.LastIndex(text, on) > strings.LastIndex(text, off) {
			term.t.Errorf("%q was not taken back", on)
		}
	}
	state, err := unix.IoctlGetTermios(int(term.file.Fd()), unix.TCGETS)
	if err != nil || state.Lflag&(unix.ECHO|unix.ICANON) != unix.ECHO|unix.ICANON {
		term.t.Errorf("the terminal was left raw (%v)", err)
	}
}

var (
	usual     = pty.Winsize{Cols: 80, Rows: 24}
	anyColour = regexp.MustCompile(`\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])(;\d+)*m`)
	// Black, white, backgrounds and fixed colours cannot be read on every theme.
	unsafeColour = regexp.MustCompile(`\x1b\[(\d+;)*(30|37|38|4[0-8]|97)(;\d+)*m`)
)

func TestEveryKindOfTerminalIsUsableAndLeftClean(t *testing.T) {
	for _, kind := range []struct {
		env             string
		size            pty.Winsize
		unicode, colour bool
	}{
		{"TERM=xterm-256color LANG=en_US.UTF-8", usual, true, true},
		{"TERM=xterm-256color LANG=zh_CN.utf8 COLORFGBG=0;15", pty.Winsize{Cols: 200, Rows: 60}, true, true},
		{"TERM=xterm-256color LANG=en_US.UTF-8 NO_COLOR=1", pty.Winsize{Cols: 60, Rows: 20}, true, false},
		{"TERM=xterm-256color LANG=en_US.UTF-8 LC_ALL=C", usual, false, true},
		{"TERM=linux LANG=en_US.UTF-8", usual, false, true},
		{"TERM=vt220", pty.Winsize{}, false, false},
	} {
		t.Run(kind.env, func(t *testing.T) {
			t.Parallel()
			term := launch(t, kind.env, kind.size, "demo", "stuck")
			question, offer, outcome := "What is at the other end", "run the plan", "Subnet manager: the link"
			if strings.Contains(kind.env, "zh_CN") {
				question, offer, outcome = "线缆的对端是什么", "运行计划", "子网管理器：链路"
			}
			term.await(question)
			term.send("6\r")
			term.await(offer)
			term.send("\r")
			term.await(outcome)
			term.send("q")
			if code := term.exitCode(); code != 0 {
				t.Errorf("exit %d", code)
			}
			term.expectClean()
			text := term.text()
			if unicode := strings.ContainsFunc(text, func(r rune) bool { return r > 127 }); unicode != kind.unicode {
				t.Errorf("Unicode: %v", unicode)
			}
			if anyColour.MatchString(text) != kind.colour || unsafeColour.MatchString(text) {
				t.Errorf("colours: %q, %q", anyColour.FindString(text), unsafeColour.FindString(text))
			}
			// A question that is never asked cannot be waited for.
			if strings.Contains(text, "\x1b]11;?") || strings.Contains(text, "\x1b[6n") {
				t.Error("it asked the terminal a question")
			}
		})
	}
}

func TestSignalsLeaveTheTerminalClean(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT} {
		term := launch(t, "TERM=xterm", usual, "demo")
		term.await("What is at the other end")
		term.send("2\r")
		term.await("run the plan")
		term.send("\r")
		term.await("stop")
		_ = term.cmd.Process.Signal(signal)
		if code := term.exitCode(); code != 1 {
			t.Errorf("%v: exit %d", signal, code)
		}
		term.expectClean()
	}
}

func TestADumbTerminalGetsLinesAndPrompts(t *testing.T) {
	term := launch(t, "TERM=dumb", usual, "demo", "stuck")
	term.await("Run this plan? [y/N]")
	term.send("y\nn\nn\n")
	if code := term.exitCode(); code != 0 || strings.Contains(term.text(), "\x1b") || !strings.Contains(term.text(), "the link is Active") {
		t.Errorf("exit %d, after:\n%s", code, term.text())
	}
}

func TestWithoutATerminalTheWizardIsStatus(t *testing.T) {
	output, err := exec.Command(binary, "demo", "healthy").Output()
	if err != nil || bytes.ContainsRune(output, '\x1b') || !bytes.Contains(output, []byte("opensm    ok")) {
		t.Errorf("%v, after:\n%s", err, output)
	}
}

func TestAnIdleScreenSendsNothing(t *testing.T) {
	for keys, sign := range map[string]string{"": "Quit", "7\r": "10.77.1.1/24"} {
		term := launch(t, "TERM=xterm", usual, "demo", "healthy")
		term.await("Quit")
		term.send(keys)
		term.await(sign)
		// It may still be drawing, so wait for one stretch of silence that is longer than any of its timers.
		quiet := false
		for range 10 {
			before := len(term.text())
			time.Sleep(1500 * time.Millisecond)
			if quiet = len(term.text()) == before; quiet {
				break
			}
		}
		if !quiet {
			t.Errorf("after %q, the screen never falls silent", keys)
		}
	}
}

func TestLeavingInMidRunNeverSaysThatNothingChanged(t *testing.T) {
	term := launch(t, "TERM=xterm", usual, "demo")
	term.await("What is at the other end")
	term.send("2\r")
	term.await("run the plan")
	term.send("\r")
	term.await("Unpacking")
	term.send("q")
	if term.exitCode(); !strings.Contains(term.text(), "shows what was changed") {
		t.Errorf("it ended with:\n%q", term.text()[len(term.text())-300:])
	}
}

func TestTheFirstPageOffersChineseAndRemembersIt(t *testing.T) {
	t.Parallel()
	env := "TERM=xterm LANG=en_US.UTF-8 HOME=" + t.TempDir()
	term := launch(t, env, usual, "demo", "pair")
	term.await("What is at the other end")
	term.await("中文: L")
	term.send("L")
	term.await("线缆的对端是什么？")
	term.await("English: L")
	term.send("ｑ") // as an input method gives it
	term.exitCode()
	term.expectClean()

	launch(t, env, usual, "demo", "pair").await("线缆的对端是什么？")
	console := launch(t, env+" TERM=linux", usual, "demo", "pair")
	if console.await("What is at the other end"); strings.Contains(console.text(), "中文") {
		t.Error("the console is offered what it cannot draw")
	}
}
