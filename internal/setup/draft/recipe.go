package draft

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/setup/recipes"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// NoRecipe is the choice of a user who wants a draft from the tables alone.
const NoRecipe = "none"

// application is a recognised application, with the values that its recipe reads from the database.
type application struct {
	*recipes.Match
	facts map[string]string
}

// recipeQueues lists the queues that have a recipe.
func (s *Survey) recipeQueues(matches []*recipes.Match) []*queue {
	var found []*queue
	for _, match := range matches {
		if match.Queue == nil {
			continue
		}
		i := slices.IndexFunc(s.adapters.Queues, func(kind queues.Type) bool { return kind.Name == match.Queue.Type })
		if i < 0 {
			continue
		}
		options, err := match.Text(match.Queue.Options)
		handBack := queues.HandBack{Possible: match.Queue.HandsBack, Note: match.Queue.Note}
		found = append(found, &queue{kind: s.adapters.Queues[i], recipe: match, Proposal: queues.Proposal{
			Table:        match.Table(match.Queue.Table),
			Options:      strings.Split(options, "\n"),
			Err:          err,
			HandBack:     func(queues.SeenOrigins) queues.HandBack { return handBack },
			RetryCommand: match.Queue.RetryCommand,
		}})
	}
	return found
}

// chooseApplication returns the application to draft, or nil for a draft from the tables alone.
func chooseApplication(matches []*recipes.Match, chosen Choices) (*recipes.Match, error) {
	if chosen.Recipe == NoRecipe || chosen.Table != "" {
		return nil, nil
	}
	for _, match := range matches {
		named := chosen.Recipe == "" || chosen.Recipe == match.Name
		sameProvider := chosen.Provider == "" || chosen.Provider == match.Provider
		if match.Queue == nil && named && sameProvider {
			return match, nil
		}
	}
	if chosen.Recipe == "" {
		return nil, nil
	}
	for _, recipe := range recipes.All() {
		if recipe.Name == chosen.Recipe && recipe.Queue == nil {
			return nil, &config.Error{Message: "--recipe " + recipe.Name + " does not fit: it is for the provider " +
				recipe.Provider + ", and needs the tables " + strings.Join(recipe.TableNames(), ", ") +
				" with their usual columns"}
		}
	}
	return nil, &config.Error{Message: config.UnknownName("--recipe", chosen.Recipe, RecipeChoices())}
}

// RecipeChoices lists the values of Choices.Recipe.
func RecipeChoices() []string { return append(recipes.Applications(), NoRecipe) }

// readApplication reads the recipe's facts. One that cannot be read is noted, and stays empty.
func (s *Survey) readApplication(ctx context.Context, match *recipes.Match) *application {
	app := &application{Match: match, facts: map[string]string{}}
	for name, text := range match.Facts {
		statement, err := match.Text(text)
		var values []string
		if err == nil {
			values, err = catalog.Values(ctx, s.db, statement, nil)
		}
		if err != nil {
			s.noteUnread(match.Title+"'s "+name, err)
		} else if len(values) > 0 {
			app.facts[name] = values[0]
		}
	}
	return app
}
