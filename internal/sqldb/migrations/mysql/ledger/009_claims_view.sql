-- +goose Up
-- This version also says that the old tables have been copied.

-- A row for each claim, for plain SQL.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW hb_claims AS
SELECT p.id AS packet_id, r.packet_no, CAST(r.first_slot + c.place - 1 AS SIGNED) AS slot, CAST(c.user_id AS BINARY) AS user_id, c.ticket,
    c.amount, p.currency, r.claimed_at + c.later AS claimed_at
FROM hb_claim_runs r LEFT JOIN hb_packets p ON p.packet_no = r.packet_no
    CROSS JOIN JSON_TABLE(CONVERT(r.claims USING utf8mb4), '$[*]' COLUMNS (
        place FOR ORDINALITY,
        user_id VARCHAR(128) CHARACTER SET utf8mb4 PATH '$[0]',
        ticket INT PATH '$[1]',
        amount BIGINT PATH '$[2]',
        later BIGINT PATH '$[3]')) c;
