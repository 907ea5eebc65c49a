package cli

import (
	"bytes"
	"context"
	"io"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe/redact"
	"ibwizard/probe/replay"
	"ibwizard/steps"
	"ibwizard/tui/look"
	"ibwizard/tui/plain"
)

// recorder passes Close on, which a peer needs.
type recorder struct{ *bundle.Recorder }

func (r recorder) Close() error {
	if closer, ok := r.Machine.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (a *App) report(ctx context.Context, args []string) error {
	view := exec.NewView(ctx, &local.Machine{})
	place, _ := view.Self()
	name := "ibwizard-report-" + view.Now().Format("20060102-150405") + ".tar.gz"
	file, err := cleanPath(append(args, name)[0], place)
	if info, _ := view.Info(file); info.Mode.IsDir() {
		file += "/" + name
	}
	if err != nil {
		return err
	}
	if old, err := view.Bytes(file, bundle.MaxSize); !exec.Missing(err) && (err != nil || len(old) > 0) {
		if _, err := bundle.Read(bytes.NewReader(old)); err != nil {
			return steps.BadInput("%s is there already, and is no earlier report; choose another name", file)
		}
	}
	bundle, err := a.record(ctx)
	if err != nil {
		return err
	}
	if a.flags.redact {
		bundle = redact.Bundle(bundle, storedFiles(ctx, a.Machine))
	}
	// The findings come from the bundle itself, so they are redacted with it, and are what a reader will get.
	status, err := a.replay(ctx, bundle, false)
	if err != nil {
		return err
	}
	doctor, err := a.replay(ctx, bundle, true)
	if err != nil {
		return err
	}
	writer := plain.Text{Look: look.Look{}, Width: 100}
	archive, err := bundle.Archive(map[string][]byte{
		"status.json": plain.NewDocument(status, nil).Encode(),
		"status.txt":  []byte(strings.Join(writer.Steps(status.Overview(), status, true), "\n") + "\n"),
		"doctor.txt":  []byte(strings.Join(writer.Doctor(doctor.Overview(), doctor), "\n") + "\n"),
	})
	if err == nil && !a.flags.dryRun {
		err = new(local.Machine).Apply(ctx, exec.WriteFile{Path: file, Content: archive, Mode: 0o644}, exec.Discard).Failed()
	}
	if err != nil {
		return text.Errorf("cannot write the report: %w", err)
	}
	if !a.flags.dryRun {
		a.print(text.Clean(text.F("Wrote %s. `ibwizard doctor --from FILE` reads it on any machine.", file)))
	}
	if !a.flags.redact {
		a.print("It holds host names, addresses and GUIDs; --redact replaces them.")
	}
	if a.flags.json {
		a.document(status, nil)
	}
	return nil
}

// record reads all that status and doctor would.
func (a *App) record(ctx context.Context) (bundle.Bundle, error) {
	var recorders []recorder
	engine, err := a.open(ctx, nil, func(machine exec.Machine) exec.Machine {
		recorders = append(recorders, recorder{&bundle.Recorder{Machine: machine}})
		return recorders[len(recorders)-1]
	})
	if err != nil {
		return bundle.Bundle{}, err
	}
	defer engine.Close()
	for _, engine.Doctor = range []bool{false, true} {
		report := engine.FirstSurvey(ctx)
		report.Overview()
		plain.NewDocument(report, nil)
	}
	bundle := bundle.Bundle{Version: a.Version, Ports: engine.Answers()[steps.OptionPort]}
	for _, r := range recorders {
		bundle.Hosts = append(bundle.Hosts, redact.WithoutKeys(r.Recording()))
	}
	return bundle, ctx.Err()
}

// storedFiles are not put into the bundle. They name earlier peers, which a log or a mount point in it may name too.
func storedFiles(ctx context.Context, machine exec.Machine) bundle.Recording {
	reader := &bundle.Recorder{Machine: machine}
	view := exec.NewView(ctx, reader)
	for _, file := range append(view.Glob(state.Dir+"/*.json"), view.Glob(state.Dir+"/*/*.json")...) {
		_, _ = view.Text(file) // the recorder keeps it
	}
	return reader.Recording()
}

func (a *App) replay(ctx context.Context, report bundle.Bundle, doctor bool) (steps.Report, error) {
	var machines []exec.Machine
	for _, recording := range report.Hosts {
		machines = append(machines, replay.New(recording))
	}
	engine := &steps.Engine{Steps: a.Steps, Doctor: doctor, UI: &plain.UI{Out: io.Discard}}
	if err := engine.Open(ctx, machines, steps.Answers{steps.OptionPort: report.Ports}); err != nil {
		return steps.Report{}, err
	}
	return engine.FirstSurvey(ctx), nil
}
