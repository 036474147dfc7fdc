package replay

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnOversizedPlanIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "plan.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(maxPlanBytes + 1); err != nil {
		t.Fatal(err)
	}
	_, err = ReadPlan(file)
	if read, _ := file.Seek(0, io.SeekCurrent); !errors.Is(err, errPlanTooLarge) || read > 0 {
		t.Errorf("after %d bytes: %v", read, err)
	}
}

func TestAStreamThatIsNoPlanIsRefusedAtItsStart(t *testing.T) {
	stream := strings.NewReader(strings.Repeat("a line of a log\n", 10_000))
	if _, err := ReadPlan(stream); !errors.Is(err, errNotAPlan) || stream.Len() < 100_000 {
		t.Errorf("with %d bytes left: %v", stream.Len(), err)
	}
}
