package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

// startProfile records the server's CPU for about that long. wait returns once the file is written.
func (l *lab) startProfile(ctx context.Context, s *server, length time.Duration) (wait func() error) {
	url := fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%d", s.pprofAddress, max(1, int(length.Seconds())))
	path := filepath.Join(l.Profile, l.label+"-"+s.name+".pprof")
	var group errgroup.Group
	group.Go(func() error { return download(ctx, url, path) })
	return group.Wait
}

func download(ctx context.Context, url, path string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s: %s", url, resp.Status, body)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, body, 0o600)
}
