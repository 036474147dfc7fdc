package draft

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/reprise/reprise/internal/form"
)

// recipeWriter puts an application's template on the page, line by line. Some of the template's functions stand
// alone on their line, and write whole lines at its indentation.
type recipeWriter struct {
	*writer
	// pending is the start of the line that is being written.
	pending string
	// replaced says that a function has written in place of that line.
	replaced bool
	answers  map[string]string
}

func (w *writer) application() error {
	app := w.app
	w.Line("")
	w.Comment("From the recipe for %s. It assumes that the application is not customised: check that.", app.Title)
	r := &recipeWriter{writer: w, answers: map[string]string{}}
	if err := app.Execute(r, app.Config, r.functions()); err != nil {
		return err
	}
	for _, file := range app.Files {
		w.Line("")
		w.Comment("%s", file.Purpose)
		w.Line("#   reprise init --recipe-file %s", app.Path(file))
	}
	return nil
}

func (r *recipeWriter) Write(text []byte) (int, error) {
	lines := strings.Split(r.pending+string(text), "\n")
	for _, line := range lines[:len(lines)-1] {
		if !r.replaced {
			r.Line("%s", line)
		}
		r.replaced = false
	}
	r.pending = lines[len(lines)-1]
	return len(text), nil
}

// inPlace calls write instead of writing the current line.
func (r *recipeWriter) inPlace(write func()) string {
	r.Indented(r.pending, write)
	r.replaced = true
	return ""
}

func (r *recipeWriter) functions() template.FuncMap {
	return template.FuncMap{
		"answer":        r.answer,
		"ask":           r.ask,
		"off":           r.off,
		"baseURL":       func() string { return r.baseURL },
		"fact":          func(name string) string { return r.app.facts[name] },
		"variableHolds": func(name, part string) bool { return strings.Contains(os.Getenv(name), part) },
		"timezone":      func(columns ...string) string { return r.inPlace(func() { r.askZone(columns) }) },
		"queue":         r.namedQueue,
		"queues":        func() string { return r.inPlace(func() { r.queueList(false) }) },
		"queuesHolding": r.queuesHolding,
		"set":           func(key, value string) string { return r.inPlace(func() { r.Set(key, value, "") }) },
	}
}

// answer puts one of the recipe's questions, once.
func (r *recipeWriter) answer(name string) (string, error) {
	if answer, asked := r.answers[name]; asked {
		return answer, nil
	}
	declared, known := r.app.Questions[name]
	if !known {
		return "", fmt.Errorf("there is no question %q", name)
	}
	question := form.Question{
		Name: name, Title: declared.Title, Help: declared.Help, Example: declared.Example, Options: declared.Options,
	}
	if declared.Pattern != "" {
		pattern, err := regexp.Compile(declared.Pattern)
		if err != nil {
			return "", err
		}
		question.Check = form.Matching(pattern, declared.Wanted)
	}
	r.answers[name] = r.Ask(question)
	return r.answers[name], nil
}

// ask writes a key with the answer to a question, or with a gap.
func (r *recipeWriter) ask(name, key string) (string, error) {
	answer, err := r.answer(name)
	return r.inPlace(func() { r.Set(key, answer, r.app.Questions[name].Help) }), err
}

// off makes a comment of the line, unless the user allows changes.
func (r *recipeWriter) off() (string, error) {
	answer, err := r.answer("change")
	if answer == "yes" {
		return "", err
	}
	return "# ", err
}

// namedQueue starts an entry under "queues", from the recipe of that name. The template adds messages and fields.
func (r *recipeWriter) namedQueue(name string) string {
	isWanted := func(q *queue) bool {
		return q.recipe != nil && q.recipe.Name == name && q.recipe.Prefix == r.app.Prefix
	}
	return r.inPlace(func() {
		i := slices.IndexFunc(r.queues, isWanted)
		if i < 0 {
			r.Comment("This queue's tables could not be read. Mend that, and run init again.")
			r.Set("- type", "", "")
			return
		}
		r.queueEntry(r.queues[i], func() {})
	})
}

// queuesHolding writes the queues of the classes that have path, and whose name holds word. path is their field.
func (r *recipeWriter) queuesHolding(field, path, word string) string {
	r.bindings = r.bindClasses(func(c *class) map[string]string {
		if !strings.Contains(c.name, word) || !slices.Contains(c.paths(), path) {
			return nil
		}
		return map[string]string{field: path}
	})
	// The classes were chosen by their names.
	for i := range r.bindings {
		r.bindings[i].confirmed = false
	}
	return r.inPlace(func() {
		if len(r.bindings) == 0 {
			r.Comment("No %s job holds %s. If yours does, run init again while one waits or has failed.", word, path)
		}
		r.queueList(false)
	})
}
