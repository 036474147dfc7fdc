package sqldb

import (
	"errors"
	"net/url"
	"strings"
)

// errBadURL never quotes the URL, which holds a password.
var errBadURL = errors.New("the database URL is not valid; write postgres://user:password@host:5432/name " +
	"or mysql://user:password@host:3306/name, with special characters in the password percent-encoded")

// parseURL refuses a URL whose password holds a bare "/", "?" or "#". Such a URL can still parse, with the user as
// its host and the password in its database's name, which errors quote.
func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Opaque != "" {
		return nil, errBadURL
	}
	// The "@" that should have ended the password then comes after the host. It is valid only in an option's value.
	_, afterScheme, _ := strings.Cut(text, "://")
	beforeOptions, options, _ := strings.Cut(afterScheme, "?")
	_, path, _ := strings.Cut(beforeOptions, "/")
	misplaced := strings.Contains(path, "@") || strings.Contains(parsed.Fragment, "@")
	for option := range strings.SplitSeq(options, "&") {
		name, value, _ := strings.Cut(option, "=")
		if strings.Contains(name, "@") || (strings.Contains(value, "@") && !mayHoldAt[name]) {
			misplaced = true
		}
	}
	if misplaced {
		return nil, errBadURL
	}
	return parsed, nil
}

// mayHoldAt lists the options whose value may hold an "@": names, secrets and paths.
var mayHoldAt = map[string]bool{
	"user": true, "password": true, "dbname": true, "host": true, "unix_socket": true, "application_name": true,
	"options": true, "passfile": true, "servicefile": true, "krbspn": true,
	"sslcert": true, "sslkey": true, "sslrootcert": true, "sslpassword": true,
}
