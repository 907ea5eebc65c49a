package exec

import (
	"context"
	"net/netip"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ibwizard/exec/text"
)

// MaxFileSize bounds a plain read: sysfs attributes, configuration and state.
const MaxFileSize = 16 << 20

// View is a read-only look at a machine for one pass. It asks each question once.
type View struct {
	ctx      context.Context
	machine  Machine
	answers  *sync.Map // nil for a live view
	patience *atomic.Pointer[patience]
}

// NewView starts a pass.
func NewView(ctx context.Context, machine Machine) View {
	return newView(ctx, machine, PassPatience)
}

func newView(ctx context.Context, machine Machine, limit time.Duration) View {
	v := View{ctx: ctx, machine: machine, answers: new(sync.Map), patience: new(atomic.Pointer[patience])}
	v.patience.Store(newPatience(machine, limit))
	return v
}

// Live returns a view that asks anew every time, for a second look and for waiting.
func (v View) Live() View { return View{ctx: v.ctx, machine: v.machine, patience: v.patience} }

// Stoppable returns a live view whose questions can be called off, such as a server that waits for its client.
func (v View) Stoppable() (View, context.CancelFunc) {
	live := v.Live()
	ctx, stop := context.WithCancel(v.ctx)
	live.ctx = ctx
	return live, stop
}

// Anew starts another pass over the same machine.
func (v View) Anew() View { return NewView(v.ctx, v.machine) }

// AnewWithin is Anew for a pass that may lose only so much time.
func (v View) AnewWithin(limit time.Duration) View { return newView(v.ctx, v.machine, limit) }

// Name is empty for this host.
func (v View) Name() string { return v.machine.Name() }

// Now is the machine's time.
func (v View) Now() time.Time { return v.machine.Now() }

// Sleep returns false if the pass was cancelled.
func (v View) Sleep(d time.Duration) bool { return v.machine.Sleep(v.ctx, d) }

func (v View) ask(request Request) (Response, error) {
	read := func() Response { return v.patience.Load().read(v.ctx, v.machine, request) }
	if v.answers != nil {
		once, _ := v.answers.LoadOrStore(request.key(), Once(read))
		read = once.(func() Response)
	}
	response := read()
	return response, response.Failed()
}

// Bytes reads a regular file of at most limit bytes.
func (v View) Bytes(file string, limit int64) (Blob, error) {
	response, err := v.ask(Request{Kind: ReadFile, Subject: file, Limit: limit})
	return response.Data, err
}

// Text reads a whole file.
func (v View) Text(file string) (string, error) {
	data, err := v.Bytes(file, MaxFileSize)
	return string(data), err
}

// Value reads a one-line file such as a sysfs attribute. It is empty when unreadable.
func (v View) Value(elements ...string) string {
	value, _ := v.Text(path.Join(elements...))
	return text.Clean(strings.TrimSpace(value))
}

// Tail reads the end of a file.
func (v View) Tail(file string, limit int64) (string, error) {
	response, err := v.ask(Request{Kind: ReadTail, Subject: file, Limit: limit})
	return string(response.Data), err
}

// Matches returns only the matching lines of a file, each as "number:text".
// Configuration files can hold secrets, which must not reach a bundle.
func (v View) Matches(file string, pattern *regexp.Regexp) ([]string, error) {
	response, err := v.ask(Request{Kind: ReadMatches, Subject: file, Pattern: pattern.String()})
	return response.Names, err
}

// List names a folder's entries, sorted.
func (v View) List(dir string) ([]string, error) {
	response, err := v.ask(Request{Kind: ReadDir, Subject: dir})
	return response.Names, err
}

// Glob returns the paths that match a pattern, passing over what cannot be listed.
func (v View) Glob(pattern string) []string {
	dir, last := path.Split(path.Clean(pattern))
	dirs := []string{dir}
	if strings.ContainsAny(dir, "*?[") {
		dirs = v.Glob(dir)
	}
	var found []string
	for _, dir := range dirs {
		names, _ := v.List(path.Clean(dir))
		for _, name := range names {
			if match, _ := path.Match(last, name); match {
				found = append(found, path.Join(dir, name))
			}
		}
	}
	return found
}

