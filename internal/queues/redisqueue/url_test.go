package redisqueue

import (
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for text, want := range map[string]Address{
		"redis://cache":                    {Host: "cache:6379"},
		" redis://:s%2F3@cache:1/2/\n":     {Host: "cache:1", Database: 2, Password: "s/3"},
		"redis://s3cret@[::1]":             {Host: "[::1]:6379", Password: "s3cret"},
		"rediss://u:p@cache?ca_file=c.pem": {Host: "cache:6379", User: "u", Password: "p", TLS: true, CAFile: "c.pem"},
	} {
		if got, err := ParseURL(text); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadURLsAreExplainedAndNeverQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "redis://host:6379",
		"cache:6379":                 "redis://host:6379",
		"http://u:s3cret@cache":      "redis://host:6379",
		"redis://u:s3cret/x@cache":   "percent-encode",
		"redis://u:12/s3cret@cache":  "percent-encode",
		"redis://u:12#s3cret@cache":  "percent-encode",
		"redis://u:12?s3cret@cache":  "percent-encode",
		"redis://s3cret/x@cache":     "percent-encode",
		"redis://u:s3cret@cache/two": "number of a Redis database",
		"redis://cache?auth=s3cret":  "only option",
		"redis://a:1,b:2":            "Redis Cluster",
	} {
		if _, err := ParseURL(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add("rediss://u:p@cache:1/2?ca_file=c.pem")
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseURL(text); err == nil && (address.Database < 0 || strings.Contains(address.Host, "@")) {
			t.Errorf("%q gave %+v", text, address)
		}
	})
}
