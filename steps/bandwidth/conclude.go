package bandwidth

import (
	"maps"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

// conclude turns a trial's output into measurements, and any failure into a cause.
func (t trial) conclude(env steps.Env, output exec.Output, seen lap, earlier []steps.Measurement) {
	done := steps.Noted[session](env)
	t.judgeClosing(env, output)
	t, output, samples := t.read(output)
	base := steps.Measurement{
		Test: t.name, Time: t.from.Host().Now().UTC().Truncate(time.Second),
		From: endAt(t.from), To: t.far(), Bytes: t.bytes, Settings: t.settings, Sweep: t.sweep,
	}
	if seen.counted {
		// A run moves seconds' worth of data, so a tenth of a second's is a safe floor.
		crossed := seen.bytes > 0 && (len(samples) == 0 || t.sweep || seen.bytes >= samples[0].Gbps*1e9/8/10)
		base.Crossed = &crossed
	}
	if finding, failed := t.failure(output, samples, seen, base.Crossed); failed {
		base.Verdict = text.Clean(finding.Summary)
		done.measurements, env.Notes.Findings = append(done.measurements, base), append(env.Notes.Findings, finding)
		return
	}
	for i, sample := range samples {
		m := base
		m.OK, m.Gbps, m.LatencyUS = true, sample.Gbps, sample.LatencyUS
		if sample.Bytes != 0 {
			m.Bytes = sample.Bytes
		}
		if m.Gbps > 0 {
			t.judge(&m, seen)
			t.judgePath(&m, env.Hosts[0].NameEnds(t.cables(output.Text)))
			m.Low = m.Low && i == len(samples)-1 // of a sweep, only the largest size has to get there
		}
		for _, old := range slices.Backward(earlier) {
			if old.OK && repeats(old, m) {
				m.Previous = &old
				break
			}
		}
		done.measurements = append(done.measurements, m)
	}
	t.judgeErrors(env, seen)
}

func (t trial) judgeErrors(env steps.Env, seen lap) {
	for _, port := range t.ends() {
		if risen := seen.errors[port]; len(risen) > 0 {
			finding := errorsRose.OnPort(port, "errors rose on %s during %s", port.Label(), t.title())
			for _, name := range slices.Sorted(maps.Keys(risen)) {
				finding = finding.Saw("%s rose by %d", name, risen[name])
			}
			env.Notes.Findings = append(env.Notes.Findings, finding)
			break
		}
	}
}
