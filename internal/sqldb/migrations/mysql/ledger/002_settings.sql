-- +goose Up

-- One row: the settings that operators have changed, as JSON.
CREATE TABLE IF NOT EXISTS hb_settings (
    id       INT PRIMARY KEY,
    version  BIGINT NOT NULL,
    document MEDIUMBLOB NOT NULL
) ENGINE = InnoDB;
INSERT INTO hb_settings (id, version, document) VALUES (1, 0, '{}') ON DUPLICATE KEY UPDATE id = id;

-- What operators did. action_no is a time, like packet_no.
CREATE TABLE IF NOT EXISTS hb_actions (
    action_no BIGINT PRIMARY KEY,
    actor     BLOB NOT NULL,
    name      BLOB NOT NULL,
    detail    MEDIUMBLOB NOT NULL
) ENGINE = InnoDB;
