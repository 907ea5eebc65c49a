package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// MaxDownloadSize is several times NVIDIA's MFT archive.
const MaxDownloadSize = 1 << 30

func download(ctx context.Context, op exec.Download, sink exec.Sink) error {
	const stallLimit = time.Minute
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stall := time.AfterFunc(stallLimit, func() { stop(text.Error("the server stopped sending")) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, op.URL, nil)
	if err == nil {
		err = onlyHTTPS(request, nil)
	}
	if err != nil {
		return err
	}
	response, err := (&http.Client{CheckRedirect: onlyHTTPS}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return text.Errorf("%s answered %s", op.URL, response.Status)
	}
	return replaceFile(op.To, 0o644, func(file io.Writer) error {
		const chunk = 256 << 10
		for total := int64(0); max(total, response.ContentLength) <= MaxDownloadSize; {
			n, err := io.CopyN(file, response.Body, chunk)
			total += n
			stall.Reset(stallLimit)
			progress := fmt.Sprintf("%d KiB", total>>10)
			if response.ContentLength > 0 {
				progress += fmt.Sprintf(" - %d%%", 100*total/response.ContentLength)
			}
			sink(exec.Line{Text: progress, Partial: err == nil})
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
		}
		return text.Errorf("the download is larger than the limit of %s", text.Size(MaxDownloadSize))
	})
}

func onlyHTTPS(request *http.Request, via []*http.Request) error {
	if request.URL.Scheme != "https" {
		return text.Errorf("%s is not an https address", request.URL.Redacted())
	}
	if len(via) >= 10 {
		return text.Error("too many redirects")
	}
	return nil
}
