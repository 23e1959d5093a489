package connect

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/firesteel-sql/firesteel/internal/connect/decode"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const (
	maxMessageBytes = 512 << 20 // a request, and a plan once decompressed
	maxNesting      = 20_000    // messages within messages; a DataFrame call takes two
)

var (
	errCompressedPlan = sqlerr.Define("CONNECT_INVALID_PLAN.CANNOT_PARSE", "56K00", sqlerr.General,
		"The compressed plan cannot be read: <errorMsg>.")

	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxMessageBytes))
	})
)

// codec is gRPC's own, with room for long chains of DataFrame calls.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(grpcproto.Name)} }

func (codec) Unmarshal(data mem.BufferSlice, message any) error {
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	return unmarshal(buffer.ReadOnlyData(), message.(proto.Message))
}

func unmarshal(data []byte, message proto.Message) error {
	err := proto.UnmarshalOptions{RecursionLimit: maxNesting}.Unmarshal(data, message)
	if err != nil && strings.Contains(err.Error(), "recursion depth") { // protobuf exports no such error
		return fmt.Errorf("%w: messages may nest %d deep. Cut a long chain of DataFrame calls with localCheckpoint", err, maxNesting)
	}
	return err
}

// decompress returns plan as a relation or a command.
func decompress(plan *pb.Plan) (*pb.Plan, error) {
	compressed := plan.GetCompressedOperation()
	if compressed == nil {
		return plan, nil
	}
	if compressed.GetCompressionCodec() != pb.CompressionCodec_COMPRESSION_CODEC_ZSTD {
		return nil, decode.Invalid("the compression %s is unknown", compressed.GetCompressionCodec())
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	var message proto.Message
	if compressed.GetOpType() == pb.Plan_CompressedOperation_OP_TYPE_COMMAND {
		plan = &pb.Plan{OpType: &pb.Plan_Command{Command: &pb.Command{}}}
		message = plan.GetCommand()
	} else {
		plan = &pb.Plan{OpType: &pb.Plan_Root{Root: &pb.Relation{}}}
		message = plan.GetRoot()
	}
	data, err := decoder.DecodeAll(compressed.GetData(), nil)
	if err == nil {
		err = unmarshal(data, message)
	} else if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = fmt.Errorf("it is larger than the limit of %d bytes", maxMessageBytes)
	}
	if err != nil {
		return nil, errCompressedPlan.New("errorMsg", err.Error())
	}
	return plan, nil
}
