package amqpqueue

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// maxNameBytes is the longest name of a queue or of a virtual host that AMQP can carry.
const maxNameBytes = 255

// Address says where a virtual host is, and how to enter it.
type Address struct {
	Host           string // with its port
	VirtualHost    string
	User, Password string
	TLS            bool
	// CAFile holds the certificates to trust, in place of the system's. CertFile and KeyFile are the client's own.
	CAFile, CertFile, KeyFile string
}

// ParseURL reads amqp://[user:password@]host[:port][/vhost], or amqps:// for TLS. Its errors never quote the URL.
func ParseURL(text string) (Address, error) {
	address, rest, options, err := ParseServer(text)
	if err != nil {
		return address, err
	}
	if len(rest) > 0 {
		return address, errors.New("the URL's path must be only the virtual host; write a / in its name as %2f")
	}
	files := map[string]*string{"ca_file": &address.CAFile, "cert_file": &address.CertFile, "key_file": &address.KeyFile}
	for name := range options {
		if files[name] == nil || !address.TLS {
			return address, errors.New("the only options of a RabbitMQ URL are ca_file, cert_file and key_file, " +
				"and they need amqps://")
		}
		*files[name] = options.Get(name)
	}
	return address, nil
}

// ParseServer reads a URL up to its virtual host. It also returns the rest of the path and the options,
// to which some frameworks give a meaning of their own.
func ParseServer(text string) (address Address, rest []string, options url.Values, err error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil, parsed.User == nil && strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@"):
		return address, nil, nil,
			errors.New("the RabbitMQ URL cannot be read; percent-encode any / # ? @ or % in its password")
	case parsed.Scheme != "amqp" && parsed.Scheme != "amqps", parsed.Hostname() == "":
		return address, nil, nil, errors.New("write the RabbitMQ URL as amqp://host:5672/vhost, or amqps:// for TLS")
	case strings.Contains(parsed.Host, ","):
		return address, nil, nil, errors.New("the RabbitMQ URL lists several hosts; give one node, or a load balancer")
	}
	address = Address{TLS: parsed.Scheme == "amqps", User: "guest", Password: "guest"}
	port := "5672"
	if address.TLS {
		port = "5671"
	}
	address.Host = net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), port))
	if parsed.User != nil {
		address.User = parsed.User.Username()
		address.Password, _ = parsed.User.Password()
	}
	steps := strings.Split(strings.Trim(cmp.Or(parsed.RawPath, parsed.EscapedPath()), "/"), "/")
	virtualHost, _ := url.PathUnescape(steps[0]) // Parse has checked it
	address.VirtualHost = cmp.Or(virtualHost, "/")
	return address, steps[1:], parsed.Query(), nil
}

// tlsConfig reads the address's files. A relative one is read from dir.
func (a Address) tlsConfig(dir string) (*tls.Config, error) {
	inDir := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	host, _, _ := net.SplitHostPort(a.Host)
	settings := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		certificates, err := os.ReadFile(inDir(a.CAFile))
		if err != nil {
			return nil, fmt.Errorf("the certificates for RabbitMQ cannot be read: %w", err)
		}
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", inDir(a.CAFile))
		}
	}
	if a.CertFile != "" {
		own, err := tls.LoadX509KeyPair(inDir(a.CertFile), inDir(cmp.Or(a.KeyFile, a.CertFile)))
		if err != nil {
			return nil, fmt.Errorf("the client's certificate for RabbitMQ cannot be read: %w", err)
		}
		settings.Certificates = []tls.Certificate{own}
	}
	return settings, nil
}
