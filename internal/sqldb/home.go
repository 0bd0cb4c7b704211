package sqldb

import "context"

// Home tells this database on this server from a copy elsewhere, as host:port/name in the server's own view.
// It is empty for SQLite.
func (db *DB) Home(ctx context.Context) (string, error) {
	if db.embedded {
		return "", nil
	}
	var home string
	err := db.Read(ctx).Scan(db.home, nil, &home)
	return home, err
}
