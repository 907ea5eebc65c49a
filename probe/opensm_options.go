package probe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// OpenSMOption is one option of opensm's command line, or one line of opensm.conf.
type OpenSMOption struct {
	// Name is the key of opensm.conf where the option has one, and otherwise the long option.
	Name, Value string
	// First and Count place it among the arguments. Count is 0 where it shares its word with another option.
	First, Count int
	// Unknown options are not in the open-source opensm. Fatal ones make it exit.
	Unknown, Fatal bool
}

// These are the options of opensm 3.3.23, from its main.c. A colon or an equals sign marks one that takes a value.
const (
	shortOptions = "F:c:i:w:O:f:ed:D:g:l:L:s:t:a:u:m:X:R:zM:U:S:P:Y:ANZ:WBIQvVhoryxp:n:q:k:C:G:H:"
	longOptions  = `version config= create-config= debug= guid= ignore_guids= hop_weights_file= dimn_ports_file=
		port_search_ordering_file= lmc= sweep= timeout= verbose D= log_file= log_limit= erase_log_file Pconfig=
		no_part_enforce part_enforce= allow_both_pkeys qos qos_policy_file= congestion_control cc_key= maxsmps= console= V
		help once reassign_lids priority= subnet_prefix= smkey= routing_engine= ucast_cache connect_roots lid_matrix_file=
		lfts_file= sadb_file= root_guid_file= cn_guid_file= io_guid_file= port-shifting scatter-ports= max_reverse_hops=
		ids_guid_file= guid_routing_order_file= stay_on_fatal honor_guid2lid console-port= daemon pidfile= inactive perfmgr
		perfmgr_sweep_time_s= prefix_routes_file= consolidate_ipv6_snm_req do_mesh_analysis lash_start_vl= sm_sl= retries=
		log_prefix= torus_config= guid_routing_order_no_scatter nue_max_num_vls= dump_files_dir=`
)

var (
	longNames = map[byte]string{
		'F': "config", 'c': "create-config", 'd': "debug", 'g': "guid", 'l': "lmc", 'f': "log_file", 'P': "Pconfig",
		'h': "help", 'o': "once", 'p': "priority", 'B': "daemon", 'I': "inactive",
	}
	highestValues = map[string]uint64{"lmc": 7, "priority": 15, "sm_sl": 15, "lash_start_vl": 15, "nue_max_num_vls": 15}
)

// ParseOpenSMArguments reads what follows the program's name, as getopt_long_only does.
func ParseOpenSMArguments(args []string) []OpenSMOption {
	var options []OpenSMOption
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if len(args[i]) < 2 || args[i][0] != '-' {
			continue
		}
		inWord, wantsNext := optionsIn(args[i])
		last, first := &inWord[len(inWord)-1], i
		switch hasNext := i+1 < len(args); {
		case wantsNext && !hasNext:
			last.Fatal = true
		case wantsNext, last.Unknown && hasNext && !strings.HasPrefix(args[i+1], "-"):
			i++
			last.Value = args[i]
		}
		if len(inWord) == 1 {
			last.First, last.Count = first, i-first+1
		}
		for _, option := range inWord {
			options = append(options, option.asInConfig())
		}
	}
	return options
}

// optionsIn reads one word. A long option may be cut short, and may have one dash.
func optionsIn(word string) (options []OpenSMOption, wantsNext bool) {
	body, twoDashes := strings.CutPrefix(word[1:], "-")
	name, value, hasValue := strings.Cut(body, "=")
	unknown := []OpenSMOption{{Name: name, Unknown: true}}
	if matches := longOptionsLike(name); len(matches) == 1 && (twoDashes || len(body) > 1) {
		long, takesValue := strings.CutSuffix(matches[0], "=")
		return []OpenSMOption{{Name: long, Value: value, Fatal: hasValue && !takesValue}}, takesValue && !hasValue
	}
	if twoDashes {
		return unknown, false
	}
	for i := range len(body) {
		at := strings.IndexByte(shortOptions, body[i])
		if at < 0 || body[i] == ':' {
			return unknown, false
		}
		options = append(options, OpenSMOption{Name: longNames[body[i]]})
		if shortOptions[at+1] == ':' {
			options[i].Value = body[i+1:]
			return options, i+1 == len(body)
		}
	}
	return options, false
}

func longOptionsLike(name string) []string {
	var matches []string
	for option := range strings.FieldsSeq(longOptions) {
		if strings.TrimSuffix(option, "=") == name {
			return []string{option}
		}
		if strings.HasPrefix(option, name) {
			matches = append(matches, option)
		}
	}
	return matches
}

func (o OpenSMOption) asInConfig() OpenSMOption {
	number, _ := strconv.ParseUint(o.Value, 0, 32)
	switch highest, limited := highestValues[o.Name]; {
	case o.Unknown:
	case slices.Contains([]string{"version", "help", "once", "create-config"}, o.Name), limited && number > highest:
		o.Fatal = true
	case o.Name == "inactive":
		o.Name, o.Value = "sm_inactive", "TRUE"
	case o.Name == "daemon":
		o.Value = "TRUE"
	case o.Name == "debug" && number == 3:
		o.Name, o.Value = "disable_multicast", "TRUE"
	case o.Name == "Pconfig":
		o.Name = "partition_config_file"
	}
	return o
}

// configLine leaves out all other keys, since the file also holds the fabric's passwords.
var configLine = regexp.MustCompile(
	`^\s*(guid|sm_inactive|daemon|log_file|partition_config_file|disable_multicast|force_link_(speed|speed_ext|width))\s`)

// OpenSMConfig reads the lines of an opensm.conf that decide whether a link works, and how fast.
func (h *Host) OpenSMConfig(file string) []Line { return h.linesOf(file, configLine) }

// ParseOpenSMConfigLine reads a key and its value.
func ParseOpenSMConfigLine(line string) OpenSMOption {
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) == 0 {
		return OpenSMOption{}
	}
	return OpenSMOption{Name: words[0], Value: strings.Trim(strings.Join(words[1:], " "), `"'`)}
}

var writtenKey = regexp.MustCompile(
	`((?:\b(?i:(?:sm|m|sa|cc)_?key)|\bKEY|_KEY|-smke?)[\s=:"'\x00]+|(?:^|[\s"'=:\x00])-k[\s\x00]*)(?:0[xX])?[[:xdigit:]]+\b`)

// WithoutOpenSMKeys replaces the fabric's passwords in a command line or a log. Arguments may be joined by NUL.
func WithoutOpenSMKeys(written string) string { return writtenKey.ReplaceAllString(written, "${1}0") }
