-- +goose Up

-- One row: the positions of the oldest event that is kept and of the next to come.
CREATE TABLE IF NOT EXISTS hb_feed (
    id             INT PRIMARY KEY,
    first_position BIGINT NOT NULL,
    next_position  BIGINT NOT NULL,
    era            BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT INTO hb_feed (id, first_position, next_position, era) VALUES (1, 0, 0, 0) ON DUPLICATE KEY UPDATE id = id;

-- How far each destination of events has come, and which node delivers to it.
CREATE TABLE IF NOT EXISTS hb_sinks (
    name          VARBINARY(16) PRIMARY KEY,
    next_position BIGINT NOT NULL,
    failures      INT NOT NULL,
    last_error    BLOB NOT NULL,
    owner         BIGINT NOT NULL,
    lease_until   BIGINT NOT NULL
) ENGINE = InnoDB;
