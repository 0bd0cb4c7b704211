-- +goose Up

DROP TABLE IF EXISTS hb_old_journal;
DROP TABLE IF EXISTS hb_journal_copy;
