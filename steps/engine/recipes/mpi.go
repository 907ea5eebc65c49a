package recipes

import (
	"fmt"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

func mpi() topic {
	return topic{name: "mpi", title: text.T("Open MPI over UCX"), unready: lacksVerbs, write: writeMPI}
}

func writeMPI(l link) ([]string, []Part) {
	notes := []string{mpirunNote(), text.T("Users other than root also need `ulimit -l` to be unlimited.")}
	if l.hasMlx4() {
		notes = append(notes, text.T("ConnectX-3 and older cards have only UCX's plain transports, such as rc_verbs; dc and rc_mlx5 need a later card."))
	}
	far := l.script(true, text.T("install Open MPI"), nil)
	far.installMPI()

	s := l.script(false, text.T("run a program on both hosts"), nil)
	s.choose("PROGRAM='python3 -m mpi4py.bench ringtest -n 1048576 -l 1000'", text.T("PROGRAM is any MPI program, with its arguments."))
	s.needFarRank()
	s.installMPI()
	s.explain(text.T("Proof: UCX_TLS leaves out TCP, so this runs over RDMA or fails. Its log names rc_verbs or rc_mlx5."))
	s.mpirun(l.ucxSettings, "--mca", "pml", "ucx")
	return notes, []Part{far.part(), s.part()}
}

// installMPI leaves Red Hat's to the user, who has to load it as an environment module.
func (s *script) installMPI() {
	s.install(tool{program: "mpirun", debian: "openmpi-bin"})
	s.installUnless(`python3 -c 'import mpi4py' 2>/dev/null`, tool{program: "mpi4py", debian: "python3-mpi4py"})
}

func (l link) ucxSettings(e end) []string {
	settings := []string{"UCX_NET_DEVICES=" + e.devices(), "UCX_TLS=rc,sm,self", "UCX_LOG_LEVEL=info"}
	if key := l.near.partition(); key != 0 {
		settings = append(settings, fmt.Sprintf("UCX_IB_PKEY=%#x", key))
	}
	return settings
}

func (l link) hasMlx4() bool {
	for _, e := range l.ends() {
		if e.port.Card.Model.Family == probe.Mlx4 {
			return true
		}
	}
	return false
}
