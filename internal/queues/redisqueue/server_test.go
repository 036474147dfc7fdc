//go:build stacks

package redisqueue

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

func ping(t *testing.T, url, dir string) error {
	server, err := Open(url, dir, config.Block{})
	if err != nil {
		return err
	}
	_, err = server.Do(t.Context(), "PING")
	return err
}

func TestServersThatCannotBeUsedAreNamed(t *testing.T) {
	guarded := redistest.Start(t)
	guarded.User("operator", "s3cret", redistest.ReadOnly)
	guarded.Do("CONFIG", "SET", "requirepass", "s3cret")
	clusterPort := strconv.Itoa(testkit.FreePort(t))
	for url, want := range map[string]string{
		redistest.Start(t, "--cluster-enabled", "yes", "--cluster-port", clusterPort).URL: "Redis Cluster",
		redistest.Start(t, "--replicaof", "127.0.0.1", strconv.Itoa(guarded.Port)).URL:    "a replica",
		guarded.URL: "password is wrong or missing",
		"redis://operator:not-s3cret@" + guarded.Address: "password is wrong or missing",
	} {
		err := ping(t, url, "")
		if _, inConfiguration := errors.AsType[*config.Error](err); !inConfiguration ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := ping(t, "redis://s3cret@"+guarded.Address, ""); err != nil {
		t.Errorf("with a password and no user: %v", err)
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	proxy := redistest.Start(t).Proxy()
	proxy.Silence(true)
	if err := ping(t, proxy.URL, ""); !errors.Is(err, queues.ErrBrokerUnreadable) || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("got %v", err)
	}
}

// writeCertificate makes cert.pem and key.pem, for 127.0.0.1.
func writeCertificate(t *testing.T, dir string) {
	public, private, keyErr := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, certificateErr := x509.CreateCertificate(nil, template, template, public, private)
	key, marshalErr := x509.MarshalPKCS8PrivateKey(private)
	write := func(name, kind string, data []byte) error {
		return os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600)
	}
	err := errors.Join(keyErr, certificateErr, marshalErr,
		write("cert.pem", "CERTIFICATE", certificate), write("key.pem", "PRIVATE KEY", key))
	if err != nil {
		t.Fatal(err)
	}
}

func TestTLSIsVerified(t *testing.T) {
	dir := t.TempDir()
	writeCertificate(t, dir)
	port := strconv.Itoa(testkit.FreePort(t))
	redistest.Start(t, "--tls-port", port, "--tls-auth-clients", "no",
		"--tls-cert-file", filepath.Join(dir, "cert.pem"), "--tls-key-file", filepath.Join(dir, "key.pem"))
	url := "rediss://127.0.0.1:" + port
	if err := ping(t, url+"?ca_file=cert.pem", dir); err != nil {
		t.Errorf("with its certificate: %v", err)
	}
	if err := ping(t, url, dir); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("without its certificate: %v", err)
	}
}
