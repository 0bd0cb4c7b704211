package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"hongbao/internal/load"
)

const consolePoll = 2 * time.Second

// measureConsole holds single grabs while a console is open against the same without one, each on a fresh server.
func measureConsole(ctx context.Context, l *lab) ([]figure, error) {
	opts := l.loadOptions(load.Hot)
	return l.onEachSetup(ctx, func(plain *server) ([]figure, error) {
		without, err := l.load(ctx, plain, opts, nil)
		if plain.stop(); err != nil {
			return nil, err
		}
		s, err := l.startHongbao(ctx, setup(plain.name))
		if err != nil {
			return nil, err
		}
		defer s.stop()
		jar, _ := cookiejar.New(nil) // never fails
		browser := console{&http.Client{Jar: jar}, s.url}
		if err := browser.call(ctx, http.MethodPost, "/setup", fmt.Sprintf(`{"link":%q,"name":"bench","password":%q}`, s.setUpToken, s.apiKey)); err != nil {
			return nil, err
		}
		watching, closeConsole := context.WithCancel(ctx)
		var watcher errgroup.Group
		watcher.Go(func() error { return browser.watch(ctx, watching.Done()) })
		with, err := l.load(ctx, s, opts, nil)
		closeConsole()
		return []figure{
			{unit: "wins/s", value: with.WinRate(), against: "no console", baseline: without.WinRate(), target: atLeast(0.95)},
		}, errors.Join(err, watcher.Wait())
	})
}

// console stands in for an operator's browser.
type console struct {
	client *http.Client
	url    string
}

func (c console) watch(ctx context.Context, closed <-chan struct{}) error {
	for ticks := time.Tick(consolePoll); ; {
		if err := c.call(ctx, http.MethodGet, "/stats", ""); err != nil {
			return err
		}
		select {
		case <-ticks:
		case <-closed:
			return nil
		}
	}
}

func (c console) call(ctx context.Context, method, path, body string) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+"/console/api"+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("X-Hongbao-Console", "1")
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the console's %s: %s", path, answer)
	}
	return err
}
