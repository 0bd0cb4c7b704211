package sqldb

import "context"

// Committer runs a transaction as DB.Write does, perhaps with checks of its own around it.
type Committer func(ctx context.Context, write func(Session) error) error
