// Package web serves the pages that are embedded in the binary. They need no build step and no other origin.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"
)

//go:embed static
var static embed.FS

// The machine's own table of types is not used, since on some it calls JavaScript plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml", ".txt": "text/plain; charset=utf-8",
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors "

// Config says which pages exist, and who may frame them.
type Config struct {
	Playground bool
	// Embedders are the origins that may put the packet and rain pages in a frame.
	Embedders []string
}

// Mount adds the pages and their files.
func Mount(app *fiber.App, config Config) error {
	framed, alone := strings.Join(append([]string{"'self'"}, config.Embedders...), " "), "'none'"
	app.Get("/p/:id", serve("static/packet/index.html", framed))
	app.Get("/r/:id", serve("static/rain/index.html", framed))
	app.Get("/console", serve("static/console/index.html", alone))
	if config.Playground {
		app.Get("/playground", serve("static/playground/index.html", alone))
	}
	files := map[string]fiber.Handler{}
	app.Get("/static/*", func(c fiber.Ctx) error {
		if file := files[c.Path()]; file != nil {
			return file(c)
		}
		return fiber.ErrNotFound
	})
	return fs.WalkDir(static, "static", func(name string, _ fs.DirEntry, err error) error {
		kind := path.Ext(name)
		if contentTypes[kind] != "" && kind != ".html" && (config.Playground || !strings.HasPrefix(name, "static/playground/")) {
			files["/"+name] = serve(name, alone)
		}
		return err
	})
}

type file struct {
	plain, gzipped []byte
	tag            string
}

func serve(name, frameAncestors string) fiber.Handler {
	load := sync.OnceValues(func() (file, error) {
		plain, err := static.ReadFile(name)
		sum := sha256.Sum256(plain)
		return file{plain, fasthttp.AppendGzipBytesLevel(nil, plain, fasthttp.CompressBestCompression), `W/"` + hex.EncodeToString(sum[:12]) + `"`}, err
	})
	return func(c fiber.Ctx) error {
		f, err := load()
		if err != nil {
			return err
		}
		c.Set(fiber.HeaderContentType, contentTypes[path.Ext(name)])
		c.Set(fiber.HeaderContentSecurityPolicy, policy+frameAncestors)
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		c.Set(fiber.HeaderReferrerPolicy, "same-origin")
		c.Set(fiber.HeaderCacheControl, "no-cache") // asked again each time, so that an upgrade never mixes old and new files
		c.Set(fiber.HeaderVary, fiber.HeaderAcceptEncoding)
		c.Set(fiber.HeaderETag, f.tag)
		switch {
		case c.Get(fiber.HeaderIfNoneMatch) == f.tag:
			c.Status(fiber.StatusNotModified)
		case c.Request().Header.HasAcceptEncoding("gzip"):
			c.Set(fiber.HeaderContentEncoding, "gzip")
			c.Response().SetBodyRaw(f.gzipped)
		default:
			c.Response().SetBodyRaw(f.plain)
		}
		return nil
	}
}
