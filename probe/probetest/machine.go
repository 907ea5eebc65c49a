// Package probetest is the rig for the tests of probe and its packages:
// a host made of files, and a fabric that answers management packets.
package probetest

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
)

// Machine is a folder of files that, unlike a captured one, knows what it lacks.
type Machine struct {
	*bundle.Folder
	t    *testing.T
	root string
	// Other answers what is not a file, by kind. Commands go by their shell line, and programs are those of the commands.
	Other    map[exec.ReadKind]exec.Response
	Commands map[string]exec.Output
	Umad     func(message []byte) []byte
}

// NewMachine has an empty PCI bus, and is read as root.
func NewMachine(t *testing.T) *Machine {
	m := &Machine{t: t, root: t.TempDir(), Other: map[exec.ReadKind]exec.Response{}, Commands: map[string]exec.Output{}}
	m.Write("/sys/bus/pci/devices/.keep", "")
	folder, err := bundle.OpenFolder(m.root)
	check.Must(t, err)
	m.Folder, m.Other[exec.ReadSelf] = folder, exec.Response{Self: &exec.Self{}}
	return m
}

// View starts a pass.
func (m *Machine) View() exec.View { return exec.NewView(m.t.Context(), m) }

// Read implements exec.Machine.
func (m *Machine) Read(ctx context.Context, request exec.Request) exec.Response {
	if response, set := m.Other[request.Kind]; set {
		return response
	}
	switch request.Kind {
	case exec.ReadCommand:
		if output, set := m.Commands[request.Command.Shell()]; set {
			return exec.Response{Output: &output}
		}
	case exec.ReadProgram:
		for line := range m.Commands {
			if strings.HasPrefix(line, request.Subject+" ") {
				return exec.Response{Data: exec.Blob(request.Subject)}
			}
		}
	case exec.ReadDevice:
		return exec.Response{Data: m.Umad(request.Exchange.Message)}
	}
	if response := m.Folder.Read(ctx, request); response.Err == nil {
		return response
	}
	return exec.Response{Err: exec.Fail(fs.ErrNotExist)}
}

func (m *Machine) place(file string) string {
	file = filepath.Join(m.root, file)
	check.Must(m.t, os.MkdirAll(filepath.Dir(file), 0o755))
	return file
}

// Write adds a file.
func (m *Machine) Write(file, content string) {
	check.Must(m.t, os.WriteFile(m.place(file), []byte(content), 0o644))
}

// Set writes attributes, each given as name=value.
func (m *Machine) Set(dir string, attributes ...string) {
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, "=")
		m.Write(path.Join(dir, name), value+"\n")
	}
}

// Link adds a symbolic link.
func (m *Machine) Link(file, target string) { check.Must(m.t, os.Symlink(target, m.place(file))) }

// Function adds a Mellanox PCI function at the end of a path of bridges, and returns its folder.
func (m *Machine) Function(route, id, driver string) string {
	dir := "/sys/devices/pci0000:00/" + route
	m.Set(dir, "vendor=0x15b3", "device="+id)
	m.Link(path.Join("/sys/bus/pci/devices", path.Base(route)), dir)
	if driver != "" {
		m.Link(dir+"/driver", "/sys/bus/pci/drivers/"+driver)
	}
	return dir
}

// Device adds an RDMA device with an Active InfiniBand port for each GUID, and returns its folder.
func (m *Machine) Device(function, name string, guids ...string) string {
	dir := function + "/infiniband/" + name
	m.Set(dir, "fw_ver=2.42.5000", "board_id=MT_1090120019", "node_guid=0002:c903:00ab:cde0")
	m.Link(path.Join("/sys/class/infiniband", name), dir)
	m.Link(dir+"/device", function)
	for i, guid := range guids {
		number := string(rune('1' + i))
		m.Set(dir+"/ports/"+number, "state=4: ACTIVE", "phys_state=5: LinkUp", "link_layer=InfiniBand",
			"rate=56 Gb/sec (4X FDR)", "gids/0=fe80:0000:0000:0000:"+guid)
		m.Set(function+"/infiniband_mad/umad"+number, "port="+number)
	}
	return dir
}

// The GUIDs of the ports of ConnectX3.
const (
	FirstGUID  = "0002:c903:00ab:cde1"
	SecondGUID = "0002:c903:00ab:cde2"
)

// ConnectX3 adds a card with two ports, and returns the folders of its function and its device.
func (m *Machine) ConnectX3() (function, device string) {
	function = m.Function("0000:11:00.0", "0x1003", "mlx4_core")
	return function, m.Device(function, "mlx4_0", FirstGUID, SecondGUID)
}

const socketsWithTwoLogins = `  sl  local_address rem_address   st
   0: 00000000:0016 00000000:0000 0A
   1: 0507A8C0:0016 0907A8C0:C000 01
   2: 0100090A:0016 0200090A:C001 01
   3: 0100090A:0801 0200090A:C002 01
`

// UnderSudo makes this a run under sudo in an SSH session, whose shell has these further variables.
func (m *Machine) UnderSudo(environment string) {
	m.Other[exec.ReadSelf].Self.PID = 30
	m.Write("/proc/30/environ", "SUDO_USER=alice\x00")
	m.Write("/proc/30/status", "Name:\tibwizard\nPPid:\t20\n")
	m.Write("/proc/20/environ", "SSH_CONNECTION=192.168.7.9 49152 192.168.7.5 22\x00"+environment)
	m.Write("/proc/net/tcp", socketsWithTwoLogins)
}
