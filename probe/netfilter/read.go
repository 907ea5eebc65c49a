package netfilter

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

type reading struct {
	tables []*Table
	err    error
}

// Read lists the tables of nftables, and those of iptables for one family, ip or ip6.
// With an error, it still returns the tables that it could read.
func Read(host *probe.Host, family string) ([]*Table, error) {
	read := probe.Fact(host, "netfilter/"+family, func() reading {
		native, nativeErr := readNftables(host)
		compatible, compatibleErr := readCompatible(host, family)
		legacy, legacyErr := readLegacy(host, family)
		return reading{append(merge(native, compatible), legacy...), cmp.Or(nativeErr, compatibleErr, legacyErr)}
	})
	return read.tables, read.err
}

// query runs a tool whose whole output begins with opening.
func query(host *probe.Host, opening string, argv ...string) (string, error) {
	output := host.Query(exec.Run(argv...))
	if err := output.Failed(); err != nil {
		if !host.Root() {
			return "", text.Errorf("%s needs root to list the firewall's rules", argv[0])
		}
		return "", text.Errorf("%s could not list the firewall's rules: %w", argv[0], err)
	}
	whole := strings.HasPrefix(output.Text, opening) || strings.HasPrefix(output.Text, "# Warning")
	if len(output.Text) >= exec.MaxKeptOutput && !whole {
		return "", text.Errorf("the rules that %s lists were cut, as they take more than %s", argv[0], text.Size(exec.MaxKeptOutput))
	}
	return output.Text, nil
}

func readNftables(host *probe.Host) ([]*Table, error) {
	if !host.Has("nft") {
		return nil, nil
	}
	listing, err := query(host, `{"nftables"`, "nft", "-j", "list", "ruleset")
	if err != nil {
		return nil, err
	}
	return ParseNftables(listing)
}

// isLegacy reports whether a plain name, such as iptables-save, stands for the tool that does not use nftables.
func isLegacy(host *probe.Host, program string) bool {
	file, err := host.Program(program)
	if err != nil {
		return false
	}
	file, _ = host.RealPath(file)
	return path.Base(file) == "xtables-legacy-multi" || path.Base(file) == "xtables-multi"
}

// readCompatible reads the tables that iptables keeps in nftables.
func readCompatible(host *probe.Host, family string) ([]*Table, error) {
	program := family + "tables"
	if isLegacy(host, program+"-save") {
		program += "-nft"
	}
	if !host.Has(program + "-save") {
		return nil, nil
	}
	listing, err := query(host, "# Generated", program+"-save")
	if strings.Contains(listing, "is incompatible, use 'nft' tool") && !host.Has("nft") {
		err = text.Error("some of the firewall's rules can be listed only by nft, which is not installed")
	}
	return ParseIptables(listing, family, program), err
}

// readLegacy runs no tool unless the kernel has such tables, because the tool can load modules.
func readLegacy(host *probe.Host, family string) ([]*Table, error) {
	program := family + "tables"
	if !isLegacy(host, program+"-save") {
		program += "-legacy"
	}
	if !host.Has(program + "-save") {
		return nil, nil
	}
	names, err := host.Text("/proc/net/" + family + "_tables_names")
	if errors.Is(err, fs.ErrPermission) {
		return nil, text.Errorf("%s needs root to list the firewall's rules", program+"-save")
	}
	if strings.TrimSpace(names) == "" {
		return nil, nil
	}
	listing, err := query(host, "# Generated", program+"-save")
	return ParseIptables(listing, family, program), err
}

// merge keeps one form of each table that both tools list: that of the tool which made it.
func merge(native, compatible []*Table) []*Table {
	for _, table := range compatible {
		i := slices.IndexFunc(native, func(t *Table) bool { return t.Family == table.Family && t.Name == table.Name })
		switch {
		case i < 0:
			native = append(native, table)
		case madeByIptables(native[i], table):
			native[i] = table
		}
	}
	return native
}

// madeByIptables goes by the counter that iptables gives every rule, and by its having listed them all.
func madeByIptables(native, listed *Table) bool {
	chains := map[string]*Chain{}
	for _, chain := range listed.Chains {
		chains[chain.Name] = chain
	}
	isUncounted := func(rule Rule) bool {
		return !slices.ContainsFunc(rule.Statements, func(s Statement) bool { return s.Kind == Count })
	}
	for _, chain := range native.Chains {
		twin := chains[chain.Name]
		if twin == nil || twin.Hook != chain.Hook || len(twin.Rules) != len(chain.Rules) || slices.ContainsFunc(chain.Rules, isUncounted) {
			return false
		}
	}
	return !native.Flagged
}
