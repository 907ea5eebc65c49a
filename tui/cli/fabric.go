package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/topofile"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/audit"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui"
	"ibwizard/tui/plain"
	"ibwizard/tui/tree"
)

// fabricRun is one `ibwizard fabric`.
type fabricRun struct {
	*App
	from, compare, save, nameMap string
	dot                          bool
	interval                     seconds

	// names is nil unless a map was named. earlier is what is compared with.
	names   topofile.Names
	earlier *audit.Report
}

func (a *App) fabricCommand() *cobra.Command {
	f := &fabricRun{App: a, interval: seconds{0, 100 * time.Millisecond, time.Hour}}
	cmd := command("fabric", text.T("Map the InfiniBand fabric behind a switch, and find its bad cables"), 0, 0, f.run)
	set := cmd.Flags()
	set.SortFlags = false
	set.Var(fileFlag{&f.from}, "from", text.T("read ibnetdiscover's output or a bundle, and send nothing; - is the input"))
	set.Var(fileFlag{&f.save}, "save", text.T("write the fabric in ibnetdiscover's format"))
	set.Var(fileFlag{&f.compare}, "compare", text.T("say what came, went, moved or slowed since a saved fabric"))
	set.BoolVar(&f.dot, "dot", false, text.T("print the fabric for Graphviz"))
	set.Var(fileFlag{&f.nameMap}, "node-name-map", text.F("take names from this map (default %s)", topofile.NameMaps[0]))
	set.Var(&f.interval, "interval", text.T("read every counter twice, this far apart (default: those above zero, after 2)"))
	return cmd
}

func (f *fabricRun) run(ctx context.Context, _ []string) error {
	destination, err := f.prepare(ctx)
	if err != nil {
		return err
	}
	if f.from != "" {
		report, err := f.read(ctx, "--from", f.from, true)
		if err != nil {
			return err
		}
		return f.present(ctx, destination, survey.Overview{Host: []string{f.from}}, func(context.Context, func(audit.Report)) (audit.Report, error) {
			return report, nil
		})
	}
	return f.with(ctx, f.config(), nil, func(e *engine.Engine) error {
		return f.present(ctx, destination, e.Glance(ctx), func(ctx context.Context, progress func(audit.Report)) (audit.Report, error) {
			return walkFabric(ctx, e, audit.Options{Names: f.names, Interval: f.interval.value, Progress: progress})
		})
	})
}

// prepare refuses what is wrong with the flags, before any packet is sent.
func (f *fabricRun) prepare(ctx context.Context) (destination string, err error) {
	printers := steps.Where([]bool{f.dot, f.flags.json, f.save == standardStream}, func(prints bool) bool { return prints })
	switch {
	case len(printers) > 1:
		return "", steps.BadInput("--dot, --json and `--save -` each need the output for themselves; choose one")
	case f.from != "" && (f.interval.value > 0 || len(f.flags.answers[steps.OptionPeer]) > 0):
		return "", steps.BadInput("--from only reads a file; it goes with neither --interval nor --peer")
	case f.from == standardStream && f.compare == standardStream:
		return "", steps.BadInput("only one of --from and --compare can read the input")
	}
	if f.nameMap != "" {
		if f.names, err = f.readNames(ctx); err != nil {
			return "", err
		}
	}
	if f.compare != "" {
		earlier, err := f.read(ctx, "--compare", f.compare, false)
		if err != nil {
			return "", err
		}
		f.earlier = &earlier
	}
	return f.destination(ctx)
}

// walkFabric takes the host's own node name map, unless one was named.
func walkFabric(ctx context.Context, e *engine.Engine, options audit.Options) (audit.Report, error) {
	whole := e.Fabric(ctx)
	if options.Names == nil && len(whole.Starts()) > 0 {
		options.Names = topofile.NamesOn(whole.Starts()[0].Host().View)
	}
	report, err := audit.Walk(whole, options)
	if ctx.Err() != nil {
		return report, ctx.Err()
	}
	return report, err
}

func (f *fabricRun) present(ctx context.Context, destination string, overview survey.Overview, look tui.FabricLook) error {
	compared := func(ctx context.Context, progress func(audit.Report)) (audit.Report, error) {
		report, err := look(ctx, progress)
		if err == nil && f.earlier != nil {
			report = report.Since(*f.earlier)
		}
		return report, err
	}
	onScreen := f.onScreen() && !f.dot && f.save == ""
	var report audit.Report
	var err error
	if onScreen {
		report, err = tui.Fabric(ctx, overview, compared, f.onTerminal(tui.Options{}))
	} else {
		report, err = compared(ctx, nil)
	}
	if err != nil {
		return err
	}
	if report.Stage != audit.Done {
		return text.Error("the walk was stopped before its end")
	}
	if slices.ContainsFunc(report.Faults, func(fault audit.Fault) bool { return fault.Severity == steps.Error }) {
		f.exitCode = survey.ExitOpen
	}
	if err := f.write(ctx, destination, report); err != nil {
		return err
	}
	f.show(report, !onScreen && (f.save == "" || f.flags.plain))
	return nil
}

func (f *fabricRun) show(report audit.Report, withTree bool) {
	lines := f.text()
	fabric := tree.New(lines.Look, report)
	switch {
	case f.flags.json:
		f.emit(plain.NewFabricDocument(report, nil))
	case f.dot:
		_, _ = io.WriteString(f.Out, plain.Dot(fabric)) // the output is watched
	case f.save != standardStream:
		var listing []string
		if f.simulated && f.from == "" {
			listing = []string{text.T("This fabric is simulated.")}
		}
		if listing = append(listing, fabric.Conclusion(lines.Width)...); withTree {
			listing = append(listing, lines.Tree(fabric)...)
		}
		if withTree && len(report.Faults) > 0 {
			listing = append(listing, "", text.Paragraph(fabric.Verdict(), text.T("The findings stand at the top.")))
		}
		f.printListing(listing)
	}
}
