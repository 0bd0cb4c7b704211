-- +goose Up

-- One row: the positions of the oldest event that is kept and of the next to come.
CREATE TABLE hb_feed (
    id             INTEGER PRIMARY KEY,
    first_position BIGINT NOT NULL,
    next_position  BIGINT NOT NULL,
    era            BIGINT NOT NULL
);
INSERT INTO hb_feed (id, first_position, next_position, era) VALUES (1, 0, 0, 0);

-- How far each destination of events has come, and which node delivers to it.
CREATE TABLE hb_sinks (
    name          TEXT COLLATE "C" PRIMARY KEY,
    next_position BIGINT NOT NULL,
    failures      INTEGER NOT NULL,
    last_error    TEXT NOT NULL,
    owner         BIGINT NOT NULL,
    lease_until   BIGINT NOT NULL
);
