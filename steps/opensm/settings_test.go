package opensm_test

import (
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	conf       = "/etc/opensm/opensm.conf"
	partitions = "/etc/opensm/partitions.conf"
	dropIn     = "/etc/systemd/system/opensm@.service.d/own.conf"
	command    = "[Service]\nExecStart=\nExecStart=/usr/sbin/opensm --guid %I"
)

// misled is a healthy host whose opensm was restarted with some files, given as names and contents in turn.
func misled(files ...string) *fixtures.Host {
	h := fixtures.Healthy()
	steptest.Near(h).Up, steptest.Near(h).Far.Up = true, true
	for i := 0; i < len(files); i += 2 {
		h.Write(files[i], files[i+1])
	}
	h.StopSM()
	h.RestartSM()
	return h
}

func TestTheLineIsNamedAndMended(t *testing.T) {
	// The first file has the cause. Fixed is all of it afterwards, and by is how opensm takes it up.
	type mistake struct {
		files                 []string
		code, says, fixed, by string
	}
	steptest.Each(t, map[string]mistake{
		"inactive": {[]string{conf, "sm_key 0x1234\nsm_inactive TRUE\n"},
			"sm-misconfigured", conf + ":2: sm_inactive TRUE", "sm_key 0x1234\n# sm_inactive TRUE\n", "systemctl start"},
		"inactive in the file of -F": {[]string{"/etc/sm.conf", "sm_inactive TRUE\n", dropIn, command + " -F /etc/sm.conf\n"},
			"sm-misconfigured", "/etc/sm.conf:1", "# sm_inactive TRUE\n", "systemctl start"},
		"--inactive":        {[]string{dropIn, command + " --inactive\n"}, "sm-misconfigured", dropIn + ":3", command + "\n", "daemon-reload"},
		"an unknown option": {[]string{dropIn, command + " --prority 5\n"}, "sm-misconfigured", "`--prority 5`", command + "\n", "daemon-reload"},
		"a second ExecStart": {[]string{dropIn, "[Service]\nExecStart=/usr/sbin/opensm --guid %I\n"},
			"sm-misconfigured", dropIn + ":2", command + "\n", "daemon-reload"},
		"another port": {[]string{dropIn, "[Service]\nExecStart=\nExecStart=/usr/sbin/opensm -g 0x0002c90300a10002\n"},
			"sm-wrong-port", dropIn + ":3", command + "\n", "daemon-reload"},
		"no folder for the log": {[]string{dropIn, command + " --log_file /srv/sm/log\n"},
			"sm-misconfigured", dropIn + ":3", command + " --log_file /srv/sm/log\n", "mkdir -p /srv/sm"},
		"no Default rule": {[]string{partitions, "Storage=0x2,ipoib : ALL=full;\n"},
			"sm-partition", "no rule for the default", "Storage=0x2,ipoib : ALL=full;\nDefault=0x7fff,ipoib : ALL=full ;\n", "kill -HUP"},
		"no ipoib": {[]string{partitions, "# ours\nDefault=0x7fff :\n  ALL=full; # all\n"},
			"sm-partition", partitions + ":2", "# ours\nDefault=0x7fff,ipoib :\n  ALL=full; # all\n", "kill -HUP"},
		"no ipoib in the file of -P": {[]string{"/etc/p.conf", "A=0x1:ALL; Default=0x7fff:ALL=full;\n", dropIn, command + " -P /etc/p.conf\n"},
			"sm-partition", "/etc/p.conf:1", "A=0x1:ALL; Default=0x7fff,ipoib:ALL=full;\n", "kill -HUP"},
		"a rate above the link's": {[]string{partitions, "Default=0x7fff, ipoib, rate=16 : ALL=full;\n"},
			"sm-partition", "100 Gb/s", "Default=0x7fff, ipoib, rate=12 : ALL=full;\n", "systemctl restart"},
		"an MTU in bytes": {[]string{partitions, "Default=0x7fff,ipoib,mtu=4096 : ALL=full;\n"},
			"sm-partition", "no code for an MTU", "Default=0x7fff,ipoib,mtu=5 : ALL=full;\n", "kill -HUP"},
		"limited members": {[]string{partitions, "Default=0x7fff,ipoib : ALL=limited;\n"}, "pkey-not-member", partitions + ":1",
			"Default=0x7fff,ipoib : ALL=limited;\nDefault=0x7fff : 0x0002c90300a10001=full, 0x0002c90300a10101=full ;\n", "kill -HUP"},
		"no semicolon": {[]string{partitions, "Default=0x7fff,ipoib : ALL=full\nB=0x2 : ALL;\n"},
			"sm-config-flawed", partitions + ":2", "Default=0x7fff,ipoib : ALL=full ;\nB=0x2 : ALL;\n", "kill -HUP"},
	}, func(t *testing.T, m mistake) {
		h, file := misled(m.files...), m.files[0]
		steptest.On(t, h).Doctor().Blames(m.code).Says(m.says).ChangesNothing()
		o := steptest.On(t, h).Fix().Blames().Want(steptest.Near(h).Carrier(), "carrier")
		o.Want(h.Files[file].Content == m.fixed, "%q, not %q", m.fixed, h.Files[file].Content)
		o.Want(strings.Contains(strings.Join(o.Ran, "\n"), m.by), "%s", m.by)
		steptest.On(t, h).Undo("").Succeeds("in the undo").Want(h.Files[file].Content == m.files[1], "the file as it was")
	})
}

