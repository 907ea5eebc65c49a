package guard_test

import (
	"context"
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/steptest"
)

func TestChangeThatCutsTheSSHConnectionNeedsConsentAndReverts(t *testing.T) {
	steptest.Each(t, map[string]map[string]string{
		"plain": {"/proc/100/environ": steptest.Login},
		"under sudo": {
			"/proc/100/environ": "SUDO_USER=me\x00", "/proc/100/status": "PPid:\t90\n", "/proc/90/status": "PPid:\t80\n",
			"/proc/80/environ": steptest.Login,
		},
		"in a tmux that an earlier login started": {
			"/proc/100/environ": "TMUX=/tmp/tmux-0/default,1,0\x00SSH_CONNECTION=10.0.2.2 40000 10.0.2.15 22\x00",
			"/proc/net/tcp":     "0: 0100090A:0016 0200090A:C350 01\n",
		},
	}, func(t *testing.T, files map[string]string) {
		h := steptest.Addressed(t)
		for name, content := range files {
			h.Write(name, content)
		}
		steptest.On(t, h).Run("linktype", "link-type=eth").Refuses("would-disconnect").Says("ibp17s0", "--allow-disconnect")
		o := steptest.On(t, h).Run("linktype", "link-type=eth", "allow-disconnect")
		o.Want(o.RevertIn > 0 && strings.Contains(o.Ran[0], "revert"), "the revert armed first, in %q", o.Ran)
	})
}

func TestChangeThatIsNotKeptIsTakenBack(t *testing.T) {
	steptest.Each(t, map[string]bool{"kept": true, "not kept": false}, func(t *testing.T, keep bool) {
		h := steptest.Addressed(t)
		h.Write("/proc/100/environ", steptest.Login)
		want := h.Configuration()
		o := steptest.On(t, h).Apply("link-type=eth", "allow-disconnect").Succeeds("in the switch")
		o.Want(o.RevertIn > 0 && steptest.Near(h).Mode == "eth", "the switch, with a timed revert")
		if keep {
			want = h.Configuration()
		}
		// This is what the detached job does.
		steptest.On(t, h).Do([]string{"allow-disconnect"}, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
			if keep {
				_, _ = e.Keep(ctx)
			}
			return survey.Report{}, e.Revert(ctx)
		}).Exits(0)
		steptest.SameConfiguration(t, want, h)
	})
}

func TestConnectionOverAnotherInterfaceIsNoObstacle(t *testing.T) {
	h := steptest.Addressed(t)
	h.Write("/proc/100/environ", "SSH_CONNECTION=10.0.2.2 40000 10.0.2.15 22\x00")
	o := steptest.On(t, h).Run("linktype", "link-type=eth").Exits(0)
	o.Want(o.RevertIn == 0, "no timed revert")
}

func TestModeSwitchSaysWhatItCuts(t *testing.T) {
	h := steptest.Addressed(t)
	h.Other = append(h.Other, exec.Link{Name: "vx0", Index: 9, Kind: "vxlan", Parent: "ibp17s0", Up: true,
		Addresses: []exec.Address{{Prefix: netip.MustParsePrefix("10.8.0.1/24")}}})
	h.Write("/proc/mounts", "nas:/data /mnt/data nfs4 rw,addr=10.9.0.2 0 0\n")
	steptest.On(t, h).Run("linktype", "link-type=eth", "port=11:00.0/2", "dry-run").ChangesNothing().
		Says("port 11:00.0/1 (ibp17s0, 10.9.0.1/24)", "vx0 (10.8.0.1/24)", "the mount /mnt/data")
}
