package javaregex

import (
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const (
	// firstAttempt is how long the engine may search on the caller's goroutine.
	firstAttempt = 20 * time.Millisecond
	// searchLimit ends a search that backtracks without end.
	searchLimit = 10 * time.Second
)

var errGaveUp = sqlerr.Define("REGEXP_LIMIT_EXCEEDED", "54000", sqlerr.Runtime,
	"The regular expression <pattern> backtracks too much on one value. Nested repetition is the usual cause.")

// quickenClock makes the engine's clock fine enough for the first attempt.
var quickenClock = sync.OnceFunc(func() { regexp2.SetTimeoutCheckPeriod(firstAttempt / 2) })

// searchLonger repeats a search that ran out of time, for twice as long each time.
// Only a limit of time stops the engine, so a cancel leaves the last attempt behind,
// which then runs for no longer than the search had before. Nothing uses the engine or
// the runes after that, because every search first looks at the context.
func (m *Matcher) searchLonger(from int) (*regexp2.Match, error) {
	var match *regexp2.Match
	engine, runes, ended := m.engine, m.runes, make(chan error, 1)
	err := regexp2.ErrMatchTimeout
	for limit := 2 * firstAttempt; errors.Is(err, regexp2.ErrMatchTimeout) && limit < searchLimit; limit *= 2 {
		go func() {
			var err error
			engine.MatchTimeout = limit
			match, err = engine.FindRunesMatchStartingAt(runes, from)
			engine.MatchTimeout = firstAttempt
			ended <- err
		}()
		select {
		case <-m.ctx.Done():
			return nil, m.ctx.Err()
		case err = <-ended:
		}
	}
	if err != nil {
		return nil, errGaveUp.New("pattern", strconv.Quote(m.pattern))
	}
	return match, nil
}
