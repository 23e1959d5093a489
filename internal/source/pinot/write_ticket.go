package pinot

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/spill"
)

// Ticket is plain data with which another process can build segments for a write. It stages them
// beside the write's own or, if they are to be pushed, hands over their bytes.
type Ticket struct {
	Spec  file.WriteSpec
	Stage commit.Ticket

	Schema *pinot.Schema // these describe the table that is pushed to
	Config *pinot.TableConfig
}

// Receipt is the tars that an attempt has staged, or else the next bytes of one.
type Receipt struct {
	Staged commit.Receipt

	Name        string
	Bytes       []byte
	First, Last bool
}

// Ticket returns one for this write.
func (w *Write) Ticket() Ticket {
	if w.push != nil {
		return Ticket{Spec: w.spec.Portable(""), Schema: w.push.schema, Config: w.push.config}
	}
	path, _ := file.Root(w.spec.Path, w.spec.Options, w.spec.Settings) // it has been located before
	return Ticket{Spec: w.spec.Portable(path), Stage: w.stage.Ticket()}
}

// Check fails unless this process can join the write.
func (t *Ticket) Check(ctx context.Context) error {
	if t.Spec.Path == "" {
		return nil
	}
	return (&file.Ticket{Spec: t.Spec, Stage: t.Stage}).Check(ctx)
}

// Join starts an attempt at some of the write's segments. It ends with [Write.HandOver], in place of a commit.
func (t *Ticket) Join(ctx context.Context) (_ *Write, err error) {
	w := &Write{ctx: ctx, spec: t.Spec, taken: map[string]bool{}, scratch: spill.New(t.Spec.SpillFolder)}
	if t.Config != nil {
		w.push = &push{schema: t.Schema, config: t.Config}
	}
	if err := w.configure(codec.NewOptions(t.Spec.Options)); err != nil {
		return nil, err
	}
	if t.Spec.Path != "" {
		if w.stage, err = t.Stage.Join(ctx, w.target.Store); err != nil {
			return nil, w.labelled(err)
		}
	}
	w.account = t.Spec.Budget.Open("Building Pinot segments")
	return w, nil
}

// HandOver gives up the segments of every sink, all of which must be closed.
func (w *Write) HandOver(report func(*Receipt) error) error {
	if w.push == nil {
		staged, err := w.stage.HandOver()
		if err != nil {
			return w.labelled(err)
		}
		return report(&Receipt{Staged: staged})
	}
	buffer := make([]byte, 1<<20)
	for _, t := range w.tars {
		for content, left := t.content.Reader(), t.content.Size(); left > 0; {
			r := Receipt{Name: t.name, Bytes: buffer[:min(left, int64(len(buffer)))], First: left == t.content.Size()}
			left -= int64(len(r.Bytes))
			r.Last = left == 0
			if _, err := io.ReadFull(content, r.Bytes); err != nil {
				return err
			} else if err := report(&r); err != nil {
				return err
			}
		}
	}
	return nil
}

// Accept makes the segments of an attempt the write's own. Those of one attempt must come together.
func (w *Write) Accept(r *Receipt) error {
	if r.Name != "" {
		return w.labelled(w.acceptBytes(r))
	}
	for name := range r.Staged {
		if err := w.claim(strings.TrimSuffix(name, segment.Extension)); err != nil {
			return w.labelled(err)
		}
	}
	return w.labelled(w.stage.Accept(r.Staged))
}

func (w *Write) acceptBytes(r *Receipt) error {
	if r.First {
		if err := w.claim(r.Name); err != nil {
			return err
		}
		w.tars = append(w.tars, tar{r.Name, w.scratch.NewBytes()})
	}
	content := w.tars[len(w.tars)-1].content
	if _, err := content.Write(r.Bytes); err != nil || !r.Last || w.stage == nil {
		return err
	}
	staged, err := w.stage.Append(r.Name + segment.Extension)
	if err != nil {
		return err
	}
	_, err = io.Copy(staged, content.Reader())
	if err = cmp.Or(err, staged.Close()); err != nil {
		return err
	}
	return w.stage.Finish(r.Name + segment.Extension)
}
