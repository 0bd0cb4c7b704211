package sqldb

import (
	"context"
	"errors"
	"net"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// neverCancel keeps a connection from cancelling a statement that timed out, which pgx does by dialling again.
// A cancelled COMMIT stops waiting for the synchronous standby, and others then see what a failover would lose.
func neverCancel(_ context.Context, config *pgx.ConnConfig) error {
	dial, connected := config.DialFunc, false
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error {
		connected = true
		return nil
	}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if connected {
			return nil, errors.ErrUnsupported
		}
		return dial(ctx, network, address)
	}
	return nil
}
