package share

import (
	"net/netip"
	"path"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

var (
	optionExport = steps.Word(steps.Option{
		Name: "export", Argument: "[HOST:]DIR", Path: true, OnHost: true, Help: "share this folder over NFS with RDMA (default host: this one)",
	})
	optionMount = steps.Word(steps.Option{
		Name: "mount", Argument: "DIR", Path: true, OnHost: true, Help: "where the other host mounts it (default: under /mnt, by the same name)",
	})
	optionReadOnly   = steps.Switch(steps.Option{Name: "read-only", Help: "let the other host only read the folder"})
	optionFarAddress = steps.Declare(steps.Option{
		Name: "far-address", Argument: "ADDRESS", Help: "without a peer: the other host's address on this link",
	}, parseAddress)
)

func parseAddress(typed string) (netip.Addr, error) {
	digits, _, _ := strings.Cut(strings.Trim(typed, "[]"), "/")
	address, err := netip.ParseAddr(digits)
	if err != nil || !address.IsGlobalUnicast() || address.Zone() != "" {
		return netip.Addr{}, text.Errorf("%q is not one host's address, such as 10.77.1.2", typed)
	}
	return address.Unmap(), nil
}

func defaultMountPoint(folder string) string { return path.Join("/mnt", path.Base(folder)) }

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	_, folder := steps.SplitHost(optionExport.Get(env))
	// The checks of the flags serve a typed answer too, so that it can be typed again.
	checked := func(key steps.Key[string]) func(string) error {
		return func(value string) error { return Step{}.Validate(env.WithSheet(key.Is(value).Over(env.Sheet))) }
	}
	switch alone := len(env.Hosts) == 1; {
	case alone && !steps.Peer.Asked(env) && !optionExport.Given(env):
		question := steps.PeerQuestion(text.T("With it, both ends are set up and the share is proved. Leave it empty to set up this end alone."))
		question.OnlyInPerson = true
		return question
	case !optionExport.Asked(env):
		return &steps.Question{
			Option: optionExport.Name, Form: steps.TypeText, Title: text.T("Folder to share"), Check: checked(optionExport),
			Help: text.T("Such as /tank/media. For one on the other host, write HOST:/tank/media."),
		}
	case folder == "" || result.Status == steps.Blocked:
		return nil
	case !optionMount.Asked(env):
		return &steps.Question{
			Option: optionMount.Name, Form: steps.TypeText, Title: text.T("Where the other host mounts it"), Check: checked(optionMount),
			Help: text.T("An empty folder, or a new one."), Default: []string{defaultMountPoint(folder)}, Recommended: true,
		}
	case !optionReadOnly.Asked(env) && !optionExport.Given(env):
		return &steps.Question{Option: optionReadOnly.Name, Form: steps.YesOrNo, Title: text.T("Share it read-only?"), Default: []string{"false"}}
	case alone && !optionFarAddress.Asked(env) && !farAddressOf(env).IsValid():
		question := &steps.Question{Option: optionFarAddress.Name, Form: steps.TypeText, Title: text.T("The other host's address on this link")}
		if likely, alone := likelyFarAddress(env); likely.IsValid() {
			question.Default, question.Recommended = []string{likely.String()}, alone
		}
		return question
	}
	return nil
}
