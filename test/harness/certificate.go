package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"hongbao/internal/testenv"
)

// Certificate is the PEM files of a server on 127.0.0.1, and of the private CA that signed it.
type Certificate struct{ CA, Cert, Key string }

// NewCertificate makes a new CA too.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	dir := t.TempDir()
	write := func(name, kind string, der []byte, err error) string {
		testenv.Require(t, err)
		path := filepath.Join(dir, name)
		testenv.Require(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	draft := func(name string) (*x509.Certificate, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		testenv.Require(t, err)
		return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}, key
	}
	ca, caKey := draft("CA " + rand.Text())
	ca.IsCA, ca.BasicConstraintsValid, ca.KeyUsage = true, true, x509.KeyUsageCertSign
	leaf, key := draft("store")
	leaf.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}

	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	leafDER, leafErr := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return Certificate{
		CA:   write("ca.pem", "CERTIFICATE", caDER, caErr),
		Cert: write("cert.pem", "CERTIFICATE", leafDER, leafErr),
		Key:  write("key.pem", "PRIVATE KEY", keyDER, keyErr),
	}
}
