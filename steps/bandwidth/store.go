package bandwidth

import (
	"errors"
	"fmt"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const (
	measurementsFile = "measurements.json"
	keptMeasurements = 2000
)

// stored lists the kept results, oldest first, each with its verdict in this release's words.
func stored(view exec.View) ([]steps.Measurement, error) {
	all, err := state.Load[[]steps.Measurement](view, measurementsFile)
	if exec.Missing(err) || errors.Is(err, exec.ErrUnknown) {
		return nil, nil
	}
	for i, m := range all {
		all[i].Verdict = m.Why.Or(m.Verdict)
	}
	return all, err
}

// Keep implements steps.Keeper.
func (Step) Keep(env steps.Env) (name string, content any, err error) {
	fresh := steps.Noted[session](env).measurements
	if len(fresh) == 0 {
		return "", nil, nil
	}
	all, err := stored(env.Hosts[0].View)
	if err != nil {
		return "", nil, text.Errorf("%w; move it away to keep results again", err)
	}
	all = append(all, fresh...)
	return measurementsFile, all[max(0, len(all)-keptMeasurements):], nil
}

// endAt describes a port as it is now.
func endAt(port *probe.Port) steps.End {
	hardware := fmt.Sprintf("%s, %s, %s", port.Layer, port.Rate, port.PCIe().Narrowest)
	return steps.End{Host: port.ID.Host, Port: port.ID.String(), Hardware: hardware}
}

// repeats reports whether two measurements are of the same thing.
func repeats(a, b steps.Measurement) bool {
	sameTest := a.Test == b.Test && a.Bytes == b.Bytes && a.Settings == b.Settings && a.Sweep == b.Sweep
	return sameTest && a.From.Label() == b.From.Label() && a.To.Label() == b.To.Label()
}
