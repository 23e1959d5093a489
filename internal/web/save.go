package web

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// modules lists the page's scripts, each after those that it imports.
var modules = []string{"dom", "format", "api", "code", "timeline", "layout", "graph", "queries", "sessions", "app"}

// Save writes the page as one file that needs no server: the answers to its requests are inside.
func (u *UI) Save(w io.Writer) error {
	overview := u.overview()
	answers := map[string]any{"overview": overview, "sessions": u.sessions()}
	for _, q := range u.Engine.Activity.Queries() {
		s := q.Snapshot()
		answers[fmt.Sprint("queries/", s.ID)] = s
	}
	data, err := json.Marshal(answers) // it escapes <, so no text can end the element
	if err != nil {
		return err
	}
	style, script := pageFile("style.css")+pageFile("graph.css"), joinedModules()
	head := fmt.Sprintf(`<meta http-equiv="Content-Security-Policy" content="%s; style-src %s; script-src %s">
<style>%s</style>
<script type="application/json" id="saved">%s</script>
<script type="module">%s</script>
`, basePolicy, digest(style), digest(script), style, data, script)
	before, rest, _ := strings.Cut(pageFile("index.html"), `<link rel="stylesheet"`)
	_, after, _ := strings.Cut(rest, "</script>\n")
	_, err = io.WriteString(w, before+head+after)
	return err
}

// joinedModules makes one module of all, whose top-level names must therefore differ.
func joinedModules() string {
	var script strings.Builder
	for _, name := range modules {
		script.WriteString(pageFile(name + ".js"))
	}
	return regexp.MustCompile(`(?m)^(import .*\n|export )`).ReplaceAllString(script.String(), "")
}

func pageFile(name string) string {
	text, _ := embedded.ReadFile("page/" + name) // the names are ours
	return string(text)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
