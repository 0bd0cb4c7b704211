package sqldb

import "errors"

// IsLockTimeout reports whether a transaction gave up waiting for a lock, and so changed nothing.
func IsLockTimeout(err error) bool { return errors.Is(err, ErrLockTimeout) }
