package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"

	"ibwizard/exec"
	"ibwizard/exec/archive"
	"ibwizard/exec/bundle"
	"ibwizard/exec/local"
	"ibwizard/exec/text"
	"ibwizard/probe/fabric/topofile"
	"ibwizard/probe/replay"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/audit"
)

// standardStream is the name of the input or the output, in place of a file's.
const standardStream = "-"

// fileFlag refuses an empty name, as from a shell variable that is not set. It would pass for no flag at all.
type fileFlag struct{ name *string }

func (f fileFlag) Set(typed string) error {
	if *f.name = typed; steps.Tidy(typed) == "" {
		return text.Error("give a file's name")
	}
	return nil
}

func (fileFlag) String() string { return "" }

func (fileFlag) Type() string { return "FILE" }

// realPath is a file of this host, in the demo too.
func realPath(ctx context.Context, typed string) (string, error) {
	place, _ := exec.NewView(ctx, &local.Machine{}).Self()
	return cleanPath(typed, place)
}

// content reads a file, a pipe or the input, whole.
func (f *fabricRun) content(ctx context.Context, typed string) ([]byte, error) {
	if typed == standardStream {
		return withinLimit(f.In)
	}
	location, err := realPath(ctx, typed)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(location); err == nil && info.Size() > topofile.MaxSize {
		return nil, errTooLarge
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	defer file.Close()
	return withinLimit(file)
}

var errTooLarge = text.Errorf("it is larger than the limit of %s", text.Size(topofile.MaxSize))

func withinLimit(source io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(source, topofile.MaxSize+1))
	if len(content) > topofile.MaxSize {
		return nil, errTooLarge
	}
	return content, err
}

// read audits a topology file or a bundle. Only the main one goes by --port.
func (f *fabricRun) read(ctx context.Context, flag, typed string, main bool) (audit.Report, error) {
	report, err := f.readAny(ctx, typed, main)
	if err != nil && ctx.Err() == nil {
		err = steps.BadInput("%s %s: %v", flag, typed, err)
	}
	return report, err
}

func (f *fabricRun) readAny(ctx context.Context, typed string, main bool) (audit.Report, error) {
	if location, _ := realPath(ctx, typed); isFolder(location) {
		machines, ports, err := replay.Open(location)
		if err != nil {
			return audit.Report{}, text.Errorf("it is a folder; name a saved fabric, or a bundle (%w)", err)
		}
		return f.replayed(ctx, machines, ports, main)
	}
	content, err := f.content(ctx, typed)
	if err != nil {
		return audit.Report{}, err
	}
	switch recorded, err := bundle.Read(bytes.NewReader(content)); {
	case err == nil:
		return f.replayed(ctx, replaysOf(recorded), recorded.Ports, main)
	case len(content) > 0 && !errors.Is(err, bundle.ErrNotBundle):
		return audit.Report{}, err
	}
	reading, err := readTopology(content)
	if err != nil {
		return audit.Report{}, err
	}
	if main && len(f.flags.answers[steps.OptionPort]) > 0 {
		return audit.Report{}, text.Error("a topology file has no ports of this host, so it does not go with --port")
	}
	names := f.names
	if names == nil {
		names = topofile.NamesOn(exec.NewView(ctx, f.Machine))
	}
	return audit.File(reading, names), nil
}

func isFolder(location string) bool {
	info, err := os.Stat(location)
	return err == nil && info.IsDir()
}

func readTopology(content []byte) (topofile.Reading, error) {
	unpacked, err := archive.Decompress(bufio.NewReader(bytes.NewReader(content)))
	if errors.Is(err, archive.ErrNotArchive) {
		return topofile.Read(content)
	}
	if err == nil {
		defer unpacked.Close()
		content, err = withinLimit(unpacked)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = text.Error("it is compressed, and cut short; copy it again")
	}
	if err != nil {
		return topofile.Reading{}, err
	}
	return topofile.Read(content)
}

func (f *fabricRun) replayed(ctx context.Context, machines []exec.Machine, ports []string, main bool) (audit.Report, error) {
	given := steps.NamedPorts.Is(ports...)
	if main {
		asked, err := answers.Read(answers.Options(f.Steps), f.flags.answers, exec.Self{})
		if err != nil {
			return audit.Report{}, err
		}
		maps.Copy(given, asked)
	}
	e, err := engine.Open(ctx, f.config(), machines, given)
	if err != nil {
		return audit.Report{}, err
	}
	report, err := walkFabric(ctx, e, audit.Options{Names: f.names})
	if errors.Is(err, exec.ErrUnknown) || steps.Refused(err) {
		err = text.Error("it holds no walk of the fabric; make a new one with `sudo ibwizard report`")
	}
	return report, err
}

func (f *fabricRun) readNames(ctx context.Context) (topofile.Names, error) {
	content, err := f.content(ctx, f.nameMap)
	if err != nil {
		return nil, steps.BadInput("--node-name-map %s: %v", f.nameMap, err)
	}
	names, firstBad := topofile.ReadNames(content)
	if firstBad > 0 {
		return nil, steps.BadInput("--node-name-map %s: line %d is not of the form 0xGUID \"name\"", f.nameMap, firstBad)
	}
	return names, nil
}

// destination is where --save writes. It refuses to replace anything but an empty file or an earlier fabric.
func (f *fabricRun) destination(ctx context.Context) (string, error) {
	if f.save == "" || f.save == standardStream {
		return f.save, nil
	}
	location, err := realPath(ctx, f.save)
	if err != nil {
		return "", err
	}
	old, err := exec.NewView(ctx, &local.Machine{}).Bytes(location, topofile.MaxSize)
	if free := exec.Missing(err) || (err == nil && len(old) == 0); free {
		return location, nil
	}
	if _, err := topofile.Read(old); err != nil {
		return "", steps.BadInput("%s is there already, and is no saved fabric; choose another name", location)
	}
	return location, nil
}

func (f *fabricRun) write(ctx context.Context, destination string, report audit.Report) error {
	if destination == "" || (f.flags.dryRun && destination != standardStream) {
		return nil
	}
	content := topofile.Write(report.Chart, f.Machine.Now())
	if destination == standardStream {
		_, _ = f.Out.Write(content) // the output is watched
		return nil
	}
	if info, err := os.Stat(destination); err == nil && info.Size() > 0 && !report.Chart.Whole() {
		return steps.BadInput("the fabric was not seen whole, so it does not replace %s; choose another name", destination)
	}
	if err := new(local.Machine).Apply(ctx, exec.WriteFile{Path: destination, Content: content, Mode: 0o644}, exec.Discard).Failed(); err != nil {
		return text.Errorf("cannot save the fabric: %w", err)
	}
	f.complain(text.Clean(text.F("saved the fabric in %s", destination)))
	return nil
}
