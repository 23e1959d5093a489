package shell

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/shell/editor"
	"github.com/firesteel-sql/firesteel/internal/termtext"
)

const (
	progressDelay  = 500 * time.Millisecond
	progressPeriod = 100 * time.Millisecond
)

// progressBar shows how far a statement is, until its first output.
type progressBar struct {
	// erase removes the bar for good.
	erase func()
}

func showProgress(query *activity.Query, palette termtext.Palette) progressBar {
	started, stop := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := progressDelay; ; wait = progressPeriod {
			select {
			case <-stop:
				if wait != progressDelay {
					fmt.Fprint(os.Stderr, "\r\x1b[K")
				}
				return
			case <-time.After(wait):
			}
			width, _ := editor.Size(os.Stderr)
			fmt.Fprint(os.Stderr, "\r", progressLine(palette, query.Progress(), time.Since(started), width), "\x1b[K")
		}
	})
	return progressBar{sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})}
}

func progressLine(palette termtext.Palette, fraction float64, elapsed time.Duration, width int) string {
	figures := fmt.Sprintf(" %2d%%  %.1f s", int(100*fraction), elapsed.Seconds())
	length := max(0, min(40, width-len(figures)-len("^C ")))
	full := int(fraction * float64(length))
	return palette.Paint(termtext.Green, strings.Repeat("█", full)) + palette.Paint(termtext.Dim, strings.Repeat("░", length-full)) + figures
}

// before returns a writer that erases the bar first.
func (p progressBar) before(out io.Writer) io.Writer { return erasingWriter{out, p} }

type erasingWriter struct {
	out io.Writer
	bar progressBar
}

func (w erasingWriter) Write(text []byte) (int, error) {
	w.bar.erase()
	return w.out.Write(text)
}
