package audit

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/fabric"
	"ibwizard/probe/fabric/chart"
	"ibwizard/probe/fabric/topofile"
	"ibwizard/probe/topology"
	"ibwizard/steps"
)

// Options say how a fabric is looked at.
type Options struct {
	Names topofile.Names
	// Interval is the time between two readings of every counter. Without it, only those above zero are read again, soon.
	Interval time.Duration
	// Progress gets a report of its own now and then. It may be nil.
	Progress func(Report)
}

const (
	secondLook = 2 * time.Second
	// betweenNews keeps the copies for Progress from slowing a large walk.
	betweenNews = 200 * time.Millisecond
)

// Walk audits the fabrics that some ports are on. It fails where none of them can be asked.
func Walk(whole *topology.Whole, options Options) (Report, error) {
	if len(whole.Starts()) == 0 {
		return Report{}, text.Error("no InfiniBand port has a link, and an Ethernet fabric cannot be walked; `ibwizard doctor` shows the ports")
	}
	w := &walk{Whole: whole, Options: options}
	whole.Walk.Progress = w.tell
	if whole.Explore(); len(whole.Chart.Subnets) == 0 {
		return Report{}, whyUnasked(whole.Unasked[0])
	}
	w.enter(Counting)
	whole.ReadCounters()
	if w.lookAgain() {
		w.enter(Watching)
		w.waited = cmp.Or(options.Interval, secondLook)
		if whole.Starts()[0].Host().Sleep(w.waited) {
			whole.ReadStates()
			whole.ReadRise(func(port *chart.Port) bool { return options.Interval > 0 || !port.Errors.Zero() })
		}
	}
	w.stage = Done
	return w.report(whole.Chart), nil
}

type walk struct {
	*topology.Whole
	Options
	stage  Stage
	told   time.Time
	waited time.Duration
}

func (w *walk) enter(stage Stage) {
	w.stage, w.told = stage, time.Time{}
	w.tell()
}

func (w *walk) tell() {
	if w.Options.Progress != nil && time.Since(w.told) >= betweenNews {
		w.Options.Progress(w.report(w.Chart.Copy()))
		w.told = time.Now()
	}
}

// lookAgain reports what a second look may settle: errors that may be old, and a manager that may be at work just now.
func (w *walk) lookAgain() bool {
	for _, subnet := range w.Chart.Subnets {
		if len(subnet.InState(chart.Master)) > 1 || len(subnet.InState(chart.Discovering)) > 0 {
			return true
		}
	}
	return w.Interval > 0 || slices.ContainsFunc(w.Chart.Cables(), func(cable chart.Cable) bool {
		return mayRise(cable.From) || mayRise(cable.To) || (!isActive(cable) && hasMaster(cable.From.Subnet))
	})
}

func (w *walk) report(c *chart.Chart) Report {
	w.Names.Apply(c.Nodes)
	r := newReport(c)
	if r.Own, r.Stage = w.Own, w.stage; w.stage == Walking {
		return r
	}
	r.judge(w.waited)
	for _, host := range w.Apart {
		r.Unread = append(r.Unread, text.F("There is no InfiniBand link on %s, so it is not in the fabric; `ibwizard doctor` says why.", host.Label()))
	}
	for _, unasked := range w.Unasked {
		r.Unread = append(r.Unread, text.F("The fabric of %s was not walked: %s.", unasked.Port.Label(), text.Clean(unasked.Err.Error())))
	}
	for _, subnet := range c.Subnets {
		if subnet.Cut != nil {
			r.Unread = append(r.Unread, text.F("The walk from %s ended early: %s.", r.End(subnet.From), text.Clean(subnet.Cut.Error())))
		}
	}
	if w.stage > Counting {
		r.Unread = append(r.Unread, uncounted(c)...)
	}
	return r
}

func whyUnasked(unasked topology.Unasked) error {
	port := unasked.Port
	switch {
	case errors.Is(unasked.Err, fs.ErrPermission):
		return steps.Refuse("needs-root", "only root may ask the fabric through %s; run it with sudo", port.Label())
	case port.Host().UmadMissing():
		return text.Errorf("the fabric cannot be asked through %s without ib_umad; `ibwizard run packages` loads it", port.Label())
	}
	return text.Errorf("the fabric cannot be asked through %s: %w", port.Label(), unasked.Err)
}

var (
	unrouted = text.Plural(
		"The counters of %d port were not read, since that takes a subnet manager's route.",
		"The counters of %d ports were not read, since that takes a subnet manager's routes.")
	unanswered = text.Plural(
		"The counters of %d port gave no answer; it may be in another partition.",
		"The counters of %d ports gave no answer; they may be in another partition.")
)

func uncounted(c *chart.Chart) (lines []string) {
	var withoutRoute, withoutAnswer int
	for _, cable := range c.Cables() {
		for _, port := range cable.Ends() {
			switch {
			case port.Errors != nil || cable.Internal():
			case fabric.Countable(port):
				withoutAnswer++
			default:
				withoutRoute++
			}
		}
	}
	if withoutRoute > 0 {
		lines = append(lines, unrouted.F(withoutRoute))
	}
	if withoutAnswer > 0 {
		lines = append(lines, unanswered.F(withoutAnswer))
	}
	return lines
}

var (
	undescribed = text.Plural(
		"The file does not describe %d node that a cable leads to; it may be cut short.",
		"The file does not describe %d nodes that cables lead to; it may be cut short.")
	unrated = text.Plural(
		"The file gives no rate for %d cable, so its speed was not judged; the lines may be cut off.",
		"The file gives no rate for %d cables, so their speed was not judged; the lines may be cut off.")
	unplaced = text.Plural(
		"%d node did not answer when the file was made.",
		"%d nodes did not answer when the file was made.")
)

// File audits a topology file.
func File(reading topofile.Reading, names topofile.Names) Report {
	names.Apply(reading.Chart.Nodes)
	r := newReport(reading.Chart)
	r.Stage, r.Own = Done, map[chart.GUID]probe.PortID{}
	r.judge(0)
	if reading.Undescribed > 0 {
		r.Unread = append(r.Unread, undescribed.F(reading.Undescribed))
	}
	cables := reading.Chart.Cables()
	if len(cables) == 0 {
		r.Unread = append(r.Unread, text.T("The file has no cable; it may be cut short."))
	}
	if count := len(steps.Where(cables, func(cable chart.Cable) bool { return cable.Rate().Gbps == 0 })); count > 0 {
		r.Unread = append(r.Unread, unrated.F(count))
	}
	if reading.Unplaced > 0 {
		r.Unread = append(r.Unread, unplaced.F(reading.Unplaced))
	}
	return r
}

// judge names causes before their symptoms, which is the order among faults of one severity.
func (r *Report) judge(waited time.Duration) {
	cables := steps.Where(r.Chart.Cables(), func(cable chart.Cable) bool { return !cable.Internal() })
	duplicates := r.duplicates()
	r.add(slices.Concat(r.managers(), duplicates, r.unconfigured(cables, duplicates), r.badCables(cables, waited), r.silent())...)
}
