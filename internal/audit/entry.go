package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// RunID names a run. In JSON it is a string.
type RunID int32

func (id RunID) String() string { return strconv.Itoa(int(id)) }

// MarshalJSON writes the id as a string.
func (id RunID) MarshalJSON() ([]byte, error) { return json.Marshal(id.String()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (id *RunID) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	parsed, err := ParseRunID(text)
	*id = parsed
	return err
}

// ParseRunID reads a run's id.
func ParseRunID(text string) (RunID, error) {
	id, err := strconv.ParseInt(text, 10, 32)
	if err != nil || id < 0 {
		return 0, fmt.Errorf(`%q is not a run's number; "reprise runs" lists them`, text)
	}
	return RunID(id), nil
}

// Event is what an entry records.
type Event string

// The events. A dossier changes only between its claimed and settled entries.
const (
	RunStarted  Event = "run-started"
	RunFinished Event = "run-finished"
	Claimed     Event = "claimed"
	Amended     Event = "amended" // announces a further change within an attempt
	Settled     Event = "settled"
	Late        Event = "late" // a result reported after another run had taken the attempt over
	Halted      Event = "halted"
	Unhalted    Event = "unhalted"
	Approved    Event = "approved"
	Purged      Event = "purged"     // its Archive lists what was erased
	Collecting  Event = "collecting" // announces that messages will be taken from a broker
	Collected   Event = "collected"  // its Archive lists one batch of them
	Returning   Event = "returning"  // its Archive lists those that will go back
)

// Snapshot is a dossier's local and provider state at one moment.
type Snapshot struct {
	State      dossier.State    `json:"state,omitempty"`
	Stored     string           `json:"stored_state,omitempty"`
	ExternalID *string          `json:"external_id,omitempty"` // nil is NULL
	Messages   []string         `json:"failed_messages"`
	Live       []string         `json:"live_messages,omitempty"`
	Evidence   dossier.Evidence `json:"evidence,omitempty"`
	Effects    []dossier.Effect `json:"effects,omitempty"`
	Class      dossier.Class    `json:"class,omitempty"`
	Code       dossier.Code     `json:"code,omitempty"`
}

// Entry is one line of the journal. Seq and Time must stay its first fields: the server writes them.
type Entry struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Event   Event     `json:"event"`
	Run     RunID     `json:"run"`
	Command string    `json:"command"`
	Author  string    `json:"author"`
	Role    string    `json:"role"`
	Host    string    `json:"host"`
	Reason  string    `json:"reason"`
	dossier.ID
	Attempt       int64             `json:"attempt,omitempty"`
	Reference     string            `json:"reference,omitempty"`
	CorrelationID string            `json:"correlation_id,omitempty"`
	Amount        string            `json:"amount,omitempty"`
	Currency      string            `json:"currency,omitempty"`
	Action        Action            `json:"action,omitempty"`
	Class         dossier.Class     `json:"class,omitempty"`
	Code          dossier.Code      `json:"code,omitempty"`
	Outcome       dossier.Outcome   `json:"outcome,omitempty"`
	Detail        string            `json:"detail,omitempty"`
	Decision      *dossier.Decision `json:"decision,omitempty"`
	Before        *Snapshot         `json:"before"`
	After         *Snapshot         `json:"after"`
	Archive       []string          `json:"archive,omitempty"`
	// Limits is set in the first entry of a replay.
	Limits *Limits `json:"limits,omitempty"`
	// DetailHash names the Detail in the archive, when the stored text leaves it out.
	DetailHash string `json:"detail_hash,omitempty"`
	// Seal is the digest of the run's or the attempt's row, as this entry left it.
	Seal string `json:"seal,omitempty"`
	// Hash is not part of the text that it covers.
	Hash string `json:"hash,omitempty"`
}

// Hash is the name of bytes in the archive.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
