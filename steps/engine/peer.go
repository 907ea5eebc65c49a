package engine

import (
	"cmp"
	"context"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

const peerFile = "peer.json"

type storedPeer struct {
	Peer string `json:"peer"`
}

// lastPeer is empty where there is none, or the file has been edited into something that ssh must not get.
func lastPeer(view exec.View) string {
	stored, _ := state.Load[storedPeer](view, peerFile)
	if exec.CheckTarget(stored.Peer) != nil {
		return ""
	}
	return stored.Peer
}

// rememberPeer is for actions, and for a peer that was typed on the screen. Looking stores nothing.
func (e *Engine) rememberPeer(ctx context.Context) {
	view, target := exec.NewView(ctx, e.machines[0]), steps.Peer.Get(e.given)
	if target != "" && !e.config.DryRun && view.Root() && lastPeer(view) != target {
		_ = state.Save(ctx, e.machines[0], peerFile, storedPeer{target}, 0o644) // without it, the name is only typed again
	}
}

func (e *Engine) connect(ctx context.Context, target string) error {
	var peer exec.Machine
	err := e.ui.Lend(func() (err error) {
		peer, err = e.config.Dial(ctx, target)
		return err
	})
	if err != nil {
		return steps.Refuse("peer-unreachable", "%v", err)
	}
	e.machinesMutex.Lock()
	e.machines = append(e.machines, peer)
	e.machinesMutex.Unlock()
	e.given = steps.Peer.Is(target).Over(e.given)
	return nil
}

// AddPeer asks for the other host, and connects to it.
func (e *Engine) AddPeer(ctx context.Context) error {
	if len(e.machines) > 1 {
		return steps.BadInput("%s is the peer already", e.machines[1].Name())
	}
	e.look(ctx)
	help := text.T("ibwizard reaches it with your ssh, and shows both ends of the cable. Leave it empty for none.")
	return e.ask(ctx, "", *steps.PeerQuestion(help))
}

// joinPeer adds a peer in mid-run, taking its lock too if this host's is held.
func (e *Engine) joinPeer(ctx context.Context, target string) error {
	if err := e.connect(ctx, target); err != nil {
		return err
	}
	e.look(ctx)
	e.rememberPeer(ctx)
	if e.locked {
		return takeLocks(ctx, e.machines[len(e.machines)-1:])
	}
	return nil
}

// hostNames says what each host is called in the other's journal.
func (e *Engine) hostNames() map[string]string {
	names := map[string]string{"": e.hosts[0].Hostname()}
	for _, machine := range e.machines[1:] {
		names[machine.Name()] = cmp.Or(steps.Peer.Get(e.given), machine.Name())
	}
	return names
}
