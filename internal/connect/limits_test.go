package connect

import (
	"encoding/binary"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
)

func wantLimit(t *testing.T, err error, limit int) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), strconv.Itoa(limit)) {
		t.Errorf("got %v, want a mention of %d", err, limit)
	}
}

func TestAFullServerRefuses(t *testing.T) {
	s := &sessions{open: map[sessionKey]*clientSession{}}
	for range maxQueries {
		if err := s.admit(); err != nil {
			t.Fatal(err)
		}
	}
	wantLimit(t, s.admit(), maxQueries)
	for i := range maxSessions {
		s.open[sessionKey{id: strconv.Itoa(i)}] = nil
	}
	_, err := s.enter(&pb.ConfigRequest{SessionId: uuid.NewString()}, true)
	wantLimit(t, err, maxSessions)
}

func TestACompressedPlanIsNotBelieved(t *testing.T) {
	const header = "\x28\xb5\x2f\xfd\x80\x00" // of a Zstandard frame, before its size
	_, err := decompress(&pb.Plan{OpType: &pb.Plan_CompressedOperation_{CompressedOperation: &pb.Plan_CompressedOperation{
		Data: binary.LittleEndian.AppendUint32([]byte(header), maxMessageBytes+1), CompressionCodec: pb.CompressionCodec_COMPRESSION_CODEC_ZSTD,
	}}})
	wantLimit(t, err, maxMessageBytes)
}
