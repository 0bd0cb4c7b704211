package httpapi

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // the page and its style sheet
	"encoding/base64"
	"html/template"
	"net/http"
	"path"
	"sync"

	"github.com/gofiber/fiber/v3"
)

var (
	//go:embed reference.html
	referenceHTML string
	//go:embed reference.css
	referenceCSS string
)

// referenceRoute serves the OpenAPI document as a page. Its policy allows the page's own style sheet and nothing else.
func (s *Server) referenceRoute() route {
	styleHash := sha256.Sum256([]byte(referenceCSS))
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) +
		"'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	render := sync.OnceValues(s.renderReference)
	return route{
		method: http.MethodGet, path: "/docs", access: public, status: http.StatusOK, id: "getReference", summary: "Read this reference as a page",
		mediaType: fiber.MIMETextHTML,
		serve: func(c call) error {
			page, err := render()
			c.Set(fiber.HeaderContentType, fiber.MIMETextHTMLCharsetUTF8)
			c.Set(fiber.HeaderContentSecurityPolicy, policy)
			c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
			c.Response().SetBodyRaw(page)
			return err
		},
	}
}

func (s *Server) renderReference() ([]byte, error) {
	page, err := template.New("reference").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(referenceCSS) }, //nolint:gosec // embedded at build time
		"spans":  codeSpans,
		"pretty": prettyExample,
		"base":   path.Base,
	}).Parse(referenceHTML)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = page.Execute(&text, newReference(s.document()))
	return text.Bytes(), err
}
