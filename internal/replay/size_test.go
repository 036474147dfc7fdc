package replay

import (
	"slices"
	"testing"
)

func TestWavesGrowAndThenShrinkToFitASlowProvider(t *testing.T) {
	const fitsInThirtySeconds = 5
	size := newWaveSize(50)
	var got []int
	for range 9 {
		got = append(got, size.next)
		if size.next > fitsInThirtySeconds {
			size.tooSlow(size.next)
		} else {
			size.sent()
		}
	}
	if want := []int{1, 2, 4, 8, 1, 2, 4, 4, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
