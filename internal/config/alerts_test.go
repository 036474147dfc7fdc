package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
)

func TestAlertsHaveDefaults(t *testing.T) {
	for _, text := range []string{"", "alerts:\n", "alerts: {owner: on-call}\n"} {
		c, err := config.Parse([]byte(relayHead + text))
		if err != nil || c.Alerts.FinalErrors != 50 || time.Duration(c.Alerts.CheckEvery) != 30*time.Second {
			t.Errorf("%q: %+v, %v", text, c, err)
		}
	}
}

func TestAlertMistakesNameTheirLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"alerts: {webhook: hooks.test/hush}": "http or https URL",
		"alerts: {outbox_ago: 5m}":           `did you mean "outbox_age"`,
		"alerts: {final_errors: 0}":          "1 or more",
	} {
		_, err := config.Parse([]byte(relayHead + text))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 3") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
