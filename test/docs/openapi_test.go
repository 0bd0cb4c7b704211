//go:build unix

package docs

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const generator = "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen"

// These go into a temporary module, so that they stay out of go.mod.
var pinned = []string{generator + "@v2.9.0", "github.com/oapi-codegen/runtime@v1.9.1", "github.com/getkin/kin-openapi/openapi3@v0.153.0"}

func get(t *testing.T, url string) (string, http.Header) {
	t.Helper()
	response, err := http.Get(url)
	testenv.Require(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Require(t, err)
	want(t, url, response.StatusCode, http.StatusOK)
	return string(body), response.Header
}

func TestDocumentIsValidAndItsGeneratedClientSendsAndGrabs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Require(t, os.CopyFS(dir, os.DirFS("testdata/generated")))
	goCommand := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOFLAGS=-mod=mod", "HONGBAO_API_KEY="+harness.APIKey)
		return cmd
	}
	output(t, goCommand("mod", "init", "generated"))
	if text, err := goCommand(append([]string{"get"}, pinned...)...).CombinedOutput(); err != nil {
		testenv.Require(t, fmt.Errorf("oapi-codegen %w, and cannot be fetched: %s", testenv.ErrNotInstalled, text))
	}
	node := harness.Embedded.New(t).Serve(t)
	document, _ := get(t, node.URL+"/openapi.json")
	testenv.Require(t, os.WriteFile(filepath.Join(dir, "openapi.json"), []byte(document), 0o600))

	output(t, goCommand("run", generator, "-generate", "types,client", "-package", "main", "-o", "client.go", "openapi.json"))
	want(t, "the grab", output(t, goCommand("run", ".", node.URL)), "bob won 888")
}

func TestReferencePageShowsEveryOperationAndLoadsNothing(t *testing.T) {
	t.Parallel()
	node := harness.Embedded.New(t).Serve(t)
	text, _ := get(t, node.URL+"/openapi.json")
	page, header := get(t, node.URL+"/docs")

	var document struct {
		Paths, Webhooks map[string]map[string]struct{ OperationID string }
	}
	testenv.Require(t, json.Unmarshal([]byte(text), &document))
	document.Paths["the webhook"] = document.Webhooks["events"]
	for path, operations := range document.Paths {
		want(t, path+" has operations", len(operations) > 0, true)
		for _, operation := range operations {
			want(t, "articles on "+operation.OperationID, strings.Count(page, `<article id="`+operation.OperationID+`">`), 1)
		}
	}
	for _, link := range regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		if link[1] != "openapi.json" {
			want(t, "targets of "+link[0], strings.Count(page, ` id="`+strings.TrimPrefix(link[1], "#")+`"`), 1)
		}
	}
	want(t, "scripts", strings.Count(page, "<script"), 0)
	style := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]))
	policy := strings.Split(header.Get("Content-Security-Policy"), "; ")
	for _, rule := range []string{"default-src 'none'", "style-src 'sha256-" + base64.StdEncoding.EncodeToString(style[:]) + "'"} {
		want(t, rule, slices.Contains(policy, rule), true)
	}
}
