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
	"ibwizard/probe/fabric/topofile"
	"ibwizard/probe/redact"
	"ibwizard/probe/replay"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/audit"
	"ibwizard/steps/engine/recipes"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
	"ibwizard/tui/plain"
	"ibwizard/tui/tree"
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
	// A bundle is for somebody else, who may read it in any language.
	speakAgain := text.Speak(text.English)
	defer speakAgain()
	recorded, err := a.record(ctx)
	if err != nil {
		return err
	}
	if a.flags.redact {
		recorded = redact.Bundle(recorded, storedFiles(ctx, a.Machine))
	}
	files, status, err := a.readable(ctx, recorded)
	if err != nil {
		return err
	}
	speakAgain()
	archive, err := recorded.Archive(files)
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

// record reads all that status, doctor and fabric would.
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
		// These are called for what they read, which the recorders keep.
		report.Overview()
		plain.NewDocument(report, nil)
		recipes.Write(report.Env)
		if recorded.Ports = steps.NamedPorts.All(e.Answers()); doctor {
			_, _ = walkFabric(ctx, e, audit.Options{}) // so is this, last, since a large fabric fills the recorder
		}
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

func replaysOf(recorded bundle.Bundle) (machines []exec.Machine) {
	for _, recording := range recorded.Hosts {
		machines = append(machines, replay.New(recording))
	}
	return machines
}

// readable makes the files for people from the bundle itself, so they are redacted with it, and are what a reader will get.
func (a *App) readable(ctx context.Context, recorded bundle.Bundle) (files map[string][]byte, status survey.Report, err error) {
	files, lines := map[string][]byte{}, plain.Text{Look: look.Look{}, Width: 100}
	add := func(name string, lines []string) { files[name] = []byte(strings.Join(lines, "\n") + "\n") }
	for _, doctor := range []bool{false, true} {
		config := engine.Config{Steps: a.Steps, Doctor: doctor, UI: &plain.UI{Out: io.Discard}}
		e, err := engine.Open(ctx, config, replaysOf(recorded), steps.NamedPorts.Is(recorded.Ports...))
		if err != nil {
			return nil, status, err
		}
		if report := e.FirstSurvey(ctx); doctor {
			add("doctor.txt", lines.Doctor(report.Overview(), report))
		} else {
			status, files["status.json"] = report, plain.NewDocument(report, nil).Encode()
			add("status.txt", lines.Steps(report.Overview(), report, true))
			continue
		}
		if fabric, err := walkFabric(ctx, e, audit.Options{}); err == nil {
			drawn := tree.New(lines.Look, fabric)
			add("fabric.txt", append(drawn.Conclusion(lines.Width), lines.Tree(drawn)...))
			files["fabric.topo"] = topofile.Write(fabric.Chart, recorded.Hosts[0].Time)
		}
	}
	return files, status, nil
}
