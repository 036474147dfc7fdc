package desk

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/time/rate"
)

const (
	maxPasswordFileBytes = 1 << 20
	// checksPerSecond bounds guessing, and the time that strangers can make the desk spend on bcrypt.
	checksPerSecond = 5
	checkPatience   = 10 * time.Second
)

// Passwords is a file as "htpasswd -B" writes it: on each line a name, a colon and a bcrypt hash.
type Passwords struct {
	hashes map[string][]byte
	// decoy is checked for a name that is not listed, which then takes as long as one that is.
	decoy []byte
	pace  *rate.Limiter
	// accepted holds a digest of each right name and password. bcrypt is too slow to run for every page.
	accepted sync.Map
}

// ReadPasswords refuses the whole file if one line is wrong. Its errors never quote a line.
func ReadPasswords(file io.Reader) (*Passwords, error) {
	decoded := transform.NewReader(io.LimitReader(file, maxPasswordFileBytes+1), unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(decoded)
	if err != nil {
		return nil, err
	}
	if len(data) > maxPasswordFileBytes {
		return nil, errors.New("it is larger than 1 MiB")
	}
	p := &Passwords{hashes: map[string][]byte{}, pace: rate.NewLimiter(checksPerSecond, checksPerSecond)}
	for i, line := range strings.Split(string(data), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, hash, _ := strings.Cut(line, ":")
		if _, err := bcrypt.Cost([]byte(hash)); err != nil || name == "" {
			return nil, fmt.Errorf(`line %d is not a name with a bcrypt hash; write it with "htpasswd -B FILE NAME"`, i+1)
		}
		p.hashes[name] = []byte(hash)
		p.decoy = []byte(hash)
	}
	if len(p.hashes) == 0 {
		return nil, errors.New(`it names nobody; add a line with "htpasswd -B FILE NAME"`)
	}
	return p, nil
}

func (p *Passwords) accepts(ctx context.Context, name, password string) bool {
	digest := sha256.Sum256([]byte(name + ":" + password))
	if _, known := p.accepted.Load(digest); known {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	if p.pace.Wait(ctx) != nil {
		return false
	}
	hash, listed := p.hashes[name]
	if !listed {
		hash = p.decoy
	}
	if bcrypt.CompareHashAndPassword(hash, []byte(password)) != nil || !listed {
		return false
	}
	p.accepted.Store(digest, true)
	return true
}
