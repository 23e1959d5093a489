package spark

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/wire"
)

// The frames that are not for or from a numbered task; see task.py.
const (
	blockFrame = -1 - iota
	failedFrame
	doneFrame
)

// pipes is the worker's end of the frames.
type pipes struct {
	in     *bufio.Reader
	out    *bufio.Writer
	buffer []byte
}

// read returns a frame, whose bytes are borrowed.
func (p *pipes) read() (number int, data []byte, err error) {
	var head [2]int32
	if err := binary.Read(p.in, binary.LittleEndian, &head); err != nil {
		return 0, nil, err
	}
	p.buffer = hot.Sized(p.buffer, int(head[1]))
	_, err = io.ReadFull(p.in, p.buffer)
	return int(head[0]), p.buffer, err
}

func (p *pipes) write(number int, data []byte) error {
	_ = binary.Write(p.out, binary.LittleEndian, [2]int32{int32(number), int32(len(data))}) // the next write repeats its error
	_, err := p.out.Write(data)
	return err
}

// Work does one task for task.py, and stops if that closes in. artifacts is the folder of the session's.
func Work(host *cluster.Host, artifacts string, in io.Reader, out io.Writer) error {
	key, err := os.ReadFile(filepath.Join(artifacts, keyFile))
	if err != nil {
		return err
	}
	s, err := newSealer(key)
	if err != nil {
		return err
	}
	p := &pipes{in: bufio.NewReaderSize(in, 64<<10), out: bufio.NewWriterSize(out, 64<<10)}
	if err := p.work(host, s, artifacts); err != nil {
		return cmp.Or(p.write(failedFrame, []byte(s.describe(err))), p.out.Flush())
	}
	return cmp.Or(p.write(doneFrame, nil), p.out.Flush())
}

func (p *pipes) work(host *cluster.Host, s sealer, artifacts string) error {
	_, sealed, err := p.read()
	if err != nil {
		return err
	}
	stage, err := openEnvelope(s, sealed, artifacts)
	if err != nil {
		return err
	}
	for name, value := range stage.Env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	task, err := host.Begin(stage.Work)
	if err != nil {
		return err
	}
	defer task.Close()
	number, block, err := p.read()
	for ; err == nil && number == blockFrame; number, block, err = p.read() {
		if err := task.Receive(block); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = p.in.ReadByte() // nothing more comes, so this returns when Spark ends the task
		cancel()
	}()
	return task.Run(ctx, number, stage.Shares[number], p.write)
}

func openEnvelope(s sealer, sealed []byte, artifacts string) (e envelope, err error) {
	data, err := s.open(sealed)
	if err == nil {
		err = wire.Unmarshal(data, &e)
	}
	if err != nil || e.Artifact == "" {
		return e, err
	}
	if sealed, err = os.ReadFile(filepath.Join(artifacts, e.Artifact)); err != nil {
		return e, err
	}
	return openEnvelope(s, sealed, artifacts)
}
