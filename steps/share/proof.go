package share

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// proof is a read through the mount, with what the port counted meanwhile.
type proof struct {
	// file is empty where the folder holds none that the client may read.
	file         string
	mount, disk  reading
	before, then count
}

// reading is what dd says that it has read.
type reading struct {
	bytes   uint64
	seconds float64
}

func (r reading) gbps() float64 { return float64(r.bytes) * 8 / 1e9 / max(r.seconds, 1e-6) }

// count is the bytes that a port has received. An interface's own counter would leave RDMA out.
type count struct {
	bytes uint64
	known bool
}

func countOf(port *probe.Port) count {
	const name, bytesInWord = "port_rcv_data", 4
	counters := port.Counters(name)
	words, read := counters[name]
	return count{words * bytesInWord, read && !counters.Full(name)}
}

const (
	readSeconds = 8
	// A smaller file is read before the speed has settled.
	largeFile = 64 << 20
	// searchLimit ends the search in a folder of millions of small files.
	searchLimit = 8 * time.Second
)

// someFile prefers a large one.
func someFile(host *probe.Host, point string) string {
	for _, size := range []string{"+1000M", "+63M", "+1M", "+0"} {
		found := host.Query(exec.Run("find", point, "-xdev", "-maxdepth", "4", "-type", "f", "-size", size, "-readable", "-print", "-quit").Within(searchLimit))
		// Complaints about closed folders come first, and a name may hold a line break.
		if _, name, printed := strings.Cut("\n"+found.Text, "\n"+point+"/"); printed {
			return path.Join(point, strings.TrimSuffix(name, "\n"))
		}
	}
	return ""
}

var copied = regexp.MustCompile(`(?m)^(\d+) bytes .*copied, ([\d.e-]+) s`)

// read goes past the host's cache, and ends after a gibibyte or some seconds.
func read(title string, host *probe.Host, file string, take func(reading)) exec.Change {
	argv := []string{"timeout", "-s", "INT", strconv.Itoa(readSeconds), "dd", "if=" + file, "of=/dev/null", "bs=16M", "count=64", "iflag=direct"}
	return exec.Change{
		Title: title, Host: host.Name(), Passive: true, Op: exec.Command{Argv: argv, Env: []string{"LC_ALL=C"}, Timeout: 2 * mountLimit},
		Check: func(output exec.Output) error {
			var r reading
			if match := copied.FindStringSubmatch(output.Text); match != nil {
				r.bytes, _ = strconv.ParseUint(match[1], 10, 64)
				r.seconds, _ = strconv.ParseFloat(match[2], 64)
			}
			take(r)
			return nil
		},
	}
}

// planProof only reads. Asking for the folder's free space always reaches the server, so an empty folder is proved too.
func (s share) planProof(env steps.Env) (exec.Plan, error) {
	if s.client == nil {
		return nil, nil
	}
	p := &proof{file: someFile(s.client, s.mountPoint), before: countOf(s.clientPort)}
	finish := func() { p.then, steps.Noted[session](env).proof = countOf(s.clientPort), p }
	ask := exec.Plan{{
		Title: text.F("ask the server through %s", s.mountPoint), Host: s.client.Name(), Passive: true,
		Op: exec.Run("stat", "-f", s.mountPoint).Within(mountLimit),
	}}
	if p.file == "" {
		return ask.Then(finish), nil
	}
	var plan exec.Plan
	if s.server != nil {
		original := path.Join(s.folder, strings.TrimPrefix(p.file, s.mountPoint))
		plan = append(plan, read(text.T("read a file from the server's disk"), s.server, original, func(r reading) { p.disk = r }))
	}
	plan = append(plan, ask.Then(func() { p.before = countOf(s.clientPort) })...)
	return append(plan, read(text.T("read a file through the mount"), s.client, p.file, func(r reading) {
		p.mount = r
		finish()
	})), nil
}

