package steps

import "ibwizard/exec/text"

// shareWaits makes one pass of the hosts, so that a slow one does not add its time to the other's.
func (e *Engine) shareWaits() {
	ui := e.UI
	tell := func(what string) func() {
		what = text.Clean(what)
		ui.Show(Waiting{For: what})
		return func() { ui.Show(Waiting{For: what, Over: true}) }
	}
	for _, host := range e.hosts {
		host.SharePatience(e.hosts[0].View, tell)
	}
}
