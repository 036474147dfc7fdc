package daemon

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/reprise/reprise/internal/config"
)

// tolerance is how far a signed timestamp may be from this machine's clock, either way.
const tolerance = 5 * time.Minute

var (
	errForged = errors.New("the signature is missing or matches no secret")
	errStale  = errors.New("the timestamp is missing or more than 5 minutes from now")
)

// verify checks a request's signature, then its timestamp, against each of a source's secrets.
func verify(source *config.Webhook, header http.Header, body []byte, now time.Time) error {
	var timestamp string
	var signedBy func(secret string) bool
	switch source.Scheme {
	case config.SchemeStandard:
		timestamp = header.Get(standardwebhooks.HeaderWebhookTimestamp)
		signedBy = func(secret string) bool {
			key, err := standardwebhooks.NewWebhook(secret)
			return err == nil && key.VerifyIgnoringTimestamp(body, header) == nil
		}
	case config.SchemeStripe:
		var signatures []string
		for pair := range strings.SplitSeq(header.Get("Stripe-Signature"), ",") {
			switch name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); name {
			case "t":
				timestamp = value
			case "v1":
				signatures = append(signatures, value)
			}
		}
		signedBy = hmacOf(timestamp+".", body, signatures)
	default:
		prefix := ""
		if source.TimestampHeader != "" {
			timestamp = header.Get(source.TimestampHeader)
			prefix = timestamp + "."
		}
		signedBy = hmacOf(prefix, body, header.Values(source.Header))
	}
	if !slices.ContainsFunc(source.Secrets, signedBy) {
		return errForged
	}
	if source.Scheme == config.SchemeHMAC && source.TimestampHeader == "" {
		return nil
	}
	seconds, err := strconv.ParseInt(timestamp, 10, 40)
	if err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > tolerance {
		return errStale
	}
	return nil
}

// hmacOf accepts an HMAC-SHA256 in hex or base64, with or without "sha256=" before it.
func hmacOf(prefix string, body []byte, signatures []string) func(secret string) bool {
	return func(secret string) bool {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(prefix))
		mac.Write(body)
		want := mac.Sum(nil)
		return slices.ContainsFunc(signatures, func(text string) bool {
			text = strings.TrimPrefix(text, "sha256=")
			decode := base64.StdEncoding.DecodeString
			if len(text) == hex.EncodedLen(sha256.Size) {
				decode = hex.DecodeString
			}
			got, err := decode(text)
			return err == nil && hmac.Equal(got, want)
		})
	}
}

// sign adds the Standard Webhooks headers, with one signature for each secret.
func sign(header http.Header, secrets []string, id string, body []byte, now time.Time) error {
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		key, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return err
		}
		signatures[i], err = key.Sign(id, now, body)
		if err != nil {
			return err
		}
	}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}
