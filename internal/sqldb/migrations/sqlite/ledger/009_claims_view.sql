-- +goose Up
-- This version also says that the old tables have been copied.

-- A row for each claim, for plain SQL.
CREATE VIEW hb_claims AS
SELECT p.id AS packet_id, r.packet_no, r.first_slot + c.key AS slot, c.value ->> 0 AS user_id, c.value ->> 1 AS ticket,
    c.value ->> 2 AS amount, p.currency, r.claimed_at + (c.value ->> 3) AS claimed_at
FROM hb_claim_runs r LEFT JOIN hb_packets p ON p.packet_no = r.packet_no CROSS JOIN json_each(r.claims) c;
