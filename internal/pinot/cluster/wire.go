package cluster

import (
	"iter"
	"maps"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/firesteel-sql/firesteel/internal/hot"
)

// wireCodec spells the two messages of Pinot's server.proto, so that a block's memory can be reused.
type wireCodec struct{}

type serverRequest struct {
	metadata map[string]string // 1
	sql      string            // 2
	segments []string          // 3
}

type serverResponse struct {
	kind    string // responseType, in the map that is field 1
	payload []byte // 2
	memory  []byte
}

func (wireCodec) Name() string { return "proto" }

func appendField(dst []byte, number protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(dst, number, protowire.BytesType), value)
}

func (wireCodec) Marshal(message any) (mem.BufferSlice, error) {
	request := message.(*serverRequest)
	var data []byte
	for key, value := range request.metadata {
		data = appendField(data, 1, string(appendField(appendField(nil, 1, key), 2, value)))
	}
	data = appendField(data, 2, request.sql)
	for _, segment := range request.segments {
		data = appendField(data, 3, segment)
	}
	return mem.BufferSlice{mem.SliceBuffer(data)}, nil
}

// Unmarshal leaves out what it cannot read, and the stream then refuses the block.
func (wireCodec) Unmarshal(data mem.BufferSlice, message any) error {
	r := message.(*serverResponse)
	*r = serverResponse{memory: hot.Sized(r.memory, data.Len())}
	data.CopyTo(r.memory)
	for number, value := range fields(r.memory) {
		switch number {
		case 1:
			if entry := maps.Collect(fields(value)); string(entry[1]) == "responseType" {
				r.kind = string(entry[2])
			}
		case 2:
			r.payload = value
		}
	}
	return nil
}

// fields yields those of a message's fields that have a length.
func fields(data []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for rest := data; len(rest) > 0; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			if kind == protowire.BytesType {
				value, _ := protowire.ConsumeBytes(rest[protowire.SizeTag(number):])
				if !yield(number, value) {
					return
				}
			}
			rest = rest[size:]
		}
	}
}
