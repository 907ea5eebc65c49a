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
	var progress transcript
	must(t, new(Machine).Apply(t.Context(), exec.Download{server.URL + "/moved", file}, progress.sink).Failed())
	equal(t, "progress", progress.lines, []string{"781 KiB - 100%"})
	equal(t, "it is whole", contentOf(file) == archive, true)

	put(t, file, "earlier")
	for url, reason := range map[string]string{
		server.URL + "/missing": "404", server.URL + "/cut": "unexpected EOF", server.URL + "/huge": "limit of 1 GiB",
		server.URL + "/loop": "too many redirects", server.URL + "/downgrade": "not an https address", plain.URL: "not an https address",
	} {
		failsWith(t, apply(t, exec.Download{url, file}).Failed(), reason)
		equal(t, "the earlier file is kept after "+reason, contentOf(file) == "earlier", true)
	}
}
