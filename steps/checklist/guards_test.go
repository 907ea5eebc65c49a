package checklist_test

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
)

const login = "SSH_CONNECTION=10.9.0.2 50000 10.9.0.1 22\x00"

// addressed has 10.9.0.1 on its first port.
func addressed(t tester) *fixtures.Host {
	h := fixtures.Healthy()
	on(t, h).run("ip", "address="+firstPort+"=10.9.0.1/24").exits(0)
	return h
}

func TestChangeThatCutsTheSSHConnectionNeedsConsentAndReverts(t *testing.T) {
	each(t, map[string]map[string]string{
		"plain": {"/proc/100/environ": login},
		"under sudo": {
			"/proc/100/environ": "SUDO_USER=me\x00", "/proc/100/status": "PPid:\t90\n", "/proc/90/status": "PPid:\t80\n", "/proc/80/environ": login,
		},
		"in a tmux that an earlier login started": {
			"/proc/100/environ": "TMUX=/tmp/tmux-0/default,1,0\x00SSH_CONNECTION=10.0.2.2 40000 10.0.2.15 22\x00",
			"/proc/net/tcp":     "0: 0100090A:0016 0200090A:C350 01\n",
		},
	}, func(t *testing.T, files map[string]string) {
		h := addressed(t)
		for name, content := range files {
			h.Write(name, content)
		}
		on(t, h).run("linktype", "link-type=eth").refuses("would-disconnect").says("ibp17s0", "--allow-disconnect")
		o := on(t, h).run("linktype", "link-type=eth", "allow-disconnect")
		o.want(o.RevertIn > 0 && strings.Contains(o.ran[0], "revert"), "the revert armed first, in %q", o.ran)
	})
}

func TestChangeThatIsNotKeptIsTakenBack(t *testing.T) {
	each(t, map[string]bool{"kept": true, "not kept": false}, func(t *testing.T, keep bool) {
		h := addressed(t)
		h.Write("/proc/100/environ", login)
		want := h.Configuration()
		on(t, h).apply("link-type=eth", "allow-disconnect").exits(0)
		if keep {
			want = h.Configuration()
		}
		// This is what the detached job does.
		on(t, h).do([]string{"allow-disconnect"}, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
			if keep {
				_, _ = e.Keep(ctx)
			}
			return survey.Report{}, e.Revert(ctx)
		}).exits(0)
		sameConfiguration(t, want, h)
	})
}

func TestConnectionOverAnotherInterfaceIsNoObstacle(t *testing.T) {
	h := addressed(t)
	h.Write("/proc/100/environ", "SSH_CONNECTION=10.0.2.2 40000 10.0.2.15 22\x00")
	o := on(t, h).run("linktype", "link-type=eth").exits(0)
	o.want(o.RevertIn == 0, "no timed revert")
}

func TestModeSwitchSaysWhatItCuts(t *testing.T) {
	h := addressed(t)
	h.Other = append(h.Other, exec.Link{Name: "vx0", Index: 9, Kind: "vxlan", Parent: "ibp17s0", Up: true,
		Addresses: []exec.Address{{Prefix: netip.MustParsePrefix("10.8.0.1/24")}}})
	h.Write("/proc/mounts", "nas:/data /mnt/data nfs4 rw,addr=10.9.0.2 0 0\n")
	on(t, h).run("linktype", "link-type=eth", "port=11:00.0/2", "dry-run").changesNothing().
		says("port 11:00.0/1 (ibp17s0, 10.9.0.1/24)", "vx0 (10.8.0.1/24)", "the mount /mnt/data")
}

func TestNoSubnetManagerIsStartedBesideALiveOne(t *testing.T) {
	here, far := fixtures.Pair("ib", "ib")
	far.Equip().Label = ""
	on(t, far).run("opensm").exits(0)

	on(t, here).apply().exits(0).says("the fabric has its own").want(len(started(here, "opensm")) == 0, "opensm neither installed nor started")
	on(t, here).doctor().blames()
	on(t, here).run("opensm", "second-sm").exits(0).says("start opensm on 11:00.0/1")
}

func TestOpenSMsPortIsNamedBeforeItsPackageStartsIt(t *testing.T) {
	h := fixtures.Stuck()
	h.Purge("opensm")
	o := on(t, h).run("opensm").exits(0)
	at := func(text string) int {
		return slices.IndexFunc(o.ran, func(line string) bool { return strings.Contains(line, text) })
	}
	o.want(at("/etc/default/opensm") >= 0 && at("/etc/default/opensm") < at("apt-get install"), "PORTS= written first")
}

func TestSecondChangingRunIsRefusedAndStatusWorks(t *testing.T) {
	h := fixtures.Stuck()
	h.Apply(t.Context(), exec.Lock{Path: state.LockPath}, exec.Discard)
	on(t, h).run("opensm").refuses("busy")
	on(t, h).status().blames("sm-stopped")
}
