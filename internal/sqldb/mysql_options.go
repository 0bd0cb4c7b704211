package sqldb

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// tlsOfSSLMode translates the option of MySQL's own clients. The driver cannot check a CA without the host's name.
var tlsOfSSLMode = map[string]string{
	"DISABLED": "false", "PREFERRED": "preferred", "REQUIRED": "skip-verify",
	"VERIFY_CA": "true", "VERIFY_IDENTITY": "true",
}

// mysqlOptions reads the query of a URL.
func mysqlOptions(query string) (*mysql.Config, error) {
	options, err := url.ParseQuery(query)
	if err != nil {
		return nil, errors.New("they must look like ?name=value&name=value")
	}
	options.Del("serverTimezone") // JDBC's; sessions are in UTC, and times are stored as numbers
	if err := translateSSLMode(options); err != nil {
		return nil, err
	}
	if options.Has("strict") { // the driver would panic
		return nil, unknownOption("strict")
	}
	// The driver does not unescape its lists.
	config, err := mysql.ParseDSN("/?" + strings.NewReplacer("%2C", ",", "%3A", ":").Replace(options.Encode()))
	if err != nil {
		return nil, err
	}
	for name := range config.Params { // the driver would run SET name = value
		return nil, unknownOption(name)
	}
	return config, nil
}

func translateSSLMode(options url.Values) error {
	for _, name := range []string{"ssl-mode", "ssl_mode", "sslMode", "sslmode"} {
		if !options.Has(name) {
			continue
		}
		tls, known := tlsOfSSLMode[strings.ToUpper(options.Get(name))]
		if !known {
			return fmt.Errorf("%s must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY", name)
		}
		if options.Has("tls") {
			return fmt.Errorf("both tls and %s are given: keep one", name)
		}
		options.Del(name)
		options.Set("tls", tls)
	}
	return nil
}

func unknownOption(name string) error {
	return fmt.Errorf("unknown option %q: remove it. For TLS give tls=true, and a private CA in SSL_CERT_FILE", name)
}
