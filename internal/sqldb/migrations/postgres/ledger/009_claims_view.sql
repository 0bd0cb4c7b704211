-- +goose Up
-- This version also says that the old tables have been copied.

-- A row for each claim, for plain SQL.
CREATE VIEW hb_claims AS
SELECT p.id AS packet_id, r.packet_no, r.first_slot + c.place::int - 1 AS slot, c.claim ->> 0 AS user_id,
    (c.claim ->> 1)::int AS ticket, (c.claim ->> 2)::bigint AS amount, p.currency,
    r.claimed_at + (c.claim ->> 3)::bigint AS claimed_at
FROM hb_claim_runs r LEFT JOIN hb_packets p ON p.packet_no = r.packet_no
    CROSS JOIN LATERAL jsonb_array_elements(r.claims::jsonb) WITH ORDINALITY AS c (claim, place);
