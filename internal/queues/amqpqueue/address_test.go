package amqpqueue

import (
	"fmt"
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"amqp://mq":                           "guest at mq:5672 in /",
		" amqp://u:s3cret@mq:1/ ":             "u at mq:1 in /",
		"amqp://mq/%2f":                       "guest at mq:5672 in /",
		"amqps://u:s3cret@mq/a%2Fb?ca_file=c": "u at mq:5671 in a/b",
		"amqp://mq/shop/messages":             "only the virtual host",
		"amqp://mq?ca_file=c":                 "need amqps://",
		"amqp://u:s3cret/@mq":                 "percent-encode",
		"amqp://u:1#s3cret@mq":                "percent-encode",
		"amqp://a,b":                          "several hosts",
		"mq:5672":                             "amqp://host",
	} {
		address, err := ParseURL(text)
		got := fmt.Sprint(address.User, " at ", address.Host, " in ", address.VirtualHost)
		if err != nil {
			got = err.Error()
		}
		if (err == nil && got != want) || !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add("amqps://u:p@mq:1/%2f?ca_file=c")
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseURL(text); err == nil && (address.VirtualHost == "" || address.Host == "") {
			t.Errorf("%q gave %+v", text, address)
		}
	})
}
