-- +goose Up

DROP TABLE IF EXISTS hb_old_claims;
DROP TABLE IF EXISTS hb_old_wallets;
DROP TABLE IF EXISTS hb_ledger_copy;
