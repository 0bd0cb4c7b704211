package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// NewSentinelOverTLS starts a sentinel with a certificate for localhost, and a master with one for masterName.
// The sentinel calls the master 127.0.0.1. caFile trusts both.
func NewSentinelOverTLS(t testing.TB, masterName string) (url, caFile string) {
	t.Helper()
	masterArgs, masterCertificate := serveTLS(t, masterName)
	sentinelArgs, sentinelCertificate := serveTLS(t, "localhost")
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	Require(t, os.WriteFile(caFile, append(masterCertificate, sentinelCertificate...), 0o600))

	masterPort, err := FreePort()
	Require(t, err)
	master := NewRedis(t, append(masterArgs, "--tls-port", masterPort)...)
	s, err := newServer(master.program)
	Require(t, err)
	t.Cleanup(s.Stop)
	config := fmt.Appendf(nil, "bind 127.0.0.1\nport 0\ntls-port %s\ntls-replication yes\ntls-ca-cert-file %q\n"+
		"sentinel monitor %s 127.0.0.1 %s 1\n", s.port, caFile, MasterSet, masterPort)
	Require(t, os.WriteFile(s.path("sentinel.conf"), config, 0o600))
	s.args = append([]string{s.path("sentinel.conf"), "--sentinel"}, sentinelArgs...)
	s.readyLine = "+monitor master"
	Require(t, s.Restart())
	return "rediss://localhost:" + s.port + "?master_set=" + MasterSet, caFile
}

// serveTLS makes a self-signed certificate, and the options with which a Redis presents it.
func serveTLS(t testing.TB, host string) (args []string, certificate []byte) {
	t.Helper()
	draft := &x509.Certificate{
		Subject:   pkix.Name{CommonName: rand.Text()},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	if ip := net.ParseIP(host); ip != nil {
		draft.IPAddresses = []net.IP{ip}
	} else {
		draft.DNSNames = []string{host}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Require(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	Require(t, err)
	der, err := x509.CreateCertificate(rand.Reader, draft, draft, key.Public(), key)
	Require(t, err)
	certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	both := append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), certificate...)
	file := filepath.Join(t.TempDir(), "server.pem")
	Require(t, os.WriteFile(file, both, 0o600))
	return []string{"--tls-cert-file", file, "--tls-key-file", file, "--tls-auth-clients", "no"}, certificate
}
