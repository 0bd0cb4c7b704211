-- +goose Up

-- One row: the settings that operators have changed, as JSON.
CREATE TABLE hb_settings (
    id       INTEGER PRIMARY KEY,
    version  INTEGER NOT NULL,
    document TEXT NOT NULL
) STRICT;
INSERT INTO hb_settings (id, version, document) VALUES (1, 0, '{}');

-- What operators did. action_no is a time, like packet_no.
CREATE TABLE hb_actions (
    action_no INTEGER PRIMARY KEY,
    actor     TEXT NOT NULL,
    name      TEXT NOT NULL,
    detail    TEXT NOT NULL
) STRICT;
