package local

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestDownload(t *testing.T) {
	archive := strings.Repeat("archive ", 100_000)
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("plain http was used") }))
	defer plain.Close()
	promise := func(length int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(length))
			_, _ = io.WriteString(w, archive)
		}
	}
	routes := http.NewServeMux()
	routes.Handle("/whole", promise(len(archive)))
	routes.Handle("/cut", promise(len(archive)+1))
	routes.Handle("/huge", promise(MaxDownloadSize+1))
	for from, to := range map[string]string{"/moved": "/whole", "/loop": "/loop", "/downgrade": plain.URL} {
		routes.Handle(from, http.RedirectHandler(to, http.StatusFound))
	}
	server := httptest.NewTLSServer(routes)
	defer server.Close()
	usual := http.DefaultTransport
	defer func() { http.DefaultTransport = usual }()
	http.DefaultTransport = server.Client().Transport

	file := filepath.Join(t.TempDir(), "new", "mft.tgz")
	var progress exectest.Transcript
	check.Must(t, new(Machine).Apply(t.Context(), exec.Download{URL: server.URL + "/moved", To: file}, progress.Sink).Failed())
	check.Equal(t, "progress", progress.Lines, []string{"781 KiB - 100%"})
	check.Equal(t, "it is whole", exectest.ContentOf(file) == archive, true)

	exectest.Put(t, file, "earlier")
	for url, reason := range map[string]string{
		server.URL + "/missing": "404", server.URL + "/cut": "unexpected EOF", server.URL + "/huge": "limit of 1 GiB",
		server.URL + "/loop": "too many redirects", server.URL + "/downgrade": "not an https address", plain.URL: "not an https address",
	} {
		check.FailsWith(t, apply(t, exec.Download{URL: url, To: file}).Failed(), reason)
		check.Equal(t, "the earlier file is kept after "+reason, exectest.ContentOf(file) == "earlier", true)
	}
}
