package packages_test

import (
	"io/fs"
	"net/netip"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestABlacklistedModuleThatTheLinkNeedsIsAnError(t *testing.T) {
	steptest.Each(t, map[string]string{"ipoib-not-loaded": "ib_ipoib", "verbs-not-loaded": "rdma_ucm"}, func(t *testing.T, module string) {
		here, peer := steptest.AddressedPair(t, "ib")
		peer.Modules[module] = false
		peer.Write("/etc/modprobe.d/site.conf", "blacklist "+module+"\n")
		steptest.On(t, here, peer).Doctor().Exits(1).Says(module+" is not loaded", "site.conf:1: blacklist "+module)
		steptest.On(t, here, peer).Fix().Exits(0).Blames()
	})
}

func TestDevicesThatOnlyRootMayOpenAreAWarning(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/etc/udev/rules.d/99-site.rules", "SUBSYSTEM==\"infiniband_verbs\", MODE=\"0600\"\n")
	for mode, codes := range map[fs.FileMode][]string{0o666: nil, 0o660: nil, 0o600: {"verbs-root-only"}} {
		h.Files["/dev/infiniband/uverbs0"] = fixtures.File{Mode: mode}
		if o := steptest.On(t, h).Doctor().Blames(codes...); len(codes) > 0 {
			o.Says("99-site.rules:1")
		}
	}
}

func TestAPortWithoutAnInterfaceHasNoneOfTheHostsAddresses(t *testing.T) {
	here, peer := steptest.AddressedPair(t, "ib")
	peer.Other[0].Addresses[0].Prefix = netip.MustParsePrefix("10.0.2.16/24")
	for _, h := range []*fixtures.Host{here, peer} {
		h.Modules["ib_ipoib"] = false
	}
	steptest.On(t, here, peer).Doctor().Blames("ipoib-not-loaded")
	steptest.On(t, here).Doctor().Blames("ipoib-not-loaded").NeverSays("10.0.2.")
}
