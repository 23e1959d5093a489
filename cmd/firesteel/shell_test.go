package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// terminal is the shell in a tmux of its own, 60 columns by 20 rows.
type terminal struct {
	*testing.T
	home, socket string
}

func openTerminal(t *testing.T, home string, env ...string) terminal {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("this needs tmux on the PATH")
	}
	folder, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	term := terminal{t, home, filepath.Join(folder, "socket")}
	args := []string{"new-session", "-d", "-x", "60", "-y", "20", "-c", home, "env", "-u", "NO_COLOR", "-u", "FIRESTEEL_HISTORY", asCommand + "=1", "HOME=" + home}
	term.tmux(append(append(args, env...), "sh", "-c", `trap : INT; "$0"; echo "status $?"; stty -a | grep -o -- '-*icanon'; read -r line`, command(t).Path)...)
	t.Cleanup(func() {
		term.tmux("kill-server")
		os.RemoveAll(folder)
	})
	term.shows("sql>")
	return term
}

func (t terminal) tmux(args ...string) string {
	t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", t.socket}, args...)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// types sends text, with keys such as <Enter> by their names in tmux. A "<" is written "<<>".
func (t terminal) types(script string) {
	t.Helper()
	for script != "" {
		text, rest, _ := strings.Cut(script, "<")
		if text != "" {
			t.tmux("send-keys", "-l", "--", argument(text))
		}
		var key string
		if key, script, _ = strings.Cut(rest, ">"); key != "" {
			t.tmux("send-keys", key)
		}
	}
}

// argument keeps tmux from taking a last semicolon for the end of its command.
func argument(text string) string {
	if text, ends := strings.CutSuffix(text, ";"); ends {
		return text + `\;`
	}
	return text
}

func (t terminal) pastes(text string) {
	t.tmux("set-buffer", "--", argument(text))
	t.tmux("paste-buffer", "-p")
}

func (t terminal) waitFor(want string, ask ...string) {
	t.Helper()
	var got string
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got = t.tmux(ask...); strings.Contains(got, want) {
			return
		}
	}
	t.Fatalf("want\n%s\nin\n%s", want, got)
}

func (t terminal) shows(want string) {
	t.Helper()
	t.waitFor(want, "capture-pane", "-p")
}

// step clears the input and the screen, types, and waits for the result.
func (t terminal) step(keys, want string) {
	t.Helper()
	t.types("<C-l>" + keys)
	t.shows(want)
	if strings.HasSuffix(keys, "<Enter>") {
		t.shows("\nsql>\n")
	}
}

func TestShellShowsResults(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	term.step("select * from values<Enter>('日本', 1.5d), ('e\u0301🙂', -20.25d),<Enter>('\\u001b[2J', null) t(s, n);<Enter>", `
   · ('\u001b[2J', null) t(s, n);
┌─────────┬────────┐
│ s       │      n │
│ string  │ double │
├─────────┼────────┤
│ 日本    │   1.5  │
│ e`+"\u0301"+`🙂     │ -20.25 │
│ \x1b[2J │   NULL │
└─────────┴────────┘
3 rows
`)
	term.step(".maxrows 4<Enter>select id, repeat('long ', 30) s from range(1000000);<Enter>", `
│      1 │ long long long long long long long long long l… │
│      ⋮ │ ⋮                                               │
│ 999998 │ long long long long long long long long long l… │
│ 999999 │ long long long long long long long long long l… │
└────────┴─────────────────────────────────────────────────┘
1,000,000 rows (4 shown)
`)
	term.step("select '日本',<Enter>'日本', nope;<Enter>", "line 2: '日本', nope;\n                ^^^^\n")
	term.step("begin<Enter>declare n int = 6;<Enter>select n * 7 as a; -- it's<Enter>end;<Enter>", "│  42 │")
	term.step(".mode line<Enter>.timer on<Enter>select 1 a, 'x' bcd;<Enter>", "  a │ 1\nbcd │ x\nTime: ")
	term.step(".nope<Enter>", "there is no command .nope")
	term.types("<C-d>")
	term.shows("status 0\nicanon")
}

