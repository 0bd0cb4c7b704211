package sqldb

import (
	"context"
	"errors"
)

// IsLockTimeout reports whether a transaction gave up waiting for a lock, and so changed nothing.
func IsLockTimeout(err error) bool { return errors.Is(err, ErrLockTimeout) }

// RetryLocked repeats a transaction that gave up waiting for a lock, until the context ends.
func RetryLocked(ctx context.Context, try func() error) error {
	for {
		if err := try(); !IsLockTimeout(err) || ctx.Err() != nil {
			return err
		}
	}
}
