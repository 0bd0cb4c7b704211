package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const unwrittenGauge = "hongbao_unwritten_wins"

// awaitWritten returns once the server says that no deferred write lacks any win.
func awaitWritten(ctx context.Context, serverURL, apiKey string) error {
	for {
		value, err := readUnwritten(ctx, serverURL, apiKey)
		if err != nil {
			return fmt.Errorf("wait for %s to be 0: %w", unwrittenGauge, err)
		}
		if value == "0" {
			return nil
		}
		time.Sleep(scrapeInterval)
	}
}

func readUnwritten(ctx context.Context, serverURL, apiKey string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(serverURL, "/")+"/metrics", nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+apiKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("/metrics answered %s", response.Status)
	}
	text, err := io.ReadAll(response.Body)
	// A busy server leaves out a gauge that it could not read in time. The value is then empty.
	_, text, _ = bytes.Cut(text, []byte("\n"+unwrittenGauge+" "))
	value, _, _ := bytes.Cut(text, []byte("\n"))
	return string(value), err
}
