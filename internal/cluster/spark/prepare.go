package spark

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/conf"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/distribute"
)

// stageTime is about what Spark and its Python workers take to pass through a stage.
const stageTime = 150 * time.Millisecond

// machine is what a worker says of itself.
type machine struct {
	system, processor string
	cores             int
}

// prepare finds out about the cluster, and sends it the binary and a key, unless that has been done.
func (s *session) prepare(ctx context.Context) error {
	if s.capacity.Slots > 0 {
		return nil
	}
	worker, err := s.describeWorker(ctx)
	if err != nil {
		return err
	}
	if built, wanted := platformOf(s.binary), worker.platform(); built != wanted {
		return errBuild.New("binary", s.binary.Name(), "reason",
			fmt.Sprintf("it is built for %s, and they are %s. Give --cluster-binary the same version of Firesteel for %[2]s", built, wanted))
	}
	capacity := distribute.Capacity{StageTime: stageTime}
	if capacity.Slots, err = s.slots(ctx); err != nil {
		return err
	} else if capacity.TaskMemory, err = s.taskMemory(ctx, min(worker.cores, capacity.Slots)); err != nil {
		return err
	}
	capacity.BroadcastBytes = capacity.TaskMemory / 3
	info, err := s.binary.Stat()
	if err == nil {
		err = s.upload(ctx, binaryFile, s.binary, info.Size())
	}
	if err != nil {
		return err
	}
	if s.key == nil { // an artifact cannot change, even after an attempt that was cancelled
		s.key = make([]byte, 32)
		rand.Read(s.key)
	}
	if err := s.upload(ctx, keyFile, bytes.NewReader(s.key), int64(len(s.key))); err != nil {
		return err
	}
	s.sealer, err = newSealer(s.key)
	s.capacity = capacity
	return err
}

// describeWorker runs a task. Spark refuses one that names another Python than the
// workers', and that refusal is the only way in which it tells their version.
func (s *session) describeWorker(ctx context.Context) (m machine, err error) {
	ask := func() error {
		return s.execute(ctx, mapInArrow(seeds(1, 1), nil, s.python), func(text []byte) error {
			_, err := fmt.Sscan(string(text), &m.system, &m.processor, &m.cores)
			return err
		})
	}
	s.python = likelyPython(ctx)
	if err = ask(); err != nil {
		if found := regexp.MustCompile(`PYTHON_VERSION_MISMATCH\]\D*(\d+\.\d+)`).FindStringSubmatch(err.Error()); found != nil {
			s.python = found[1]
			err = ask()
		}
	}
	return m, err
}

// likelyPython returns this machine's version, if it has one, since UDFs need the workers' to be the same.
func likelyPython(ctx context.Context) string {
	said, _ := exec.CommandContext(ctx, cmp.Or(os.Getenv("PYSPARK_PYTHON"), "python3"), "-V").Output()
	return cmp.Or(regexp.MustCompile(`\d+\.\d+`).FindString(string(said)), "3.12")
}

func (m machine) platform() string {
	processor := strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(m.processor)
	return strings.ToLower(m.system) + "/" + processor
}

// platformOf reads the header of an ELF or Mach-O file.
func platformOf(file io.ReaderAt) string {
	var head [20]byte
	_, _ = file.ReadAt(head[:], 0) // what is too short is for no platform
	known := ""
	switch string(head[:4]) {
	case "\x7fELF":
		known = map[uint16]string{62: "linux/amd64", 183: "linux/arm64"}[binary.LittleEndian.Uint16(head[18:])]
	case "\xcf\xfa\xed\xfe":
		known = map[byte]string{7: "darwin/amd64", 12: "darwin/arm64"}[head[4]]
	}
	return cmp.Or(known, "another platform")
}

// slots returns Spark's default parallelism, into which it cuts a range.
func (s *session) slots(ctx context.Context) (slots int, err error) {
	const most = 1 << 16
	partitions := project(numbers(most, nil), "spark_partition_id() AS number")
	err = s.execute(ctx, project(partitions, "CAST(CAST(max(number) + 1 AS STRING) AS BINARY)"), func(text []byte) (err error) {
		slots, err = strconv.Atoi(string(text))
		return err
	})
	return max(slots, 1), err
}

// taskMemory returns what a task's operators may hold. A container has room for them only in its
// overhead. A standalone worker enforces nothing, and has set aside a heap that these tasks leave idle.
func (s *session) taskMemory(ctx context.Context, cores int) (int64, error) {
	const mebibyte, leastOverhead = 1 << 20, 384 << 20
	get := &pb.ConfigRequest_GetOption{Keys: []string{
		"spark.master", "spark.executor.memory", "spark.executor.memoryOverhead", "spark.executor.memoryOverheadFactor", "spark.executor.cores", "spark.task.cpus",
	}}
	answer, err := s.config(ctx, &pb.ConfigRequest_Operation{OpType: &pb.ConfigRequest_Operation_GetOption{GetOption: get}})
	if err != nil {
		return 0, err
	}
	values := map[string]string{}
	for _, pair := range answer.Pairs {
		values[pair.Key] = pair.GetValue()
	}
	number := func(key string, fallback float64) float64 {
		n, _ := strconv.ParseFloat(values[key], 64)
		return cmp.Or(n, fallback)
	}
	size := func(key string, fallback float64) float64 {
		bytes, _ := conf.ParseSize(values[key])
		return cmp.Or(number(key, 0)*mebibyte, float64(bytes), fallback)
	}
	room := size("spark.executor.memory", 1<<30)
	if master := values["spark.master"]; !strings.HasPrefix(master, "spark:") && !strings.HasPrefix(master, "local") {
		room, cores = size("spark.executor.memoryOverhead", max(leastOverhead, room*number("spark.executor.memoryOverheadFactor", 0.1))), 1
		room /= 2 // the JVM and Python need theirs
	}
	tasks := max(1, number("spark.executor.cores", float64(cores))/number("spark.task.cpus", 1))
	return int64(max(32*mebibyte, room/tasks*0.7)), nil
}
