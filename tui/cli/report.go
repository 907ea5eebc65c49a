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
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
	"ibwizard/tui/plain"
)

// reportPath is where the bundle goes. It refuses to replace anything but an empty file or an earlier report.
func reportPath(view exec.View, args []string) (string, error) {
	name := "ibwizard-report-" + view.Now().Format("20060102-150405") + ".tar.gz"
	typed := name
	if len(args) > 0 {
		typed = args[0]
	}
	place, _ := view.Self()
	file, err := cleanPath(typed, place)
	if err != nil {
		return "", err
	}
	if info, _ := view.Info(file); info.Mode.IsDir() {
		file += "/" + name
	}
	old, err := view.Bytes(file, bundle.MaxSize)
	if free := exec.Missing(err) || (err == nil && len(old) == 0); free {
		return file, nil
	}
	if _, err := bundle.Read(bytes.NewReader(old)); err != nil {
		return "", steps.BadInput("%s is there already, and is no earlier report; choose another name", file)
	}
	return file, nil
}

func (a *App) report(ctx context.Context, args []string) error {
	file, err := reportPath(exec.NewView(ctx, &local.Machine{}), args)
	if err != nil {
		return err
	}
	recorded, err := a.record(ctx)
	if err != nil {
		return err
	}
	if a.flags.redact {
		recorded = redact.Bundle(recorded, storedFiles(ctx, a.Machine))
	}
	// The findings come from the bundle itself, so they are redacted with it, and are what a reader will get.
	status, err := a.replay(ctx, recorded, false)
	if err != nil {
		return err
	}
	doctor, err := a.replay(ctx, recorded, true)
	if err != nil {
		return err
	}
	lines := plain.Text{Look: look.Look{}, Width: 100}
	archive, err := recorded.Archive(map[string][]byte{
		"status.json": plain.NewDocument(status, nil).Encode(),
		"status.txt":  []byte(strings.Join(lines.Steps(status.Overview(), status, true), "\n") + "\n"),
		"doctor.txt":  []byte(strings.Join(lines.Doctor(doctor.Overview(), doctor), "\n") + "\n"),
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
		a.print(text.T("It holds host names, addresses and GUIDs; --redact replaces them."))
	}
	if a.flags.json {
		a.document(status, nil)
	}
	return nil
}

// record reads all that status and doctor would.
func (a *App) record(ctx context.Context) (bundle.Bundle, error) {
	place, _ := exec.NewView(ctx, a.Machine).Self()
	given, err := answers.Read(answers.Options(a.Steps), a.flags.answers, place)
	if err != nil {
		return bundle.Bundle{}, err
	}
	recorders := []*bundle.Recorder{{Machine: a.Machine}}
	if target := steps.Peer.Get(given); target != "" {
		other, err := a.dial(ctx, target)
		if err != nil {
			return bundle.Bundle{}, steps.Refuse("peer-unreachable", "%v", err)
		}
		defer other.(io.Closer).Close()
		recorders = append(recorders, &bundle.Recorder{Machine: other})
	}
	var machines []exec.Machine
	for _, recorder := range recorders {
		machines = append(machines, recorder)
	}
	recorded := bundle.Bundle{Version: a.Version}
	for _, doctor := range []bool{false, true} {
		config := a.config()
		config.Doctor = doctor
		e, err := engine.Open(ctx, config, machines, given)
		if err != nil {
			return bundle.Bundle{}, err
		}
		report := e.FirstSurvey(ctx)
		// These two are called for what they read, which the recorders keep.
		report.Overview()
		plain.NewDocument(report, nil)
		recorded.Ports = steps.NamedPorts.All(e.Answers())
	}
	for _, recorder := range recorders {
		recorded.Hosts = append(recorded.Hosts, redact.WithoutSecrets(recorder.Recording()))
	}
	return recorded, ctx.Err()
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

func (a *App) replay(ctx context.Context, recorded bundle.Bundle, doctor bool) (survey.Report, error) {
	var machines []exec.Machine
	for _, recording := range recorded.Hosts {
		machines = append(machines, replay.New(recording))
	}
	config := engine.Config{Steps: a.Steps, Doctor: doctor, UI: &plain.UI{Out: io.Discard}}
	e, err := engine.Open(ctx, config, machines, steps.NamedPorts.Is(recorded.Ports...))
	if err != nil {
		return survey.Report{}, err
	}
	return e.FirstSurvey(ctx), nil
}
