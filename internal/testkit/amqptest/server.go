// Package amqptest gives tests a real RabbitMQ on loopback. It takes seconds to start, so the tests of
// one package share it, each with queues of its own.
package amqptest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/testkit"
)

// version is the one that .ci/run installs. From 4.0, a quorum queue has a delivery limit by default.
const version = "4.2.5"

// The users. Looker and Operator have the rights that the manual gives. All have the same Password.
const (
	Application = "application"
	Looker      = "looker"
	Operator    = "operator"
	Password    = "test-only-amqp-password"
)

// watchdog runs the server until its standard input closes, which happens when the tests end in any way.
const watchdog = `exec >"$HOME/output" 2>&1
	epmd </dev/null & names=$!
	until epmd -names; do sleep 0.05; done
	"$1" </dev/null & server=$!
	read -r _; kill $server; wait $server; kill $names; rm -rf "$HOME"`

// server is the package's one RabbitMQ.
type server struct {
	address, tlsAddress, dir string
	connection               *amqp.Connection
	lifeline                 io.Closer
}

var shared struct {
	sync.Mutex
	*server
}

func sharedServer(t testing.TB) *server {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = start(t)
	}
	return shared.server
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB) *server {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	installed := filepath.Join(cache, "reprise-ci", "rabbitmq-"+version)
	program := filepath.Join(installed, "lib", "rabbitmq", "sbin", "rabbitmq-server")
	if _, err := os.Stat(program); err != nil {
		t.Skipf("RabbitMQ is not installed; .ci/run installs conda-forge's rabbitmq-server in %s", installed)
	}
	port := func() string { return strconv.Itoa(testkit.FreePort(t)) }
	s := &server{address: "127.0.0.1:" + port(), tlsAddress: "127.0.0.1:" + port()}
	s.dir, err = os.MkdirTemp("", "rabbitmq")
	must(t, err)
	s.writeSettings(t)
	command := exec.Command("sh", "-c", watchdog, "sh", program)
	command.Dir = s.dir
	command.Env = append(os.Environ(),
		"PATH="+filepath.Join(installed, "bin")+":"+os.Getenv("PATH"),
		"HOME="+s.dir,
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT="+port(),
		"ERL_AFLAGS=-kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_DIST_PORT="+port(),
		"RABBITMQ_NODENAME=test@localhost",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 2 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_CONFIG_FILE="+filepath.Join(s.dir, "rabbitmq.conf"),
		"RABBITMQ_CONF_ENV_FILE="+filepath.Join(s.dir, "env"),
		"RABBITMQ_ENABLED_PLUGINS_FILE="+filepath.Join(s.dir, "plugins"),
		"RABBITMQ_LOG_BASE="+filepath.Join(s.dir, "log"),
		"RABBITMQ_MNESIA_BASE="+filepath.Join(s.dir, "data"))
	s.lifeline, err = command.StdinPipe()
	must(t, err)
	must(t, command.Start())
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		s.connection, err = amqp.Dial(urlAt("amqp", Application, s.address))
		if err == nil {
			return s
		}
		if time.Now().After(deadline) {
			output, _ := os.ReadFile(filepath.Join(s.dir, "output"))
			_ = s.lifeline.Close()
			t.Fatalf("RabbitMQ did not start: %v\n%s", err, output)
		}
	}
}

func urlAt(scheme, user, address string) string {
	return scheme + "://" + user + ":" + Password + "@" + address + "/%2f"
}

const settings = `listeners.tcp.1 = %s
listeners.ssl.1 = %s
ssl_options.certfile = %[3]s/certificate.pem
ssl_options.keyfile = %[3]s/key.pem
ssl_options.verify = verify_none
ssl_options.fail_if_no_peer_cert = false
definitions.import_backend = local_filesystem
definitions.local.path = %[3]s/definitions.json
`

const definitions = `{
	"vhosts": [{"name": "/"}],
	"users": [
		{"name": "application", "password_hash": %[1]q, "tags": []},
		{"name": "looker", "password_hash": %[1]q, "tags": []},
		{"name": "operator", "password_hash": %[1]q, "tags": []}],
	"permissions": [
		{"user": "application", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"},
		{"user": "looker", "vhost": "/", "configure": "^$", "write": "^$", "read": "^$"},
		{"user": "operator", "vhost": "/", "configure": "^$", "write": "^amq\\.default$", "read": "\\.dead$"}]}`

func (s *server) writeSettings(t testing.TB) {
	const salt = "salt"
	hash := sha256.Sum256([]byte(salt + Password))
	certificate, key := selfSigned(t)
	for name, content := range map[string]string{
		"rabbitmq.conf":    fmt.Sprintf(settings, s.address, s.tlsAddress, s.dir),
		"definitions.json": fmt.Sprintf(definitions, base64.StdEncoding.EncodeToString(append([]byte(salt), hash[:]...))),
		"certificate.pem":  certificate,
		"key.pem":          key,
		"plugins":          "[].",
		"env":              "",
	} {
		must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	}
}

func selfSigned(t testing.TB) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotAfter:     time.Now().Add(24 * time.Hour),
		IPAddresses:  []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}))
}
