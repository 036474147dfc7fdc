package sqldb

import (
	"errors"
	"testing"
)

func TestAPasswordThatBreaksTheURLIsRefusedUnquoted(t *testing.T) {
	for _, scheme := range []string{"postgres", "mysql"} {
		for _, password := range []string{"/hunter2", "12/hunter2", "a/hunter2", "12?hunter2", "12?a=hunter2", "12#hunter2", "a@b/hunter2"} {
			if _, err := Open(scheme + "://me:" + password + "@localhost/shop"); !errors.Is(err, errBadURL) {
				t.Errorf("%s with %s: %v", scheme, password, err)
			}
		}
		for _, rest := range []string{"me:12%2Fhunter2@localhost/shop", "me:a@b@localhost/shop", "localhost/a%40b?user=me@server"} {
			db, err := Open(scheme + "://" + rest)
			if err != nil {
				t.Fatalf("%s: %v", rest, err)
			}
			db.Close()
		}
	}
}
