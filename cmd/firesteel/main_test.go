package main

import (
	"bufio"
	"errors"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// asCommand makes the test binary act as the command, which saves a second link.
const asCommand = "FIRESTEEL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// command returns the command, to run in a folder of its own.
func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), asCommand+"=1", "TZ=UTC", "FIRESTEEL_TOKEN=")
	return cmd
}

func finish(cmd *exec.Cmd) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // the status says how it went
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// firstLine starts cmd, and waits for a line of output.
func firstLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	pipe, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(pipe).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func statusAfter(t *testing.T, cmd *exec.Cmd, number syscall.Signal) int {
	t.Helper()
	if err := cmd.Process.Signal(number); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // the status says how it went
	return cmd.ProcessState.ExitCode()
}

func TestOutputAndStatus(t *testing.T) {
	const rows = `select * from values (1, 'a,"b"', -1.50), (2, '', null), (null, '=1+1', 0.25) t(n, s, d)`
	for _, c := range []struct {
		args           []string
		stdin          string
		stdout, stderr string // all of the one, part of the other
		status         int
	}{
		{args: []string{"sql", "-e", rows}, stdout: "1\ta,\"b\"\t-1.50\n2\t\tNULL\nNULL\t=1+1\t0.25\n"},
		{args: []string{"sql", "--format=csv", "-e", "set a=b;" + rows},
			stdout: "n,s,d\n1,\"a,\"\"b\"\"\",-1.50\n2,\"\",\n,\"'=1+1\",0.25\n"},
		{args: []string{"sql", "--format=json", "-e", `select 'nan'::double f, x'ff' b, named_struct('k', array('\n', null)) s`},
			stdout: `{"f":"NaN","b":"/w==","s":{"k":["\n",null]}}` + "\n"},
		{args: []string{"sql", "--format=table", "-e", `select 1 as num, '日本\u001b' as s`},
			stdout: "+-----+----------+\n| num | s        |\n+-----+----------+\n|   1 | 日本\\x1b |\n+-----+----------+\n"},
		{args: []string{"sql"}, stdin: "\uFEFF-- a; comment\r\nselect ';';\r\nselect 2\r\n", stdout: ";\n2\n"},
		{stdin: "select 1, 2", stdout: "1\t2\n"},
		{args: []string{"serv"}, stderr: "Did you mean", status: 2},
		{args: []string{"__complete", "sql", "--format", ""}, stdout: "csv\njson\ntable\ntsv\n:4\n"},
		{args: []string{"sql", "--conf", "n=5", "-e", "select ${n}"}, stdout: "5\n"},
		{args: []string{"sql", "--conf", "n=${n}", "-e", "select ${n}"}, stderr: "refers to itself", status: 1},
		{args: []string{"sql"}, stdin: "select 1;\nselect nope;\nselect 3", stdout: "1\n", stderr: "(line 2, position 8)", status: 1},
		{args: []string{"sql", "--format=csv", "-e", "select 1 / 0"}, stderr: "[DIVIDE_BY_ZERO]", status: 1},
		{args: []string{"sql", "--memory-limit=1MB", "-e", "select count(distinct id::string) from range(5000000)"},
			stderr: "[MEMORY_LIMIT_EXCEEDED]", status: 1},
		{args: []string{"sql", "-f", "missing.sql"}, stderr: "missing.sql", status: 1},
		{args: []string{"sql", "-f", "a", "-e", "b"}, stderr: "--help", status: 2},
		{args: []string{"sql", "--memory-limit=lots"}, stderr: "want a size", status: 2},
		{args: []string{"serve", "--no-auth", "--listen", ":0"}, stderr: "loopback", status: 1},
		{args: []string{"submit", "--class", "a.Main", "a.jar"}, stderr: "DataFrame API", status: 1},
		{args: []string{"submit", "--packages", "io.delta:delta-spark_2.13:4.0.0", "job.py"}, stderr: "io.delta", status: 1},
	} {
		cmd := command(t, c.args...)
		cmd.Stdin = strings.NewReader(c.stdin)
		if stdout, stderr, status := finish(cmd); stdout != c.stdout || !strings.Contains(stderr, c.stderr) || status != c.status {
			t.Errorf("%q: got status %d, and\n%s\n%s", c.args, status, stdout, stderr)
		}
	}
}

func TestSample(t *testing.T) {
	folder := t.TempDir()
	for range 2 {
		if _, stderr, status := finish(command(t, "sample", folder)); status != 0 {
			t.Fatal(stderr)
		}
	}
	query := "select count(*) from parquet.`DIR/orders` join parquet.`DIR/customers` using (customer_id)"
	if stdout, stderr, _ := finish(command(t, "sql", "-e", strings.ReplaceAll(query, "DIR", folder))); stdout != "100000\n" {
		t.Error(stdout, stderr)
	}
}

func TestInterruptStopsAQuery(t *testing.T) {
	cmd := command(t, "sql", "-e", "select 1; select max(id % 7) from range(1000000000000000)")
	firstLine(t, cmd)
	if status := statusAfter(t, cmd, syscall.SIGINT); status != 130 {
		t.Errorf("got status %d", status)
	}
}

func TestServe(t *testing.T) {
	cmd := command(t, "serve", "--listen", "localhost:0")
	url := firstLine(t, cmd)
	match := regexp.MustCompile(`^sc://localhost:(\d+)/;token=\w{26,}$`).FindStringSubmatch(url)
	if match == nil {
		t.Fatal(url)
	}
	hosts := []string{"127.0.0.1"}
	if probe, err := net.Listen("tcp6", "[::1]:0"); err == nil {
		hosts = append(hosts, "::1")
		probe.Close()
	}
	for _, host := range hosts {
		connection, err := net.Dial("tcp", net.JoinHostPort(host, match[1]))
		if err != nil {
			t.Fatal(err)
		}
		connection.Close()
	}
	if status := statusAfter(t, cmd, syscall.SIGTERM); status != 0 {
		t.Errorf("got status %d", status)
	}
}
