-- Gives each claimant their earlier slot, the lowest free one, or none.
--
-- KEYS[1]  the pool: one hash, so that it vanishes whole or not at all. A user's field holds
--          their (ticket, slot) pairs. Other fields start with a tab, which no user id contains.
-- ARGV     the epoch and cursor that the caller has seen; cap; released; a ticket for each
--          claimant, packed; then a user for each claimant. Packed numbers are 4 bytes, big-endian.
-- Returns  false if the pool is stale, else {epoch, cursor, {slot * 4 + kind for each claimant}}.
local FRESH, EARLIER, EMPTY, CAPPED = 0, 1, 2, 3
local key, tickets = KEYS[1], ARGV[5]
local cap_bytes, released = tonumber(ARGV[3]) * 8, tonumber(ARGV[4])

local head = redis.call('HMGET', key, '\tepoch', '\tcursor', '\tserver', '\tgaps_end')
local epoch, cursor, gaps_end = head[1], tonumber(head[2]), tonumber(head[4])
-- A load writes the cursor last, so a half-loaded pool has none.
if not cursor or head[3] ~= identity() or (epoch == ARGV[1] and cursor < tonumber(ARGV[2])) then
  return false
end

local stored = redis.call('HMGET', key, unpack(ARGV, 6))
local grants, writes, written, changed = {}, {}, 0, {}
local pack, read, sub = struct.pack, struct.unpack, string.sub
for i = 1, #stored do
  local user, ticket = ARGV[5 + i], sub(tickets, i * 4 - 3, i * 4)
  local held, grant = changed[user] or stored[i] or '', nil
  for at = 1, #held, 8 do
    if sub(held, at, at + 3) == ticket then grant = read('>I4', held, at + 4) * 4 + EARLIER end
  end
  if grant then
    grants[i] = grant
  elseif #held >= cap_bytes then
    grants[i] = CAPPED
  elseif cursor >= released then
    grants[i] = EMPTY
  else
    local slot = cursor
    if cursor < gaps_end then slot = tonumber(redis.call('HGET', key, '\t' .. cursor)) end
    held = held .. pack('>c4I4', ticket, slot)
    changed[user], writes[written + 1], writes[written + 2] = held, user, held
    cursor, written, grants[i] = cursor + 1, written + 2, slot * 4 + FRESH
  end
end

if written > 0 then
  -- An error undoes nothing. With the cursor first, it can lose slots but never give one twice.
  redis.call('HSET', key, '\tcursor', cursor)
  redis.call('HSET', key, unpack(writes))
end
return {epoch, cursor, grants}