// Link reads a symbolic link.
func (v View) Link(file string) (string, error) {
	response, err := v.ask(Request{Kind: ReadLink, Subject: file})
	return string(response.Data), err
}

// RealPath resolves every link in a path.
func (v View) RealPath(file string) (string, error) {
	response, err := v.ask(Request{Kind: ReadRealPath, Subject: file})
	return string(response.Data), err
}

// Info describes a file.
func (v View) Info(file string) (FileInfo, error) {
	response, err := v.ask(Request{Kind: ReadInfo, Subject: file})
	return required(response.Info, err)
}

// Exists is false for what cannot be read, too.
func (v View) Exists(file string) bool {
	_, err := v.Info(file)
	return err == nil
}

// Lacks is true only where the file is known to be absent.
func (v View) Lacks(file string) bool {
	_, err := v.Info(file)
	return Missing(err)
}

// FreeSpace is the room, in bytes, where the folder is or would be.
func (v View) FreeSpace(dir string) (int64, error) {
	response, err := v.ask(Request{Kind: ReadFreeSpace, Subject: dir})
	return response.Number, err
}

// Program finds a program on the path, the sbin folders included.
func (v View) Program(name string) (string, error) {
	response, err := v.ask(Request{Kind: ReadProgram, Subject: name})
	return string(response.Data), err
}

// Has reports whether a program is known to be installed.
func (v View) Has(program string) bool {
	_, err := v.Program(program)
	return err == nil
}

// Query runs a command that changes nothing. Unless it has a limit of its own, it gets what the pass can spare.
func (v View) Query(command Command) Output {
	response, _ := v.ask(Request{Kind: ReadCommand, Command: &command})
	return response.Outcome()
}

// Exchange sends a message to a device and returns its reply.
func (v View) Exchange(device string, exchange Exchange) (Blob, error) {
	response, err := v.ask(Request{Kind: ReadDevice, Subject: device, Exchange: &exchange})
	return response.Data, err
}

// Network lists interfaces, addresses and routes.
func (v View) Network() (Network, error) {
	response, err := v.ask(Request{Kind: ReadNetwork})
	return required(response.Network, err)
}

// RouteTo names the interface through which an address is reached.
func (v View) RouteTo(address string) (string, error) {
	response, err := v.ask(Request{Kind: ReadRoute, Subject: address})
	return string(response.Data), err
}

// SourceFor is the address from which the host would connect to another.
func (v View) SourceFor(address netip.Addr) (netip.Addr, error) {
	response, err := v.ask(Request{Kind: ReadSource, Subject: address.String()})
	if err != nil {
		return netip.Addr{}, err
	}
	return netip.ParseAddr(string(response.Data))
}

// Processes lists the processes of one name.
func (v View) Processes(name string) ([]Process, error) {
	response, err := v.ask(Request{Kind: ReadProcesses, Subject: name})
	return response.Processes, err
}

// RDMAResources lists those of every device, each owner once for each port.
func (v View) RDMAResources() ([]RDMAResource, error) {
	response, err := v.ask(Request{Kind: ReadRDMA})
	return response.RDMA, err
}

// KernelLog returns the kernel's messages that match a regular expression.
func (v View) KernelLog(pattern string) (string, error) {
	response, err := v.ask(Request{Kind: ReadKernelLog, Subject: pattern})
	return string(response.Data), err
}

// Self describes the process that looks.
func (v View) Self() (Self, error) {
	response, err := v.ask(Request{Kind: ReadSelf})
	return required(response.Self, err)
}

// Root reports whether the looking is done as root.
func (v View) Root() bool {
	self, err := v.Self()
	return err == nil && self.UID == 0
}

// BootID changes at every boot.
func (v View) BootID() string { return v.Value("/proc/sys/kernel/random/boot_id") }

// required makes an error of an answer that lacks the field which was asked for.
func required[T any](value *T, err error) (T, error) {
	var zero T
	if err != nil {
		return zero, err
	}
	if value == nil {
		return zero, text.Errorf("an empty answer: %w", ErrUnknown)
	}
	return *value, nil
}