func TestSoundFilesRaiseNoAlarm(t *testing.T) {
	steptest.Each(t, map[string][]string{
		"only comments":         {partitions, "# Default=0x7fff : ALL;\n"},
		"one limited end":       {partitions, "Default=0x7fff,ipoib : ALL, SELF=full;\n"},
		"the link's own values": {partitions, "Default=0x7fff,ipoib,rate=12,mtu=5,defmember=full : ALL;\nB=0x2,ipoib,rate=16 : ALL;\n"},
		"the last line counts":  {conf, "sm_inactive TRUE\nsm_inactive FALSE\n"},
		"a guid under --guid":   {conf, "guid 0x0002c90300a10002\n"},
		"a file that is unused": {partitions, "Default=0x7fff : ALL;\n", conf, "partition_config_file /etc/none.conf\n"},
	}, func(t *testing.T, files []string) { steptest.On(t, misled(files...)).Doctor().Blames() })
}

func TestGroupMTUAboveThePorts(t *testing.T) {
	h := misled(partitions, "Default=0x7fff,ipoib,mtu=5 : ALL=full;\n")
	steptest.Near(h).SmallMTU, steptest.Near(h).Far.SmallMTU = true, true
	steptest.On(t, h).Doctor().Blames("sm-partition").Says("4096 bytes")
	steptest.On(t, h).Fix().Blames().Keeps(h, partitions, "mtu=4").Want(steptest.Near(h).Carrier(), "carrier")
}

func TestMissingGroupIsAnErrorWithTheInterfacesDown(t *testing.T) {
	h := misled(partitions, "Default=0x7fff : ALL=full;\n")
	steptest.Near(h).Up, steptest.Near(h).Far.Up = false, false
	steptest.On(t, h).Doctor().Blames("sm-partition")
}

func TestDefaultNeedsNoGroupWhereOnlyChildrenAreUsed(t *testing.T) {
	h := misled(partitions, "Default=0x7fff : ALL=full;\nStorage=0x2,ipoib : ALL=full;\n")
	h.IP("link add link ibp17s0 name a type ipoib pkey 0x8002", "link add link ibp98s0 name b type ipoib pkey 0x8002")
	steptest.Near(h).Children[0].Up, steptest.Near(h).Far.Children[0].Up = true, true
	steptest.On(t, h).Doctor().Blames()
}

func TestFileThatWasMendedSinceTheStart(t *testing.T) {
	h := misled(partitions, "Default=0x7fff,ipoib,rate=16 : ALL=full;\n")
	steptest.EditByHand(h, partitions, "16", "3")
	steptest.On(t, h).Doctor().Blames("sm-config-stale")
	steptest.On(t, h).Fix().Blames().Want(steptest.Near(h).Carrier(), "carrier")
}

func TestFileThatWasBrokenSinceTheStart(t *testing.T) {
	steptest.Each(t, map[string]string{conf: "sm_inactive TRUE\n", partitions: "Default=0x7fff : ALL=full;\n"}, func(t *testing.T, content string) {
		h, file := misled(), conf
		if strings.HasPrefix(content, "Default") {
			file = partitions
		}
		h.Write(file, content)
		h.Advance(time.Minute)
		steptest.On(t, h).Doctor().Blames("sm-config-flawed").Says(file + ":1")
		steptest.On(t, h).Fix().Blames().NeverSays("systemctl restart")
	})
}

func TestNoStartIsProposedWhereTheCacheCannotBeWritten(t *testing.T) {
	h := fixtures.Stuck()
	h.Write("/var/cache/opensm/guid2lid", "")
	h.Commands["test"] = func(argv []string) exec.Output {
		return exec.Output{Exit: strings.Count(argv[2], "/var/cache")}
	}
	steptest.On(t, h).Fix().Blames("sm-misconfigured").Says("lsattr -d /var/cache/opensm/guid2lid").ChangesNothing()
}

func TestNoStartIsProposedWhileSystemdStartsItInVain(t *testing.T) {
	h := fixtures.Stuck()
	h.Reply("^systemctl show", 0, "SubState=auto-restart\nNRestarts=9\nResult=exit-code\n")
	steptest.On(t, h).Fix().Blames("sm-failing").Says("journalctl -u opensm@0x0002c90300a10001.service").ChangesNothing()
}

func TestEvidenceHoldsNoKey(t *testing.T) {
	h := misled(dropIn, command+" --smkey 0xfeed --inactive\n")
	steptest.On(t, h).Doctor().Blames("sm-misconfigured").Says(dropIn + ":3").NeverSays("feed")
}

func TestFailedTriesAreHiddenByTheirCause(t *testing.T) {
	type mistake struct{ file, content, code string }
	steptest.Each(t, map[string]mistake{
		"no group": {partitions, "Storage=0x2,ipoib : ALL=full;\n", "sm-partition"},
		"limited":  {partitions, "Default=0x7fff,ipoib : ALL=limited;\n", "pkey-not-member"},
		"inactive": {conf, "sm_inactive TRUE\n", "sm-misconfigured"},
	}, func(t *testing.T, m mistake) {
		here, peer := steptest.AddressedPair(t, "ib")
		here.Write(m.file, m.content)
		here.RestartSM()
		here.Reply("^ping ", 1, "1 packets transmitted, 0 received, 100% packet loss, time 0ms\n")
		steptest.On(t, here, peer).Doctor().Blames(m.code)
	})
}
