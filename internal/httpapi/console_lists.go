package httpapi

import (
	"context"
	"errors"

	"hongbao/internal/idlist"
	"hongbao/internal/problem"
)

type listSource struct {
	idlist.Choice
	Kind idlist.Kind `json:"kind"`
	Data []byte      `json:"data"` // a file, or pasted text, in base64
}

// listReading is a list as it was read, or why it was not. A refusal is part of the answer, so that the console
// can word it in the operator's language and offer the choices.
type listReading struct {
	idlist.List
	Refusal *idlist.Note `json:"refusal,omitzero"`
}

// readList saves nothing.
func readList(_ context.Context, _ call, in *listSource) (listReading, error) {
	if in.Kind != idlist.Users && in.Kind != idlist.Addresses {
		return listReading{}, problem.Invalid("kind", "must be users or addresses")
	}
	if in.Column < idlist.AllColumns {
		return listReading{}, problem.Invalid("column", "must be a column's number from 1, or -1 for all")
	}
	if in.Sheet < 0 {
		return listReading{}, problem.Invalid("sheet", "must be a sheet's number from 1")
	}
	if in.Encoding != "" && !idlist.IsEncoding(in.Encoding) {
		return listReading{}, problem.Invalid("encoding", "must be a name such as utf-8, gb18030 or big5")
	}
	list, err := idlist.Read(in.Data, in.Kind, in.Choice)
	if refusal, ok := errors.AsType[*idlist.RefusalError](err); ok {
		return listReading{list, &refusal.Note}, nil
	}
	return listReading{List: list}, err
}
