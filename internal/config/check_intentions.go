package config

import (
	"fmt"
	"regexp"

	"github.com/reprise/reprise/internal/dossier"
)

var (
	stateNames     = []string{"in_progress", "succeeded", "failed_retryable", "failed_final", "unknown"}
	writableStates = []string{"succeeded", "failed_retryable", "failed_final"}
)

func checkIntentions(in *Intentions, at Block) error {
	checks := []func(*Intentions, Block) error{checkForm, checkColumns, checkDetails, checkStates, checkWrites}
	for _, check := range checks {
		if err := check(in, at); err != nil {
			return err
		}
	}
	return nil
}

// checkForm requires one of the three forms, with only the keys that go with it.
func checkForm(in *Intentions, at Block) error {
	forms := 0
	for _, used := range []bool{in.Kit, in.Table != "", in.Query != ""} {
		if used {
			forms++
		}
	}
	switch {
	case forms != 1:
		return at.Errorf(`"intentions" takes exactly one of "table", "query" and "kit: true"`)
	case in.Table == "" && (in.Columns != nil || in.Where != ""):
		return at.Fault(`"columns" and "where" go with "table"`, `a query names its own columns, as in "request_key AS key"`)
	case in.Query != "" && len(in.Writes) > 0 && in.Lock == "":
		return at.At("writes").Errorf(`"writes" with a query needs "lock", ` +
			"such as: SELECT 1 FROM t WHERE id = @id FOR UPDATE")
	}
	return nil
}

func checkColumns(in *Intentions, at Block) error {
	if err := checkNames(at.At("columns"), "column name", IntentionColumns); err != nil {
		return err
	}
	for _, name := range RequiredColumns {
		if in.Table != "" && in.Columns[name] == "" {
			return at.At("columns").Errorf(`"columns" needs %q, with the name of the column that holds it`, name)
		}
	}
	return nil
}

// maxDetails keeps a dossier's details on one screen.
const maxDetails = 10

var detailName = regexp.MustCompile(`^[\pL\d_-]{1,30}$`)

func checkDetails(in *Intentions, at Block) error {
	if len(in.Details) > maxDetails {
		return at.At("details").Errorf(`"details" takes at most %d columns; keep those that support searches by`, maxDetails)
	}
	for name, column := range in.Details {
		if !detailName.MatchString(name) || column == "" {
			return at.At("details", name).Fault("a detail is a name of one word, then its column",
				"write it as in {email: billing_email}")
		}
	}
	return nil
}

func checkStates(in *Intentions, at Block) error {
	if err := checkNames(at.At("states"), "state", stateNames); err != nil {
		return err
	}
	meanings := map[string]dossier.State{}
	for _, state := range dossier.States {
		for _, value := range in.States[state] {
			if other, taken := meanings[value]; taken && other != state {
				twice := fmt.Sprintf("%q is listed under both %s and %s", value, other, state)
				return at.At("states", string(state)).Fault(twice, "keep one")
			}
			meanings[value] = state
		}
	}
	return nil
}

func checkWrites(in *Intentions, at Block) error {
	if err := checkNames(at.At("writes"), "writable state", writableStates); err != nil {
		return err
	}
	for state, statements := range in.Writes {
		here := at.At("writes", string(state))
		if len(in.States) > 0 && len(in.States[state]) == 0 {
			return here.Fault(fmt.Sprintf(`%s is under "writes" but has no value under "states"`, state), "add one")
		}
		if in.Query != "" && len(statements) == 0 {
			return here.Errorf("with a query, %s needs the statement that makes the query show it", state)
		}
	}
	return nil
}
