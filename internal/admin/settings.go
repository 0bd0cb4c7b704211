package admin

import (
	"context"
	"time"

	"hongbao/internal/sqldb"
)

// Settings reads the stored settings. If their version is the known one, it leaves the document out.
func (s *Store) Settings(ctx context.Context, known int64) (version int64, document []byte, err error) {
	version = known
	err = s.db.Read(ctx).Scan("SELECT version, document FROM hb_settings WHERE id = 1 AND version <> ?",
		[]any{known}, &version, &document)
	return version, document, err
}

// SettingsEdit rewrites the settings, and sums up the change. An empty summary changes nothing.
type SettingsEdit func(version int64, document []byte) (_ []byte, summary string, _ error)

// ChangeSettings runs an edit under a lock, and logs its summary.
func (s *Store) ChangeSettings(ctx context.Context, actor string, edit SettingsEdit) error {
	return s.db.Write(ctx, func(tx sqldb.Session) error {
		return EditSettings(tx, s.now, Action{Actor: actor, Name: "settings"}, edit)
	})
}

// EditSettings is ChangeSettings within a transaction. The summary becomes the action's detail.
func EditSettings(tx sqldb.Session, now func() time.Time, action Action, edit SettingsEdit) (err error) {
	var version int64
	var document []byte
	err = tx.Scan("SELECT version, document FROM hb_settings WHERE id = 1"+tx.ForUpdate, nil, &version, &document)
	if err != nil {
		return err
	}
	document, action.Detail, err = edit(version, document)
	if err != nil || action.Detail == "" {
		return err
	}
	err = tx.Exec("UPDATE hb_settings SET version = ?, document = ? WHERE id = 1", version+1, string(document))
	if err != nil {
		return err
	}
	return Log(tx, now(), action)
}
