package probe

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
)

// testMachine is a folder of files that, unlike a captured one, knows what it lacks.
type testMachine struct {
	*bundle.Folder
	t    *testing.T
	root string
	name string
	// other answers what is not a file, by kind. Commands go by their shell line, and programs are those of the commands.
	other    map[exec.ReadKind]exec.Response
	commands map[string]exec.Output
	umad     func(message []byte) []byte
}

func newMachine(t *testing.T) *testMachine {
	m := &testMachine{t: t, root: t.TempDir(), other: map[exec.ReadKind]exec.Response{}, commands: map[string]exec.Output{}}
	m.write(pciDevices+"/.keep", "")
	folder, err := bundle.OpenFolder(m.root)
	must(t, err)
	m.Folder, m.other[exec.ReadSelf] = folder, exec.Response{Self: &exec.Self{}}
	return m
}

func (m *testMachine) Name() string { return m.name }

func (m *testMachine) Read(ctx context.Context, request exec.Request) exec.Response {
	if response, set := m.other[request.Kind]; set {
		return response
	}
	switch request.Kind {
	case exec.ReadCommand:
		if output, set := m.commands[request.Command.Shell()]; set {
			return exec.Response{Output: &output}
		}
	case exec.ReadProgram:
		for line := range m.commands {
			if strings.HasPrefix(line, request.Subject+" ") {
				return exec.Response{Data: exec.Blob(request.Subject)}
			}
		}
	case exec.ReadDevice:
		return exec.Response{Data: m.umad(request.Exchange.Message)}
	}
	if response := m.Folder.Read(ctx, request); response.Err == nil {
		return response
	}
	return exec.Response{Err: exec.Fail(fs.ErrNotExist)}
}

func (m *testMachine) host() *Host { return NewHost(exec.NewView(m.t.Context(), m)) }

func (m *testMachine) place(file string) string {
	file = filepath.Join(m.root, file)
	must(m.t, os.MkdirAll(filepath.Dir(file), 0o755))
	return file
}

func (m *testMachine) write(file, content string) {
	must(m.t, os.WriteFile(m.place(file), []byte(content), 0o644))
}

// set writes attributes, each given as name=value.
func (m *testMachine) set(dir string, attributes ...string) {
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, "=")
		m.write(path.Join(dir, name), value+"\n")
	}
}

func (m *testMachine) link(file, target string) { must(m.t, os.Symlink(target, m.place(file))) }

// function adds a Mellanox PCI function at the end of a path of bridges, and returns its folder.
func (m *testMachine) function(route, id, driver string) string {
	dir := "/sys/devices/pci0000:00/" + route
	m.set(dir, "vendor=0x15b3", "device="+id)
	m.link(path.Join(pciDevices, path.Base(route)), dir)
	if driver != "" {
		m.link(dir+"/driver", "/sys/bus/pci/drivers/"+driver)
	}
	return dir
}

// device adds an RDMA device with an Active InfiniBand port for each GUID, and returns its folder.
func (m *testMachine) device(function, name string, guids ...string) string {
	dir := function + "/infiniband/" + name
	m.set(dir, "fw_ver=2.42.5000", "board_id=MT_1090120019", "node_guid=0002:c903:00ab:cde0")
	m.link(path.Join(rdmaClass, name), dir)
	m.link(dir+"/device", function)
	for i, guid := range guids {
		number := string(rune('1' + i))
		m.set(dir+"/ports/"+number, "state=4: ACTIVE", "phys_state=5: LinkUp", "link_layer=InfiniBand",
			"rate=56 Gb/sec (4X FDR)", "gids/0=fe80:0000:0000:0000:"+guid)
		m.set(function+"/infiniband_mad/umad"+number, "port="+number)
	}
	return dir
}

const (
	firstGUID  = "0002:c903:00ab:cde1"
	secondGUID = "0002:c903:00ab:cde2"
)

// connectX3 adds a card with two ports, and returns the folders of its function and its device.
func (m *testMachine) connectX3() (function, device string) {
	function = m.function("0000:11:00.0", "0x1003", "mlx4_core")
	return function, m.device(function, "mlx4_0", firstGUID, secondGUID)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
