package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
)

// command is a line that starts with a dot.
type command struct {
	name, argument, help string
	run                  func(sh *shell, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{".help", "", "Show this", (*shell).help},
		{".tables", "[DATABASE]", "List tables and views", (*shell).tables},
		{".describe", "TABLE|QUERY", "List columns and their types", (*shell).describe},
		{".mode", "[NAME]", "Print results as " + strings.Join(modes(), ", "), (*shell).setMode},
		{".maxrows", "N", "Show at most N rows in a box", (*shell).setMaxRows},
		{".timer", "on|off", "Show each statement's time", (*shell).setTimer},
		{".read", "FILE", "Run the statements in a file", (*shell).read},
		{".quit", "", "Leave; so does Ctrl-D", func(*shell, context.Context, string) error { return errQuit }},
	}
}

func modes() []string {
	return append([]string{"box", "line"}, slices.Sorted(maps.Keys(rowtext.Formats))...)
}

var (
	errQuit  = errors.New("quit")
	errUsage = errors.New("usage")
)

// splitCommands takes the dot commands from the start of what was typed.
func splitCommands(text string) (commands []string, script string) {
	for {
		line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
		line = strings.TrimRight(line, "; \t")
		switch strings.ToLower(line) {
		case "help":
			line = ".help"
		case "quit", "exit", ".exit", ".q", `\q`:
			line = ".quit"
		}
		if !strings.HasPrefix(line, ".") {
			return commands, text
		}
		commands, text = append(commands, line), rest
	}
}

func (sh *shell) command(ctx context.Context, line string) error {
	name, argument, _ := strings.Cut(line, " ")
	for _, c := range commands() {
		if c.name != name {
			continue
		}
		if err := c.run(sh, ctx, strings.TrimSpace(argument)); !errors.Is(err, errUsage) {
			return err
		}
		return fmt.Errorf("usage: %s %s\n%s", c.name, c.argument, c.help)
	}
	return fmt.Errorf("there is no command %s; see .help", name)
}

const keyHelp = `
Tab                    Complete a keyword, function, table, column or path
Up, Down               Move between lines, and through the history
Ctrl-R                 Search the history
Alt-Enter              Start a new line in a finished statement
Ctrl-C                 Cancel the query, or discard the input
`

func (*shell) help(context.Context, string) error {
	for _, c := range commands() {
		fmt.Fprintf(os.Stderr, "%-22s %s\n", c.name+" "+c.argument, c.help)
	}
	fmt.Fprint(os.Stderr, keyHelp)
	return nil
}

func (sh *shell) tables(ctx context.Context, database string) error {
	if database == "" {
		return sh.run(ctx, "SHOW TABLES")
	}
	return sh.run(ctx, "SHOW TABLES IN "+database)
}

func (sh *shell) describe(ctx context.Context, what string) error {
	if what == "" {
		return errUsage
	} else if strings.Contains(what, ".`") && !strings.Contains(strings.Split(what, "`")[0], " ") {
		what = "QUERY SELECT * FROM " + what // DESCRIBE takes no path
	}
	return sh.run(ctx, "DESCRIBE "+what)
}

func (sh *shell) setMode(_ context.Context, name string) error {
	switch name = strings.ToLower(name); {
	case name == "":
		sh.note(sh.mode)
	case slices.Contains(modes(), name):
		sh.mode = name
	default:
		return errUsage
	}
	return nil
}

func (sh *shell) setMaxRows(_ context.Context, number string) error {
	rows, err := strconv.Atoi(number)
	if err != nil || rows < 1 {
		return errUsage
	}
	sh.maxRows = rows
	return nil
}

func (sh *shell) setTimer(_ context.Context, state string) error {
	if state != "on" && state != "off" {
		return errUsage
	}
	sh.timer = state == "on"
	return nil
}

func (sh *shell) read(ctx context.Context, path string) error {
	if path = strings.Trim(path, `'"`); path == "" || path == "-" {
		return errUsage
	}
	script, err := ReadText(path)
	if err != nil {
		return err
	}
	return sh.run(ctx, script)
}
