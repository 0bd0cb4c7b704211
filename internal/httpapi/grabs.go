package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"reflect"

	"hongbao/internal/grab"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/service"
)

// GrabRequest is one user's try at the packet in the path.
type GrabRequest struct {
	UserID string `json:"user_id,omitzero" doc:"Required with the API key." example:"bob"`
}

// BatchRequest is many grabs in one request.
type BatchRequest struct {
	Grabs []BatchGrab `json:"grabs" minItems:"1" maxItems:"1000" nullable:"false"`
}

// BatchGrab is one grab of a batch.
type BatchGrab struct {
	PacketID packet.ID `json:"packet_id"`
	UserID   string    `json:"user_id,omitzero" doc:"Required with the API key." example:"bob"`
}

// These routes carry the crowd, so they skip the per-request timer of endpoint. The engine has its own bounds.
func (s *Server) grabRoutes() []route {
	return []route{{
		method: http.MethodPost, path: "/v1/packets/{id}/grab", access: keyOrToken, status: http.StatusOK,
		id: "grabPacket", summary: "Grab a share", description: "Safe to repeat: a user who holds a share hears `already_won`.",
		body: reflect.TypeFor[GrabRequest](), answer: reflect.TypeFor[Result](), serve: s.grabPacket,
	}, {
		method: http.MethodPost, path: "/v1/grabs", access: keyOrToken, status: http.StatusOK,
		id: "grabBatch", summary: "Grab for many users and packets at once", description: "Repeat the grabs whose outcome is `unavailable`.",
		body: reflect.TypeFor[BatchRequest](), answer: reflect.TypeFor[BatchResult](), serve: s.grabBatch,
	}}
}

func (s *Server) grabPacket(c call) error {
	var in GrabRequest
	if err := c.decode(&in); err != nil {
		return err
	}
	user, err := c.ActAs("user_id", in.UserID)
	if err != nil {
		return err
	}
	grabs := []grab.Grab{{PacketID: packet.ID(c.Params("id")), Claimant: packet.Claimant{User: user}}}
	s.Service.Engine.Grab(context.Background(), grabs)
	switch grabs[0].Outcome {
	case packet.NotFound:
		return service.ErrNoPacket
	case packet.Unavailable:
		return errUnavailable
	default:
		c.answerResults("", grabs, "")
		return nil
	}
}

func (s *Server) grabBatch(c call) error {
	var in BatchRequest
	if err := c.decode(&in); err != nil {
		return err
	}
	if len(in.Grabs) < 1 || len(in.Grabs) > grab.MaxGrabs {
		return problem.Invalid("grabs", "has %d items; it must have from 1 to %d", len(in.Grabs), grab.MaxGrabs)
	}
	grabs := make([]grab.Grab, len(in.Grabs))
	for i, item := range in.Grabs {
		user, err := c.ActAs("user_id", item.UserID)
		if err == nil && item.PacketID == "" {
			err = problem.Invalid("packet_id", "is required")
		}
		if err != nil {
			return problem.Within(fmt.Sprintf("grabs[%d]", i), err)
		}
		grabs[i] = grab.Grab{PacketID: item.PacketID, Claimant: packet.Claimant{User: user}}
	}
	s.Service.Engine.Grab(context.Background(), grabs)
	c.answerResults(`{"results":[`, grabs, "]}")
	return nil
}
