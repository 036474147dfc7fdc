package daemon

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestASilentCheckDoesNotChangeTheResultOfTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), checkTimeout)
		defer cancel()
		stuck := errors.New("stuck")
		results := runChecks(ctx, []check{
			{"silent", func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			}},
			{"healthy", context.Context.Err},
			{"stuck", func(context.Context) error { return stuck }},
		})
		if want := []error{context.DeadlineExceeded, nil, stuck}; !slices.Equal(results, want) {
			t.Errorf("got %v, want %v", results, want)
		}
	})
}
