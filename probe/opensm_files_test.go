package probe

import (
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestOpenSMArguments(t *testing.T) {
	for line, want := range map[string][]OpenSMOption{
		"-inact":      {{Name: "sm_inactive", Value: "TRUE", Count: 1}},
		"-BI":         {{Name: "daemon", Value: "TRUE"}, {Name: "sm_inactive", Value: "TRUE"}},
		"-P/etc/p":    {{Name: "partition_config_file", Value: "/etc/p", Count: 1}},
		"-p 16":       {{Name: "priority", Value: "16", Count: 2, Fatal: true}},
		"-p 15 --log": {{Name: "priority", Value: "15", Count: 2}, {Name: "log", First: 2, Count: 1, Unknown: true}},
		"--config":    {{Name: "config", Count: 1, Fatal: true}},
	} {
		check.Equal(t, line, ParseOpenSMArguments(strings.Fields(line)), want)
	}
}

func TestWhereOpenSMGivesUpOnPartitions(t *testing.T) {
	for content, line := range map[string]int{
		"Default=0x7fff,ipoib:\n mgid=ff12:401b::1,sl=1 # a group\n ALL=full, SELF;\n": 0,
		"Default=0x7fff,ipoib ALL=full;\n":                                             1,
		"Default=0x7fff,\n ipoib : ALL=full;\n":                                        1,
		"Default=0x7fff,ipoib : ALL=full\n;\n":                                         2,
		"Default=0x7fff,ipoib : ALL=full\nB=2 : ALL;\n":                                2,
		"Default=0x7fff,ipoib : ALL=full;\r\n":                                         1,
		"Default=0x7fff,ipoib : all=full;\n":                                           1,
	} {
		check.Equal(t, content, ParsePartitions("p", content).Broken.Number, line)
	}
}

func TestTheLastEntryDecidesAMembership(t *testing.T) {
	p := ParsePartitions("p", "Default,defmember=full : ALL, 0x2=limited;\nB=0x8002 : mgid=ff12:401b::ffff:ffff\n 0x1=FULL;")
	for _, c := range []struct {
		key          uint16
		port         GUID
		member, full bool
	}{{0xffff, 1, true, true}, {0x7fff, 2, true, false}, {2, 1, true, false}, {2, 2, false, false}} {
		entry, member := p.Membership(c.key, c.port, 9)
		check.Equal(t, c.port.String(), []bool{member, entry.Full}, []bool{c.member, c.full})
	}
	check.Equal(t, "the group from an mgid line", p.For(2)[0].IPoIB, true)
}

func TestRefusedJoinsEndWithASweep(t *testing.T) {
	const refusal = "0x01 -> mcmr_rcv_join_mgrp: ERR 1B12: validate_more_comp_fields, validate_port_caps, or JoinState = 0 failed for " +
		"MGID: ff12:401b:ffff::ffff:ffff port 0x0002c90300a10101 (lab ibp98s0), sending IB_SA_MAD_STATUS_REQ_INVALID\n"
	refused := ParseRefusedJoins(refusal + "0x02 -> SUBNET UP\n" + refusal)
	check.Equal(t, "refusals", len(refused), 1)
	check.Equal(t, "port and key", []uint64{uint64(refused[0].Port), uint64(refused[0].Key)}, []uint64{0x2c90300a10101, 0x7fff})
}

func TestOpenSMKeysAreCleared(t *testing.T) {
	for _, line := range []string{
		"opensm -k 0xfeed", "opensm\x00-k\x00feed", "--smkey=0xfeed", `3:OPTIONS="-kfeed"`, "with sm_key 0xfeed", "Environment=A=1 KEY=feed",
	} {
		check.Equal(t, line, strings.Contains(WithoutOpenSMKeys(line), "feed"), false)
	}
	check.Equal(t, "a partition's key", WithoutOpenSMKeys("pkey 0x8002"), "pkey 0x8002")
}

func FuzzOpenSMFiles(f *testing.F) {
	f.Add("Default=0x7fff,ipoib,rate=3 : ALL=full; -BI --guid=1 -H")
	f.Fuzz(func(t *testing.T, content string) {
		args := strings.Fields(content)
		for _, option := range ParseOpenSMArguments(args) {
			check.Equal(t, "within the arguments", option.First+option.Count <= len(args), true)
		}
		check.Equal(t, "within the file", ParsePartitions("p", content).Broken.Number <= strings.Count(content, "\n")+1, true)
	})
}