func (p *proof) present(env steps.Env, s share, result *steps.Result) {
	live, _ := mountedAt(s.client, s.mountPoint)
	moved, port := p.then.bytes-min(p.before.bytes, p.then.bytes), s.clientPort
	result.Set(steps.OK, "%s is mounted over RDMA at %s on %s", s.source(), s.mountPoint, s.client.Label())
	switch {
	case !live.overRDMA():
		result.Find(notProved.OnPort(port, "%s is mounted over %s, and not over RDMA", s.mountPoint, live.value("proto")).
			Saw("%s", strings.Join(live.options, ",")).Wanted("proto=rdma"))
		return
	case !p.before.known || !p.then.known:
		result.Set(steps.Warn, "%s is mounted over RDMA, but the counters of %s cannot be read, so that is not proved", s.mountPoint, port.Label())
	case moved == 0 || moved < p.mount.bytes/2:
		result.Find(notProved.OnPort(port, "a read from %s did not move the counters of %s", s.mountPoint, port.Label()).
			Saw("%d bytes were read, and the port received %d", p.mount.bytes, moved))
		return
	case p.mount.bytes == 0:
		result.Detail("Proved: the mount has proto=%s, and %s received %s when the server was asked for its free space.",
			live.value("proto"), port.Label(), amount(moved))
	default:
		result.Detail("Proved: the mount has proto=%s, and %s received %s during a read.", live.value("proto"), port.Label(), amount(moved))
	}
	p.presentSpeed(s, result)
	s.presentCaveats(env, result)
}

func amount(bytes uint64) string {
	if bytes < 1<<20 {
		return text.Size(int64(bytes))
	}
	return text.F("%d MiB", bytes>>20)
}

// linkGbps is what the link and the slots allow.
func (s share) linkGbps() float64 {
	limit := s.clientPort.Rate.DataGbps()
	for _, port := range []*probe.Port{s.clientPort, s.serverPort} {
		if port != nil && port.PCIe().Narrowest.Known() {
			limit = min(limit, port.Rate.DataGbps(), port.PCIe().Narrowest.PayloadGbps())
		}
	}
	return limit
}

func (p *proof) presentSpeed(s share, result *steps.Result) {
	const near, megabytes = 0.6, 125
	if p.mount.bytes < 1<<20 {
		result.Detail("The speed was not measured, since the folder holds no readable file of 1 MiB. Run this step again once it has a large one.")
		return
	}
	got, disk, link := p.mount.gbps(), p.disk.gbps(), s.linkGbps()
	result.Detail("It reads at %.0f MB/s (%.1f Gb/s), from %s.", got*megabytes, got, p.file)
	switch {
	case got >= near*link:
		result.Detail("The link limits it: that carries about %.0f MB/s.", link*megabytes)
	case p.disk.bytes == 0:
		result.Detail("The link, at about %.0f MB/s, does not limit it. The server's disk may, and could not be measured.", link*megabytes)
	case disk < link && got >= near*disk:
		result.Detail("The disk limits it: that gives %.0f MB/s on its own host, and the link carries about %.0f MB/s.", disk*megabytes, link*megabytes)
	default:
		result.Detail("Neither the disk (%.0f MB/s) nor the link (about %.0f MB/s) limits one reader. The processors may, and several readers may get more.",
			disk*megabytes, link*megabytes)
	}
	if p.mount.bytes < largeFile && p.mount.seconds < readSeconds/2 {
		result.Detail("The file is small, so these figures are rough.")
	}
}

func (s share) presentReadOnly(result *steps.Result) {
	if s.readOnly {
		result.Detail("%s", text.Paragraph(text.T("The share is read-only."), s.writableAnyway()))
	}
}

func (s share) presentCaveats(env steps.Env, result *steps.Result) {
	s.presentReadOnly(result)
	if !s.readOnly {
		result.Detail("Root on %s counts as nobody there. Other users keep their ids, and may write where those may.", s.client.Label())
	}
	if s.server != nil {
		if beneath := steps.First(allMounts(s.server), func(m mount) bool { return m.point != s.folder && isWithin(m.point, s.folder) }); beneath.point != "" {
			result.Detail("%s is a file system of its own, and shows as empty. Share it by itself.", beneath.point)
		}
	}
	for _, cause := range env.Others.Findings([]string{"ip-not-persistent", "sm-not-at-boot"}) {
		if cause.Concerns(s.clientPort) || (s.serverPort != nil && cause.Concerns(s.serverPort)) {
			result.Find(notLasting.OnPort(s.clientPort, "%s will not come back after a reboot", s.mountPoint).Saw("%s", cause.Summary).Do("%s", cause.Fix))
		}
	}
}
