package connect

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/ast"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// execution produces the responses of one operation. It makes as few as it can,
// because a client acknowledges each with a call.
type execution struct {
	session   *clientSession
	operation *operation
	mayChunk  bool // the client can join an Arrow batch from several responses
}

func (e *execution) response() *pb.ExecutePlanResponse {
	return &pb.ExecutePlanResponse{SessionId: e.session.id, ServerSideSessionId: e.session.serverID}
}

func (e *execution) run(ctx context.Context, plan *pb.Plan) error {
	if command := plan.GetCommand(); command != nil {
		return e.command(ctx, command)
	}
	switch op := plan.GetRoot().GetRelType().(type) {
	case *pb.Relation_ShowString:
		show := op.ShowString
		rows, err := e.session.preview(ctx, show.GetInput(), show.GetNumRows(), int(show.GetTruncate()))
		if err != nil {
			return err
		}
		if show.GetVertical() {
			return e.sendValue(ctx, "show_string", types.String, rows.vertical())
		}
		return e.sendValue(ctx, "show_string", types.String, rows.table(show.GetTruncate() > 0))
	case *pb.Relation_HtmlString:
		html := op.HtmlString
		rows, err := e.session.preview(ctx, html.GetInput(), html.GetNumRows(), int(html.GetTruncate()))
		if err != nil {
			return err
		}
		return e.sendValue(ctx, "html_string", types.String, rows.html())
	case *pb.Relation_Catalog:
		if drop := op.Catalog.GetDropTempView(); drop != nil {
			return e.sendValue(ctx, "value", types.Boolean, e.session.DropView(drop.GetViewName(), false))
		}
		if drop := op.Catalog.GetDropGlobalTempView(); drop != nil {
			return e.sendValue(ctx, "value", types.Boolean, e.session.DropView(drop.GetViewName(), true))
		}
	}
	statement, err := e.session.decoder().Root(plan.GetRoot())
	if err != nil {
		return err
	}
	prepared, err := e.session.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	return e.sendRows(ctx, prepared.Schema, prepared.Run)
}

func (e *execution) command(ctx context.Context, command *pb.Command) error {
	switch op := command.GetCommandType().(type) {
	case *pb.Command_CheckpointCommand:
		return e.checkpoint(ctx, op.CheckpointCommand)
	case *pb.Command_RemoveCachedRemoteRelationCommand:
		e.session.cache.Forget(op.RemoveCachedRemoteRelationCommand.GetRelation().GetRelationId())
		return nil
	}
	statement, err := e.session.decoder().Command(command)
	if err != nil {
		return err
	}
	prepared, err := e.session.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	if command.GetSqlCommand() == nil {
		return prepared.Run(ctx, func(*vector.Batch) error { return nil })
	}
	// A query goes back as it came, now known to resolve. Anything else runs once, here.
	result := command.GetSqlCommand().GetInput()
	if _, lazy := statement.(*ast.Query); !lazy {
		if result, err = e.materialize(ctx, prepared); err != nil {
			return err
		}
	} else {
		defer activity.Of(ctx).Discard() // it has not run yet
	}
	response := e.response()
	response.ResponseType = &pb.ExecutePlanResponse_SqlCommandResult_{
		SqlCommandResult: &pb.ExecutePlanResponse_SqlCommandResult{Relation: result},
	}
	// Not refused after an interrupt: the command has had its effect.
	return e.operation.add(context.WithoutCancel(ctx), response)
}

func (e *execution) materialize(ctx context.Context, prepared *session.Prepared) (*pb.Relation, error) {
	builder, err := e.newBuilder(prepared.Schema)
	if err != nil {
		return nil, err
	}
	if err := prepared.Run(ctx, builder.Append); err != nil {
		return nil, err
	}
	data, err := builder.Stream()
	local := &pb.LocalRelation{Data: data, Schema: new(types.Struct(prepared.Schema...).JSON())}
	return &pb.Relation{RelType: &pb.Relation_LocalRelation{LocalRelation: local}}, err
}
