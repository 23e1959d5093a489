package connect

import (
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
	deepMessages = proto.UnmarshalOptions{RecursionLimit: maxNesting}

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
	return deepMessages.Unmarshal(buffer.ReadOnlyData(), message.(proto.Message))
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
		err = deepMessages.Unmarshal(data, message)
	}
	if err != nil {
		return nil, errCompressedPlan.New("errorMsg", err.Error())
	}
	return plan, nil
}
