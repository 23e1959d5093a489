package spark

import (
	_ "embed"
	"encoding/binary"
	"fmt"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
)

//go:embed task.py
var taskSource string

// pickled returns a pickle of task.py's command(stage). It holds source and no bytecode, so any Python loads it.
func pickled(stage []byte) []byte {
	const protocol, unicode, bytes = "\x80\x03", 'X', 'B'
	data := []byte(protocol + "cbuiltins\neval\n")
	push := func(kind byte, value string) {
		data = append(binary.LittleEndian.AppendUint32(append(data, kind), uint32(len(value))), value...)
	}
	push(unicode, "exec(compile(source, 'firesteel/task.py', 'exec'), globals()) or command(stage)")
	data = append(data, "}("...) // a dictionary, and a mark before its items
	push(unicode, "source")
	push(unicode, taskSource)
	push(unicode, "stage")
	push(bytes, string(stage))
	return append(data, "u\x86R."...) // fill it, pair the arguments, call, and stop
}

func expression(sql string) *pb.Expression {
	return &pb.Expression{ExprType: &pb.Expression_ExpressionString_{ExpressionString: &pb.Expression_ExpressionString{Expression: sql}}}
}

func project(input *pb.Relation, sql ...string) *pb.Relation {
	p := &pb.Project{Input: input}
	for _, text := range sql {
		p.Expressions = append(p.Expressions, expression(text))
	}
	return &pb.Relation{RelType: &pb.Relation_Project{Project: p}}
}

// numbers has the default number of partitions if partitions is nil.
func numbers(count int, partitions *int32) *pb.Relation {
	return &pb.Relation{RelType: &pb.Relation_Range{Range: &pb.Range{End: int64(count), Step: 1, NumPartitions: partitions}}}
}

// seeds has a row without a block for each task. It tells the task its number, which Spark's own
// need not be, and makes it run even if no block comes to it.
func seeds(tasks, partitions int) *pb.Relation {
	return project(numbers(tasks, new(int32(partitions))), "CAST(id AS INT) AS target", "CAST(NULL AS BINARY) AS block")
}

func union(left, right *pb.Relation) *pb.Relation {
	if left == nil {
		return right
	}
	both := &pb.SetOperation{LeftInput: left, RightInput: right, SetOpType: pb.SetOperation_SET_OP_TYPE_UNION, IsAll: new(true)}
	return &pb.Relation{RelType: &pb.Relation_SetOp{SetOp: both}}
}

// shuffle is repartitionById.
func shuffle(input *pb.Relation, tasks int) *pb.Relation {
	id := &pb.Expression_DirectShufflePartitionId{DirectShufflePartitionId: &pb.Expression_DirectShufflePartitionID{Child: expression("target")}}
	by := &pb.RepartitionByExpression{Input: input, PartitionExprs: []*pb.Expression{{ExprType: id}}, NumPartitions: new(int32(tasks))}
	return &pb.Relation{RelType: &pb.Relation_RepartitionByExpression{RepartitionByExpression: by}}
}

func mapInArrow(input *pb.Relation, stage []byte, python string) *pb.Relation {
	const arrowBatches = 207 // PySpark's SQL_MAP_ARROW_ITER_UDF
	output := &pb.DataType{Kind: &pb.DataType_Struct_{Struct: &pb.DataType_Struct{Fields: []*pb.DataType_StructField{
		{Name: "target", Nullable: true, DataType: &pb.DataType{Kind: &pb.DataType_Integer_{Integer: new(pb.DataType_Integer)}}},
		{Name: "block", Nullable: true, DataType: &pb.DataType{Kind: &pb.DataType_Binary_{Binary: new(pb.DataType_Binary)}}},
	}}}}
	function := &pb.CommonInlineUserDefinedFunction{
		FunctionName: "firesteel", Deterministic: true, Arguments: []*pb.Expression{expression("target"), expression("block")},
		Function: &pb.CommonInlineUserDefinedFunction_PythonUdf{
			PythonUdf: &pb.PythonUDF{OutputType: output, EvalType: arrowBatches, Command: pickled(stage), PythonVer: python},
		},
	}
	return &pb.Relation{RelType: &pb.Relation_MapPartitions{MapPartitions: &pb.MapPartitions{Input: input, Func: function}}}
}

// translation turns a job into a DataFrame of the columns target and block.
type translation struct {
	python    string
	sealed    map[*cluster.Stage][]byte
	readers   map[*cluster.Stage]int
	relations map[*cluster.Stage]*pb.Relation
}

// prepare counts a reader of a stage, and at the first seals it and those before it.
func (t *translation) prepare(s *cluster.Stage, seal func(*cluster.Stage) ([]byte, error)) (err error) {
	if t.readers[s]++; t.readers[s] > 1 {
		return nil
	}
	t.sealed[s], err = seal(s)
	for i := 0; i < len(s.Inputs) && err == nil; i++ {
		err = t.prepare(s.Inputs[i].Stage, seal)
	}
	return err
}

func (t *translation) relation(s *cluster.Stage) *pb.Relation {
	if known := t.relations[s]; known != nil {
		return known
	}
	tasks := len(s.Shares)
	input := seeds(tasks, tasks)
	if len(s.Inputs) > 0 {
		input = seeds(tasks, 1)
		for _, from := range s.Inputs {
			blocks := t.relation(from.Stage)
			if from.All {
				blocks = project(blocks, fmt.Sprintf("explode(sequence(0, %d)) AS target", tasks-1), "block")
			}
			input = union(input, blocks)
		}
		input = shuffle(input, tasks)
	}
	output := mapInArrow(input, t.sealed[s], t.python)
	if t.readers[s] > 1 { // Spark computes a shuffle once, however often it stands in a plan
		output = shuffle(output, tasks)
	}
	t.relations[s] = output
	return output
}

func translate(job cluster.Job, python string, seal func(*cluster.Stage) ([]byte, error)) (all *pb.Relation, _ error) {
	t := translation{python, map[*cluster.Stage][]byte{}, map[*cluster.Stage]int{}, map[*cluster.Stage]*pb.Relation{}}
	for _, s := range job {
		if err := t.prepare(s, seal); err != nil {
			return nil, err
		}
	}
	for _, s := range job {
		all = union(all, t.relation(s))
	}
	return all, nil
}
