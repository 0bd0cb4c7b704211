-- +goose Up

-- One row: the positions of the oldest event that is kept and of the next to come.
CREATE TABLE hb_feed (
    id             INTEGER PRIMARY KEY,
    first_position INTEGER NOT NULL,
    next_position  INTEGER NOT NULL,
    era            INTEGER NOT NULL
) STRICT;
INSERT INTO hb_feed (id, first_position, next_position, era) VALUES (1, 0, 0, 0);

-- How far each destination of events has come, and which node delivers to it.
CREATE TABLE hb_sinks (
    name          TEXT PRIMARY KEY,
    next_position INTEGER NOT NULL,
    failures      INTEGER NOT NULL,
    last_error    TEXT NOT NULL,
    owner         INTEGER NOT NULL,
    lease_until   INTEGER NOT NULL
) STRICT;