func TestShellEdits(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	term.step("select '日本e\u0301'<Left><Left><Left>語", "sql> select '日語本e\u0301'")
	term.waitFor("17,0", "display", "-p", "#{cursor_x},#{cursor_y}")
	term.waitFor("\x1b[32m", "capture-pane", "-p", "-e")
	term.step("<C-e><BSpace><BSpace>';<Enter>", "│ 日語本 │")
	term.step("select 1,<Enter>2<Up><End> 3,<Down><End>;<Enter>", "│   1 │   3 │   2 │")
	term.step("<C-r>語", "sql> select '日語本';\nsearch history: 語")
	term.step("<C-e><C-w>oops<C-_><C-y>", "sql> select '日語本';\n\n")

	term.types("<C-c><C-l>")
	var tall strings.Builder
	for i := range 50 {
		fmt.Fprintf(&tall, "\n\t+ %d", i)
	}
	term.pastes("select length('a\tb;')" + tall.String() + " as n;")
	term.shows("+ 49 as n;")
	term.types("<M-<>")
	term.shows("sql> select length(")
	term.types("<Enter>")
	term.shows("│ 1229 │")

	term.step("select "+strings.Repeat("1234567890 + ", 4), " 12345678\n     90 +\n")
	term.tmux("resize-window", "-x", "100")
	term.shows("sql> select " + strings.Repeat("1234567890 + ", 3) + "1234567890 +\n\n")
}

func TestShellCompletes(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "people.json"), []byte(`{"first name": "Ada", "born": 1815}`), 0o600); err != nil {
		t.Fatal(err)
	}
	term := openTerminal(t, home)
	term.step("create temp view stock as select 1 price, 2 product;<Enter>", "sql>")
	for _, c := range []struct{ keys, want string }{
		{"SEL", "sql> SELECT\n"},
		{"select array_dis", "sql> select array_distinct\n"},
		{"select * from st", "sql> select * from stock\n"},
		{"select s. from stock s<C-a><M-f><M-f><Right>", "sql> select s.pr from stock s\nprice    product\n"},
		{"select * from json.`pe", "sql> select * from json.`people.json`\n"},
		{"from json.`people.json` select `first ", "select `first name`\n"},
		{".read pe", "sql> .read people.json\n"},
	} {
		term.step(c.keys+"<Tab>", c.want)
		term.types("<C-g><C-c>")
	}
	term.step("from stock select pr<Tab>", "price       product     preceding")
	term.types("<Tab><Tab><Enter>;<Enter>")
	term.shows("│ product │")
}

func TestShellCancelsAQuery(t *testing.T) {
	term := openTerminal(t, t.TempDir(), "NO_COLOR=1")
	term.types("select sum(hash(id)) from range(10000000000000);<Enter>")
	term.shows("░")
	term.types("<C-c>")
	term.shows(";\nCanceled.\nsql>")
	term.step("select 6 * 7 as n;<Enter>", "│  42 │")
	if screen := term.tmux("capture-pane", "-p", "-e"); strings.Contains(screen, "\x1b") {
		t.Errorf("with NO_COLOR: %q", screen)
	}
}

func TestShellKeepsHistoryWithoutSecrets(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	term.step("select<Enter>1 as kept;<Enter>", "│ kept │")
	term.step("set fs.s3a.secret.key=hunter2;<Enter>", "│ key ")
	term.types(".quit<Enter>")
	term.shows("status 0")

	path := filepath.Join(term.home, ".firesteel_history")
	saved, err := os.ReadFile(path)
	if err != nil || strings.Contains(string(saved), "hunter2") {
		t.Fatalf("%v: %s", err, saved)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	openTerminal(t, term.home).step("<Up><Up>", "sql> select\n   · 1 as kept;\n")
}
