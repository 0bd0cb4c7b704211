package httpapi

import (
	"context"
	"errors"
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
	UserID     string `json:"user_id,omitzero" doc:"Required with the API key." example:"bob"`
	Passphrase string `json:"passphrase,omitzero" doc:"If the packet has one."`
}

// CatchRequest is one user's try at a drop of the rain in the path.
type CatchRequest struct {
	UserID string `json:"user_id,omitzero" doc:"Required with the API key." example:"bob"`
	Drop   *int   `json:"drop" minimum:"0" nullable:"false" doc:"Which of the user's drops, from 0." example:"0"`
}

// BatchRequest is many grabs in one request.
type BatchRequest struct {
	Grabs []BatchGrab `json:"grabs" minItems:"1" maxItems:"1000" nullable:"false"`
}

// BatchGrab is one grab or catch of a batch.
type BatchGrab struct {
	PacketID   packet.ID `json:"packet_id" doc:"A packet or a rain."`
	UserID     string    `json:"user_id,omitzero" doc:"Required with the API key." example:"bob"`
	Passphrase string    `json:"passphrase,omitzero" doc:"If the packet has one."`
	Drop       *int      `json:"drop,omitzero" minimum:"0" doc:"Required for a rain."`
}

var errGuessRate = problem.New(problem.RateLimited, "passphrase: too many wrong guesses; wait as Retry-After says")

// These routes carry the crowd, so they skip the per-request timer of endpoint. The engine has its own bounds.
func (s *Server) grabRoutes() []route {
	return []route{{
		method: http.MethodPost, path: "/v1/packets/{id}/grab", access: keyOrToken, status: http.StatusOK,
		id: "grabPacket", summary: "Grab a share", description: "Safe to repeat: a user who holds a share hears `already_won`.",
		body: reflect.TypeFor[GrabRequest](), answer: reflect.TypeFor[Result](), serve: s.grabPacket,
	}, {
		method: http.MethodPost, path: "/v1/rains/{id}/catch", access: keyOrToken, status: http.StatusOK,
		id: "catchDrop", summary: "Catch a drop", description: "Safe to repeat: a drop pays once, and its luck never changes.",
		body: reflect.TypeFor[CatchRequest](), answer: reflect.TypeFor[Result](), serve: s.catchDrop,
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
	return s.grabOne(c, BatchGrab{UserID: in.UserID, Passphrase: in.Passphrase})
}

func (s *Server) catchDrop(c call) error {
	var in CatchRequest
	if err := c.decode(&in); err != nil {
		return err
	}
	if in.Drop == nil {
		return problem.Invalid("drop", "is required")
	}
	return s.grabOne(c, BatchGrab{UserID: in.UserID, Drop: in.Drop})
}

func (s *Server) grabOne(c call, in BatchGrab) error {
	in.PacketID = packet.ID(c.Params("id"))
	grabs := make([]grab.Grab, 1)
	if err := c.readGrab(&grabs[0], &in); err != nil {
		return err
	}
	if err := s.Service.Grab(context.Background(), grabs); err != nil {
		return err
	}
	switch grabs[0].Outcome {
	case packet.NotFound:
		return service.ErrNoPacket
	case packet.RateLimited:
		c.retryAfter(grab.GuessRefill)
		return errGuessRate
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
	for i := range grabs {
		if err := c.readGrab(&grabs[i], &in.Grabs[i]); err != nil {
			return problem.Within(fmt.Sprintf("grabs[%d]", i), err)
		}
	}
	// Each grab counts as a request, or a batch would get round the rate. The first has been counted.
	for i := 1 + s.admitUser(c, len(grabs)-1); i < len(grabs); i++ {
		grabs[i].Outcome = packet.RateLimited
	}
	err := s.Service.Grab(context.Background(), grabs)
	if misfit, ok := errors.AsType[*grab.MisfitError](err); ok {
		return problem.Within(fmt.Sprintf("grabs[%d]", misfit.Index), err)
	}
	if err == nil {
		c.answerResults(`{"results":[`, grabs, "]}")
	}
	return err
}

func (c call) readGrab(g *grab.Grab, in *BatchGrab) (err error) {
	g.PacketID, g.Terms = in.PacketID, packet.Terms{IsCatch: in.Drop != nil, ByToken: !c.Server, Passphrase: in.Passphrase}
	orDefault(&g.Ticket, in.Drop)
	switch g.User, err = c.ActAs("user_id", in.UserID); {
	case err != nil:
		return err
	case in.PacketID == "":
		return problem.Invalid("packet_id", "is required")
	case len(in.Passphrase) > packet.MaxGuessBytes:
		return problem.Invalid("passphrase", "has %d bytes; the limit is %d", len(in.Passphrase), packet.MaxGuessBytes)
	default:
		return nil
	}
}
