-- +goose Up

DROP TABLE IF EXISTS hb_old_journal;
